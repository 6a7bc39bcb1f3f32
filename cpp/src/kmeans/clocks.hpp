#pragma once
#include "kmeans/bounds.hpp"

namespace protosom {

/// One lead a row, over all the other centres (after Hamerly, 2010). An update wears it down by no
/// more than the move of the row's centre plus the largest move of another. Each cluster has a
/// clock that adds up this wear, and each row an expiry on that clock.
class Clocks final : public Bounds {
 public:
  Clocks(Index n_rows, Index n_clusters) : expiries_(n_rows), clocks_(n_clusters) {}

  void advance(const std::vector<double>& moves) override;
  void list_due(Span span, const Label* labels, DueRows& due) override;
  void renew(const Index* rows, Index count, const Label* best, const Leads& leads) override;
  void expire(Index row) override { expiries_[row] = 0; }

 private:
  std::vector<double> expiries_;
  std::vector<double> clocks_;
};

}  // namespace protosom
