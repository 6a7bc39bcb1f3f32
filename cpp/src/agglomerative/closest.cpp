#include <algorithm>
#include <queue>
#include <tuple>
#include <utility>

#include "agglomerative/clusters.hpp"
#include "support/check.hpp"

namespace protosom::agglomerative {
namespace {

// A cluster's neighbour, as found after `time` merges.
struct Proposal {
  Neighbor neighbor;
  Index id;
  Index time;

  bool operator>(const Proposal& other) const {
    return std::tie(neighbor.distance, id) > std::tie(other.neighbor.distance, other.id);
  }
};

// Clusters that see only those to which an edge links them.
class LinkedClusters final : public Clusters {
 public:
  LinkedClusters(Clusters& clusters, Index count, const std::vector<Edge>& edges,
                 const Context& context)
      : clusters_(clusters), context_(context), forest_(count), links_(count), listed_(count) {
    for (const auto [a, b] : edges) {
      links_[a].push_back(b);
      links_[b].push_back(a);
    }
  }

  [[nodiscard]] double distance(Index a, Index b, double limit) const override {
    return clusters_.distance(a, b, limit);
  }

  void search(const Index* ids, Index count, Scope /*scope*/, Neighbor* found) override {
    for (Index i = 0; i < count; ++i) {
      Neighbor best;
      for (const Index other : current_links(ids[i]))
        best.offer({distance(ids[i], other, best.distance), other});
      found[i] = best;
      context_.poll();
    }
  }

  void merge(Index a, Index b) override {
    clusters_.merge(a, b);
    forest_.attach(b, a);
    const std::vector<Index> absorbed = std::move(links_[b]);
    links_[a].insert(links_[a].end(), absorbed.begin(), absorbed.end());
  }

 private:
  // Renames the links to clusters that have merged, and drops the repeats.
  const std::vector<Index>& current_links(Index id) {
    std::vector<Index>& links = links_[id];
    listed_[id] = ++visit_;
    Index kept = 0;
    for (const Index link : links) {
      const Index other = forest_.root(link);
      if (std::exchange(listed_[other], visit_) != visit_) links[kept++] = other;
    }
    links.resize(kept);
    return links;
  }

  Clusters& clusters_;
  const Context& context_;
  Forest forest_;
  std::vector<std::vector<Index>> links_;
  std::vector<Index> listed_;  // The last visit that met each cluster.
  Index visit_ = 0;
};

}  // namespace

// Of every pair, one has a proposal in the queue that is no further than the other: at first the
// lower id, later the newer cluster. So the least proposal that still holds is a closest pair, and
// an outdated one need not be renewed until it comes up (after Muellner, 2011). A reducible union
// cannot undercut the proposals of the ids below it, and so leaves those pairs to them.
std::vector<Index> merge_closest(Clusters& clusters, std::vector<Index> ids, Merges& merges,
                                 const Context& context) {
  std::priority_queue<Proposal, std::vector<Proposal>, std::greater<>> queue;
  std::vector<Index> changed(ids.back() + 1);  // When each last merged.
  std::vector<bool> absorbed(ids.back() + 1);
  const auto total = static_cast<Index>(merges.size() + ids.size() - 1);
  Index now = 0;
  const auto propose = [&](Index id, Neighbor neighbor) {
    if (neighbor.id != kNobody) queue.push({neighbor, id, now});
  };
  const auto renew = [&](Index id) {
    const bool later_will_do = changed[id] == 0 || clusters.reducible();
    Neighbor neighbor;
    clusters.search(&id, 1, later_will_do ? Scope::later_ids : Scope::everywhere, &neighbor);
    propose(id, neighbor);
    context.poll();
  };

  std::vector<Neighbor> found(ids.size());
  clusters.search(ids.data(), static_cast<Index>(ids.size()), Scope::later_ids, found.data());
  for (std::size_t i = 0; i < ids.size(); ++i) propose(ids[i], found[i]);

  const auto take_top = [&] {
    const Proposal top = queue.top();
    queue.pop();
    if (changed[top.id] > top.time) return;
    if (changed[top.neighbor.id] > top.time) return renew(top.id);
    const auto [a, b] = std::minmax(top.id, top.neighbor.id);
    double height = top.neighbor.distance;
    // Only rounding could lower it.
    if (clusters.reducible() && now > 0) height = std::max(height, merges.back().height);
    record(merges, {a, b, height}, total, context);
    clusters.merge(a, b);
    changed[a] = changed[b] = ++now;
    absorbed[b] = true;
    renew(a);
  };
  clusters.crew().stand_by(context, clusters.cycles_per_step(), [&] {
    while (!queue.empty()) take_top();
  });
  ids.erase(std::remove_if(ids.begin(), ids.end(), [&](Index id) { return absorbed[id]; }),
            ids.end());
  return ids;
}

void check_links(const Connectivity& connectivity, Index count) {
  if (!connectivity) return;
  for (const auto [a, b] : *connectivity)
    require(std::min(a, b) >= 0 && std::max(a, b) < count, "connectivity links ", a, " and ", b,
            ", but there are ", count, " leaves");
}

Merges merge_all(Clusters& clusters, Index count, const Connectivity& connectivity,
                 const Context& context) {
  Merges merges;
  merges.reserve(count);
  std::vector<Index> ids = first_indices(count);
  if (connectivity) {
    LinkedClusters linked(clusters, count, *connectivity, context);
    ids = merge_closest(linked, std::move(ids), merges, context);
  }
  merge_closest(clusters, std::move(ids), merges, context);
  return merges;
}

}  // namespace protosom::agglomerative
