#include "rbf/examples.hpp"

#include <numeric>

#include "support/check.hpp"

namespace protosom {

Examples::Examples(const Rows& rows, const Rows& targets) : x(rows), y(targets) {
  require(rows.count == targets.count, "there are ", rows.count, " rows but ", targets.count,
          " targets");
  require(!rows.allow_gaps && !targets.allow_gaps && !rows.unit_length && !targets.unit_length,
          "an RBF network cannot learn from rows with gaps or scaled to unit length");
  y.weights = x.weights;
}

Sample::Sample(const Examples& examples, const std::vector<Index>& indices)
    : x(gather_rows(examples.x, indices)), y(gather_rows(examples.y, indices)) {
  weights.reserve(indices.size());
  for (const Index i : indices) weights.push_back(examples.x.weight(i));
}

Examples Sample::examples() const {
  Rows rows(x);
  rows.weights = weights.data();
  return {rows, Rows(y)};
}

bool precedes(const Matrix& matrix, Index a, Index b) {
  return std::lexicographical_compare(matrix[a], matrix[a + 1], matrix[b], matrix[b + 1]);
}

std::vector<std::vector<Index>> group_equal_rows(const Matrix& matrix, Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return a < b ? !precedes(matrix, b, a) : precedes(matrix, a, b);
  });
  std::vector<std::vector<Index>> groups;
  for (const Index row : order) {
    if (groups.empty() || precedes(matrix, groups.back()[0], row)) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

double total_variance(const Columns& columns) {
  const double total = std::accumulate(columns.variances.begin(), columns.variances.end(), 0.0);
  return total > 0 ? total : 1;
}

}  // namespace protosom
