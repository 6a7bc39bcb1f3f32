#pragma once
#include <cstdint>

#include "simd/blocks.hpp"

namespace protosom::simd {

/// Candidates for the next centre are tried this many at a time, one to a lane.
inline constexpr Index kTrials = kMostDoubleLanes;

/// What each candidate would do to one block of rows.
struct Trials {
  double potentials[kTrials];  ///< Sum of w d^2 to the nearest centre, were it added.
  std::uint64_t won[kTrials];  ///< Bit i is set if it would take row i.
};

struct SeedingKernels {
  /// `candidates` is width x kTrials. `closest` holds each row's d^2 so far. Both it and `weights`
  /// have kBlockRows values, 0 past the last row. No row past the last is read. Unless it is null,
  /// `squares` (kBlockRows x kTrials) gets every d^2. Instruction sets agree to rounding.
  void (*try_candidates)(const Block&, const double* candidates, const double* closest,
                         const double* weights, Trials&, double* squares);
};

}  // namespace protosom::simd
