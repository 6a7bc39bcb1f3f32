#pragma once
#include "simd/blocks.hpp"

namespace protosom::simd {

/// Of two sums of `width` terms, fused or reordered, one is surely the greater in a plain scan too
/// if it exceeds the other by (width + 2) kReorderingError of it, plus kUnderflowError.
inline constexpr double kReorderingError = 0x1p-51;
inline constexpr double kUnderflowError = 1e-290;

struct ScanOptions {
  bool manhattan;
  bool roots = false;              ///< Of Euclidean sums, which makes them distances.
  const double* shares = nullptr;  ///< Each row's share_for_gaps(), if the block has any.
};

/// Sums of (x - m)^2 or |x - m| in double precision, skipping gaps.
struct DistanceKernels {
  /// Sums exactly as a plain scan would, from each row of a block to `count` prototypes stored in
  /// tiles of width x kMostDoubleLanes. A row of `out` is padded to whole tiles.
  void (*scan)(const Block&, const double* tiles, Index count, ScanOptions, double* out);
  /// The sum for one pair, fused and in any order.
  double (*rough_sum)(const double* row, const double* prototype, Index width, bool manhattan);
};

}  // namespace protosom::simd
