#include "kmeans/partition.hpp"

#include <algorithm>

#include "kmeans/empty_clusters.hpp"

namespace protosom {

void Partition::fill_empty(const Matrix& centers) {
  if (std::count(totals_.counts.begin(), totals_.counts.end(), 0) == 0) return;
  fill_empty_clusters(rows_, centers, totals_.counts, labels_.data(), context_);
  totals_ = accumulate(rows_, labels_.data(), centers.rows, {}, context_);
}

}  // namespace protosom
