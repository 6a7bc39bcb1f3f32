#pragma once
#include "protosom/accumulate.hpp"

namespace protosom {

class Partition {
 public:
  Partition(const Rows& rows, const Context& context)
      : rows_(rows), context_(context), labels_(rows.count, kNoLabel) {}

  Index assign(const Matrix& centers) {
    Summary summary = summarise(rows_, centers, Metric::euclidean, labels_.data(), context_);
    totals_ = std::move(summary.totals);
    return summary.n_changed;
  }
  void fill_empty(const Matrix& centers);

  [[nodiscard]] const Totals& totals() const { return totals_; }
  [[nodiscard]] std::vector<Label> take_labels() { return std::move(labels_); }

 private:
  const Rows& rows_;
  const Context& context_;
  std::vector<Label> labels_;
  Totals totals_;
};

}  // namespace protosom
