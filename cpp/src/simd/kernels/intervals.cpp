#include "simd/intervals.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;

// Adds up term(first, read) over whole vectors, then over the last values one by one. `read` loads
// as many values of an array as are being taken.
template <class Term>
double sum_terms(Index count, Term term) {
  Doubles sums{};
  Index i = 0;
  for (; i + kStep <= count; i += kStep)
    sums += term(i, [i](const double* from) { return load(from + i); });
  double sum = sum_lanes(sums);
  for (; i < count; ++i) sum += term(i, [i](const double* from) { return from[i]; });
  return sum;
}

double magnitude(double value) { return __builtin_fabs(value); }
Doubles magnitude(Doubles values) { return abs(values); }

double excess_from(const IntervalColumn* columns, Index n_columns, const double* weights, Index row,
                   Index count, double* line) {
  const double weight = 2 * weights[row];
  return sum_terms(count, [=](Index first, auto read) {
    decltype(read(weights)) excess{};
    for (Index c = 0; c < n_columns; ++c) {
      const auto [midpoints, half_widths] = columns[c];
      excess +=
          magnitude((read(midpoints) - midpoints[row]) * (read(half_widths) - half_widths[row]));
    }
    excess *= weight * read(weights);
    __builtin_memcpy(line + first, &excess, sizeof excess);
    return excess;
  });
}

double sum_below(const double* values, const double* keys, Index count, double bound) {
  return sum_terms(count, [=](Index /*first*/, auto read) {
    return read(keys) < bound ? read(values) : decltype(read(values)){};
  });
}

}  // namespace

template <>
const IntervalKernels& compiled_table<IntervalKernels, kIsa>() {
  static constexpr IntervalKernels table{excess_from, sum_below};
  return table;
}

}  // namespace protosom::simd
