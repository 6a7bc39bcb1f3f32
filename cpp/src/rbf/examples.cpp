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

double total_variance(const Columns& columns) {
  const double total = std::accumulate(columns.variances.begin(), columns.variances.end(), 0.0);
  return total > 0 ? total : 1;
}

}  // namespace protosom
