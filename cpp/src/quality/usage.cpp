#include <algorithm>
#include <utility>

#include "quality/map.hpp"
#include "support/arithmetic.hpp"
#include "support/borrowed.hpp"
#include "support/check.hpp"

namespace protosom::quality {
namespace {

// Adds up the weights of each pair, one first unit at a time.
std::vector<Link> merge_links(const Nearest& found, const Rows& rows, double total, Index n_units,
                              const Context& context) {
  std::vector<std::vector<std::pair<Label, double>>> partners(n_units);
  for (Index i = 0; i < rows.count; ++i) {
    if (found.second[i] == kNoLabel || rows.weight(i) == 0) continue;
    const auto [a, b] = std::minmax(found.best[i], found.second[i]);
    partners[a].emplace_back(b, rows.weight(i));
  }
  std::vector<Link> links;
  std::vector<double> weights(n_units);
  for (Index a = 0; a < n_units; ++a) {
    context.poll();
    std::vector<Label> met;
    for (const auto& [b, weight] : partners[a]) {
      if (weights[b] == 0) met.push_back(b);
      weights[b] += weight;
    }
    std::sort(met.begin(), met.end());
    for (const Label b : met) links.push_back({a, b, std::exchange(weights[b], 0) / total});
  }
  return links;
}

}  // namespace

Usage usage_of(const Map& map, const Rows& rows, const Context& context) {
  require_weighted_table(rows);
  const Nearest found = nearest(rows, map.prototypes(), {map.metric(), true, true}, context);
  Usage usage;
  usage.shares.resize(map.size());
  double total = 0;
  for (Index i = 0; i < rows.count; ++i) {
    if (found.best[i] == kNoLabel) continue;
    const double weight = rows.weight(i);
    total += weight;
    usage.shares[found.best[i]] += weight;
    usage.quantization_error += weight * found.distances[i];
  }
  require(total > 0, "X has no row with an observed value and a weight");
  usage.quantization_error /= total;
  for (double& share : usage.shares) share /= total;
  usage.links = merge_links(found, rows, total, map.size(), context);
  return usage;
}

double topographic_error(const Map& map, const Usage& usage, bool diagonals_touch) {
  require_same_size(map, usage);
  if (map.size() == 1) return kNaN;
  double error = 0;
  for (const auto& [a, b, share] : usage.links)
    if (diagonals_touch ? map.grid().steps(a, b) > 1 : map.grid().squared_distance(a, b) > 1)
      error += share;
  return std::min(error, 1.0);
}

}  // namespace protosom::quality
