#pragma once
#include <cstdint>

#include "protosom/matrix.hpp"
#include "simd/isa.hpp"

namespace protosom::simd {

/// A row in a sorted order. Rows of equal value have equal ranks.
struct Ranked {
  std::uint32_t row;
  std::uint32_t rank;
};

/// Row-major points whose width is a multiple of kMostDoubleLanes.
struct Points {
  const double* values;
  const double* weights;  ///< Null means all 1.
  Index width;
};

inline constexpr Index kBins = 64;
inline constexpr Index kWidestBinned = 64;  ///< Beyond it, the bins outgrow the cache.

/// Bins of equal width along some coordinates, the axes. The first and the last bin of each also
/// take what lies beyond.
struct Binning {
  Index n_axes = 0;
  Index axes[kWidestBinned]{};
  double lows[kWidestBinned]{};  ///< By coordinate, as is the next.
  double bins_per_unit[kWidestBinned]{};
};

/// A bin holds the sum of w (point - center), then these sums of 1, w and w |point - center|,
/// padded to kMostDoubleLanes.
enum BinTotal : std::uint8_t { kBinRows, kBinWeight, kBinReach };

/// The running sums of divisive clustering. Instruction sets agree to rounding.
struct SweepKernels {
  /// Adds w (point - center) to `sum` for each of the rows in turn, and writes |sum|^2 after each
  /// to `norms` unless that is null.
  void (*sweep)(const Points&, const Ranked* rows, Index count, const double* center, double* sum,
                double* norms);
  /// Adds each of the rows to its bin on every axis. `bins` holds kBins for each axis in turn.
  void (*add_to_bins)(const Points&, const Ranked* rows, Index count, const double* center,
                      const Binning&, double* bins);
};

}  // namespace protosom::simd
