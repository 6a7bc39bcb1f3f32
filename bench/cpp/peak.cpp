#include "peak.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

// Enough independent sums to hide the latency, and few enough for the registers.
constexpr int kChains = kIsa == Isa::avx512 ? 24 : 14;

template <class T>
double spin(Index rounds) {
  volatile T unknown = 0.5;  // Keeps the compiler from folding the loop or dropping it.
  const Vector<T> half = splat<T>(unknown);
  Vector<T> sums[kChains];
  for (auto& sum : sums) sum = splat<T>(unknown);
  for (Index round = 0; round < rounds; ++round) {
#pragma GCC unroll 24
    for (int c = 0; c < kChains; ++c) sums[c] = multiply_add(sums[c], half, half);
  }
#pragma GCC unroll 24
  for (int c = 0; c < kChains; ++c) unknown = sum_lanes(sums[c]);
  return static_cast<double>(rounds) * kChains * kLanes<T>;
}

}  // namespace

template <>
const PeakKernels& compiled_table<PeakKernels, kIsa>() {
  static constexpr PeakKernels table{spin<float>, spin<double>};
  return table;
}

}  // namespace protosom::simd
