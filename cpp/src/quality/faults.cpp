#include <cmath>
#include <numeric>
#include <tuple>

#include "linalg/pca.hpp"
#include "quality/map.hpp"
#include "support/parallel.hpp"

namespace protosom::quality {
namespace {

constexpr Index kFarSteps = 2;
constexpr double kStrongLink = 0.1;
constexpr double kLongEdge = 2;
constexpr double kFlatLine = 1e-12;  // A second variance this far below the first is rounding.

using Edge = std::array<Index, 2>;
using Triangle = std::array<Index, 3>;

bool are_linked(const Usage& usage, const Edge& edge) {
  return std::binary_search(
      usage.links.begin(), usage.links.end(), Link{edge[0], edge[1]},
      [](const Link& x, const Link& y) { return std::tie(x.a, x.b) < std::tie(y.a, y.b); });
}

bool skips_far_units(const Map& map, const Usage& usage, const Surveyor& surveyor,
                     const Edge& edge) {
  if (usage.shares[edge[0]] == 0 || usage.shares[edge[1]] == 0 || are_linked(usage, edge))
    return false;
  const std::vector<Index> between = surveyor.intruders(surveyor.squares_from(edge[0]), edge[1]);
  return std::any_of(between.begin(), between.end(), [&](Index unit) {
    return usage.shares[unit] > 0 && map.grid().steps(unit, edge[0]) > kFarSteps &&
           map.grid().steps(unit, edge[1]) > kFarSteps;
  });
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Each cell of four units as two triangles, all turning the same way.
std::vector<Triangle> triangles_of(const Grid& grid) {
  std::vector<Triangle> triangles;
  for (Index row = 0; row + 1 < grid.rows(); ++row) {
    for (Index col = 0; col + 1 < grid.cols(); ++col) {
      const Index top = row * grid.cols() + col;
      const Index low = top + grid.cols();
      const Index shift = grid.row_shift(row);  // Hexagons are cut along the shorter diagonal.
      triangles.push_back({top, top + 1, low + shift});
      triangles.push_back({top + 1 - shift, low + 1, low});
    }
  }
  return triangles;
}

Matrix project(const Matrix& points, const PrincipalPlane& plane) {
  Matrix projected(points.rows, 2);
  for (Index k = 0; k < points.rows; ++k)
    for (Index axis = 0; axis < 2; ++axis)
      for (Index j = 0; j < points.cols; ++j)
        projected[k][axis] += (points[k][j] - plane.mean[j]) * plane.axes[axis][j];
  return projected;
}

}  // namespace

Fault<2> tears(const Map& map, const Usage& usage) {
  require_same_size(map, usage);
  const Grid& grid = map.grid();
  const Index longest_pleat = std::max(kFarSteps, largest_steps(grid) / 3);
  Fault<2> fault;
  for (const auto& [a, b, share] : usage.links) {
    // Shares are rounded, and one row in ten must count as a tenth.
    const double strong = kStrongLink * (usage.shares[a] + usage.shares[b]) * (1 - 1e-12);
    if (grid.steps(a, b) <= longest_pleat || share < strong) continue;
    fault.places.push_back({a, b});
    fault.severity += share * std::max(grid.rows(), grid.cols());
  }
  return fault;
}

Fault<2> false_neighbors(const Map& map, const Usage& usage, const Context& context) {
  require_same_size(map, usage);
  std::vector<Edge> edges;
  std::vector<double> lengths;
  for (Index unit = 0; unit < map.size(); ++unit) {
    context.poll();
    for (const Index other : map.grid().neighbours(unit)) {
      if (other < unit) continue;
      edges.push_back({unit, other});
      lengths.push_back(map.distance(unit, other));
    }
  }
  if (edges.empty()) return {};

  const double long_edge = kLongEdge * median(lengths);
  const Surveyor surveyor(map);
  const auto n_edges = static_cast<Index>(edges.size());
  std::vector<char> is_false(n_edges);
  for_chunks(context, Chunks(n_edges, 4 * surveyor.cycles()), [&](Span span) {
    for (Index e = span.begin; e < span.end; ++e) {
      is_false[e] = lengths[e] > long_edge && skips_far_units(map, usage, surveyor, edges[e]);
    }
  });
  Fault<2> fault;
  for (Index e = 0; e < n_edges; ++e)
    if (is_false[e]) fault.places.push_back(edges[e]);
  fault.severity =
      static_cast<double>(fault.places.size()) / std::min(map.grid().rows(), map.grid().cols());
  return fault;
}

Twist twist(const Map& map, const Context& context) {
  const Rows prototypes(map.compared());
  const Columns columns = describe_columns(prototypes, context);
  const PrincipalPlane plane = principal_plane(prototypes, columns, context);
  const auto& variances = plane.variances;
  if (map.grid().toroidal() || variances[1] <= kFlatLine * variances[0]) return {{{}, kNaN}};
  const Matrix points = project(map.compared(), plane);

  Fault<3> faces[2];
  for (const Triangle& corners : triangles_of(map.grid())) {
    const auto side = [&](int corner, int axis) {
      return points[corners[corner]][axis] - points[corners[0]][axis];
    };
    const double area = (side(1, 0) * side(2, 1) - side(1, 1) * side(2, 0)) / 2;
    if (area == 0) continue;
    faces[area < 0].places.push_back(corners);
    faces[area < 0].severity += std::abs(area);
  }
  const double total = faces[0].severity + faces[1].severity;
  if (total == 0) return {{{}, kNaN}};
  Fault<3>& minority = faces[faces[1].severity <= faces[0].severity];
  const double variance = std::accumulate(columns.variances.begin(), columns.variances.end(), 0.0);
  const double rectangle = std::sqrt(12 * variances[0]) * std::sqrt(12 * variances[1]);
  return {{std::move(minority.places), minority.severity / total},
          (variances[0] + variances[1]) / variance,
          total / rectangle};
}

}  // namespace protosom::quality
