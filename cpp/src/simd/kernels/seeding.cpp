#include "simd/seeding.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;
constexpr int kTileRows = 8;  // Independent sums, to keep the multipliers busy.

void try_candidates(const Block& block, const double* candidates, const double* closest,
                    const double* weights, Trials& trials, double* squares) {
  using Bits = Vector<std::uint64_t>;
  const Index width = block.width;
  for (int lane = 0; lane < kTrials; lane += kStep) {
    Doubles potentials[2] = {};
    Bits won{};
    for (Index i = 0; i < block.count; i += kTileRows) {
      const double* rows[kTileRows];
#pragma GCC unroll 8
      for (int r = 0; r < kTileRows; ++r)
        rows[r] = block.values + min(i + r, block.count - 1) * width;
      Doubles sums[kTileRows] = {};
      for (Index j = 0; j < width; ++j) {
        const Index ahead = (i * width + j * kTileRows) * Index{sizeof(double)};
        if (ahead < block.upcoming_bytes) __builtin_prefetch(block.upcoming + ahead);
        const Doubles column = load(candidates + j * kTrials + lane);
#pragma GCC unroll 8
        for (int r = 0; r < kTileRows; ++r) {
          const Doubles difference = column - rows[r][j];
          sums[r] = multiply_add(difference, difference, sums[r]);
        }
      }
#pragma GCC unroll 8
      for (int r = 0; r < kTileRows; ++r) {
        if (squares) store(squares + (i + r) * kTrials + lane, sums[r]);
        const Doubles before = splat(closest[i + r]);
        won = sums[r] < before ? won | std::uint64_t{1} << (i + r) : won;
        potentials[r % 2] =
            multiply_add(splat(weights[i + r]), min(before, sums[r]), potentials[r % 2]);
      }
    }
    store(trials.potentials + lane, potentials[0] + potentials[1]);
    store(trials.won + lane, won);
  }
}

}  // namespace

template <>
const SeedingKernels& compiled_table<SeedingKernels, kIsa>() {
  static constexpr SeedingKernels table{try_candidates};
  return table;
}

}  // namespace protosom::simd
