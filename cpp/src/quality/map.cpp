#include "quality/map.hpp"

#include <algorithm>

#include "quantize/codebook.hpp"
#include "quantize/metric.hpp"
#include "support/check.hpp"

namespace protosom::quality {

Map::Map(MatrixView prototypes, const Grid& grid, Metric metric)
    : prototypes_(as_compared(prototypes, prototypes.cols, Metric::euclidean)),  // A checked copy.
      compared_(as_compared(prototypes, prototypes.cols, metric)),
      grid_(grid),
      metric_(metric) {
  require(prototypes.cols > 0, "the prototypes have no columns");
  require(prototypes.rows == size(), "a map of ", size(), " units needs as many prototypes, got ",
          prototypes.rows);
}

double Map::distance(Index a, Index b) const {
  return distance_between(compared_[a], compared_[b], compared_.cols, metric_);
}

void require_same_size(const Map& map, const Usage& usage) {
  require(static_cast<Index>(usage.shares.size()) == map.size(), "the usage is of a map of ",
          usage.shares.size(), " units, not ", map.size());
  for (const Link& link : usage.links)
    require(0 <= link.a && link.a < link.b && link.b < map.size(), "the usage links units ", link.a,
            " and ", link.b, " on a map of ", map.size());
}

Index largest_steps(const Grid& grid) {
  Index largest = 1;
  // On hexagons, the shift of odd rows decides which of these corners is the farthest out.
  for (const Index corner : {Index{0}, grid.cols() - 1, std::min(2 * grid.cols(), grid.size()) - 1})
    for (Index unit = 0; unit < grid.size(); ++unit)
      largest = std::max(largest, grid.steps(corner, unit));
  return largest;
}

Surveyor::Surveyor(const Map& map)
    : map_(map), tiles_(in_tiles(map.compared(), simd::kMostDoubleLanes)) {}

double Surveyor::cycles() const { return map_.size() * (4 + map_.compared().cols / 2.0); }

double Surveyor::squared(double sum) const {
  return map_.metric() == Metric::manhattan ? sum * sum : sum;
}

std::vector<double> Surveyor::squares_from(Index unit) const {
  std::vector<double> sums(round_up(map_.size(), simd::kMostDoubleLanes));
  simd::kernels<simd::SearchKernels>().scan(map_.compared()[unit], tiles_.data(), map_.size(),
                                            map_.compared().cols,
                                            map_.metric() == Metric::manhattan, sums.data());
  for (double& sum : sums) sum = squared(sum);
  return sums;
}

std::vector<Index> Surveyor::intruders(const std::vector<double>& squares, Index other) const {
  const Matrix& prototypes = map_.compared();
  std::vector<Index> inside;
  for (Index k = 0; k < map_.size(); ++k) {
    if (squares[k] >= squares[other]) continue;
    const Pair pair{prototypes[k], prototypes[other]};
    double sum = 0;
    exact_sums(&pair, 1, prototypes.cols, map_.metric(), false, &sum);
    if (squares[k] + squared(sum) < squares[other]) inside.push_back(k);
  }
  return inside;
}

}  // namespace protosom::quality
