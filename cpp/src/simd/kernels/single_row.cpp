#include "simd/single_row.hpp"

#include "simd/distances.hpp"
#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;

// The squared distances to kStep prototypes; those past `last` repeat it.
template <class Real>
Doubles squared_distances(const double* row, const Real* prototypes, Index last, Index width) {
  const Real* points[kStep];
  for (int l = 0; l < kStep; ++l) points[l] = prototypes + min<Index>(l, last) * width;
  Doubles sums[kStep] = {};
  Index j = 0;
  for (; j + kStep <= width; j += kStep) {
    for (int l = 0; l < kStep; ++l) {
      const Doubles difference = load(row + j) - load_doubles(points[l] + j);
      sums[l] = multiply_add(difference, difference, sums[l]);
    }
  }
  Doubles total = fold_each(
      sums, [](Doubles a, Doubles b, auto zip) { return zip.low(a, b) + zip.high(a, b); });
  for (; j < width; ++j) {
    Doubles difference{};
    for (int l = 0; l < kStep; ++l) difference[l] = points[l][j];
    difference -= row[j];
    total = multiply_add(difference, difference, total);
  }
  return total;
}

template <class Real>
Label among(const double* row, const Real* prototypes, Index count, Index width) {
  const Doubles none = splat(__builtin_inf());
  Doubles best = none;
  Doubles next = none;
  Doubles winners{};
  Doubles units = lane_numbers<double>();
  for (Index k = 0; k < count; k += kStep, units += kStep) {
    const Doubles found = squared_distances(row, prototypes + k * width, count - 1 - k, width);
    const Doubles sums = units < static_cast<double>(count) ? found : none;
    next = min(next, max(best, sums));
    winners = sums < best ? units : winners;
    best = min(best, sums);
  }
  const double least = min_lane(best);
  const double winner = min_lane(best == least ? winners : none);
  const double rival = min_lane(best == least && winners == winner ? next : best);
  const bool clear = least < 1e200 && rival > near_tie_limit(least, width);
  return clear ? static_cast<Label>(winner) : kNoLabel;
}

}  // namespace

template <>
const SingleRowKernels& compiled_table<SingleRowKernels, kIsa>() {
  static constexpr SingleRowKernels table{among<float>, among<double>};
  return table;
}

}  // namespace protosom::simd
