#include <algorithm>

#include "agglomerative/clusters.hpp"

// Mutual neighbours merge sooner or later, whatever reducible clusters do elsewhere. So a round
// merges all such pairs, and then searches again for the clusters that lost their neighbour.

namespace protosom::agglomerative {
namespace {

// Rounds end when they get thin, as on chains and around hubs.
constexpr std::size_t kFewestClusters = 256;
constexpr std::size_t kMostClustersPerMerge = 256;
constexpr std::size_t kMostSearchesPerMerge = 12;

// Rounding may have put a node just below its child, which must still sort first.
void lift_above_children(Merges& merges, Index count) {
  std::vector<double> heights(count);
  for (Merge& merge : merges)
    heights[merge.a] = merge.height = std::max({merge.height, heights[merge.a], heights[merge.b]});
}

}  // namespace

Merges merge_in_rounds(Clusters& clusters, Index count, const Context& context) {
  Merges merges;
  merges.reserve(count);
  std::vector<Index> live = first_indices(count);
  std::vector<Index> searching = live;
  std::vector<Neighbor> neighbors(count);
  std::vector<Neighbor> found(count);
  const auto is_paired = [&](Index id) {
    return neighbors[id].id != kNobody && neighbors[neighbors[id].id].id == id;
  };

  while (live.size() >= kFewestClusters) {
    clusters.search(searching.data(), static_cast<Index>(searching.size()), Scope::everywhere,
                    found.data());
    for (std::size_t i = 0; i < searching.size(); ++i) neighbors[searching[i]] = found[i];

    searching.clear();
    std::size_t n_left = 0;
    for (const Index id : live) {
      const auto [distance, other] = neighbors[id];
      if (is_paired(id)) {
        if (other < id) continue;
        record(merges, {id, other, distance}, count - 1, context);
        clusters.merge(id, other);
      }
      if (other != kNobody && is_paired(other)) searching.push_back(id);
      live[n_left++] = id;
    }
    const std::size_t n_merged = live.size() - n_left;
    live.resize(n_left);
    if (n_left > kMostClustersPerMerge * n_merged ||
        searching.size() > kMostSearchesPerMerge * n_merged)
      break;
  }
  merge_closest(clusters, std::move(live), merges, context);
  lift_above_children(merges, count);
  sort_by_height(merges);
  return merges;
}

}  // namespace protosom::agglomerative
