#include "divisive/excess.hpp"

#include <cmath>
#include <numeric>

#include "simd/products.hpp"

namespace protosom {
namespace {

// A node's rows, by their position in the first variable's order, laid out for passes over them
// all.
struct Members {
  Matrix ends;    // A line of midpoints and one of half-widths per interval.
  Matrix places;  // Per variable: the position in its order, or the category's code.
  std::vector<double> weights;
};

Members gather_members(const SortedTable& table, const Space& space, Span node) {
  const Index count = node.size();
  const simd::Points points = space.points();
  const auto n_intervals = static_cast<Index>(space.intervals().size());
  Members members{Matrix(2 * n_intervals, count), Matrix(table.n_variables(), count), {}};
  std::vector<Index> member_of(table.count());
  for (Index m = 0; m < count; ++m) {
    const Index row = table.order(0)[node.begin + m].row;
    member_of[row] = m;
    members.weights.push_back(table.weights()[row]);
    for (Index e = 0; e < 2 * n_intervals; ++e)
      members.ends[e][m] = points.values[row * points.width + space.intervals()[e / 2] + e % 2];
  }
  for (Index v = 0; v < table.n_variables(); ++v) {
    for (Index t = 0; t < count; ++t) {
      const Index row = table.order(v)[node.begin + t].row;
      members.places[v][member_of[row]] =
          table.variables()[v].categorical() ? table.values(v)[row] : t;
    }
  }
  return members;
}

// w w' excess between member m and every member.
void excess_from(const Members& members, Index m, std::vector<double>& line) {
  const auto count = static_cast<Index>(line.size());
  std::fill(line.begin(), line.end(), 0);
  for (Index e = 0; e < members.ends.rows; e += 2) {
    const double* midpoints = members.ends[e];
    const double* half_widths = members.ends[e + 1];
    const double midpoint = midpoints[m];
    const double half_width = half_widths[m];
    for (Index o = 0; o < count; ++o)
      line[o] += std::abs((midpoints[o] - midpoint) * (half_widths[o] - half_width));
  }
  const double weight = 2 * members.weights[m];
  for (Index o = 0; o < count; ++o) line[o] *= weight * members.weights[o];
}

}  // namespace

Excess sum_excess(const SortedTable& table, const Space& space, Span node, const Context& context) {
  const Members members = gather_members(table, space, node);
  const Index count = node.size();
  const Index n_variables = table.n_variables();
  const auto dot = simd::kernels<simd::ProductKernels>().dot;
  const auto n_codes = [&](Index v) {
    return table.variables()[v].categorical() ? table.variables()[v].n_levels + 2 : 0;
  };

  Excess excess;
  std::vector<Index> starts{1};  // Of each variable's codes x codes, after the total.
  for (Index v = 0; v < n_variables; ++v) {
    excess.earlier.emplace_back(n_codes(v) > 0 ? 0 : count);
    starts.push_back(starts.back() + n_codes(v) * n_codes(v));
  }
  excess.later = excess.earlier;

  const Sums sums = fold_chunks(
      context, Chunks(count, 2.0 * count * n_variables), [&] { return Sums(starts.back()); },
      [&] { return std::pair(std::vector<double>(count), std::vector<double>(count)); },
      [&](Span span, auto& scratch, Sums& part) {
        auto& [line, is_earlier] = scratch;
        for (Index m = span.begin; m < span.end; ++m) {
          excess_from(members, m, line);
          const double with_all = std::accumulate(line.begin(), line.end(), 0.0);
          part.values[0] += with_all / 2;
          for (Index v = 0; v < n_variables; ++v) {
            const double* places = members.places[v];
            const double place = places[m];
            const auto at = static_cast<Index>(place);
            if (n_codes(v) > 0) {
              double* by_code = &part.values[starts[v] + at * n_codes(v)];
              for (Index o = 0; o < count; ++o) by_code[static_cast<Index>(places[o])] += line[o];
              continue;
            }
            for (Index o = 0; o < count; ++o) is_earlier[o] = places[o] < place ? 1 : 0;
            excess.earlier[v][at] = dot(line.data(), is_earlier.data(), count);
            excess.later[v][at] = with_all - excess.earlier[v][at];
          }
        }
      });

  excess.total = sums.values[0];
  for (Index v = 0; v < n_variables; ++v)
    excess.between_codes.emplace_back(
        MatrixView{sums.values.data() + starts[v], n_codes(v), n_codes(v)});
  return excess;
}

}  // namespace protosom
