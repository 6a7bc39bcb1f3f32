#include "kmeans/clocks.hpp"

namespace protosom {

void Clocks::advance(const std::vector<double>& moves) {
  double largest = 0;
  double second = 0;
  for (const double move : moves) {
    second = std::max(second, std::min(largest, move));
    largest = std::max(largest, move);
  }
  for (std::size_t k = 0; k < moves.size(); ++k)
    clocks_[k] = (clocks_[k] + moves[k] + (moves[k] == largest ? second : largest)) * kSafety;
}

void Clocks::list_due(Span span, const Label* labels, DueRows& due) {
  due.rows.resize(span.size());
  Index* const rows = due.rows.data();
  Index count = 0;
  for (Index i = span.begin; i < span.end; ++i) {
    rows[count] = i;
    count += expiries_[i] <= clocks_[labels[i]];
  }
  due.count = count;
}

void Clocks::renew(const Index* rows, Index count, const Label* best, const Leads& leads) {
  for (Index i = 0; i < count; ++i)
    expiries_[rows[i]] = clocks_[best[i]] + leads.scaled[i] * leads.unit;
}

}  // namespace protosom
