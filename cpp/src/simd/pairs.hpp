#pragma once
#include <cstdint>

#include "protosom/matrix.hpp"
#include "simd/isa.hpp"

namespace protosom::simd {

/// A sieve's points are stored this many to a tile: a line per coordinate, then one of reaches.
inline constexpr Index kSievePoints = 64;
/// So many probes share one pass over the tiles.
inline constexpr int kMostProbes = 4;

/// Catches the points whose squared distance from `point` is at most base + slope x their reach.
struct Probe {
  const float* point;
  float base;
  float slope;
};

/// What each probe caught in one tile.
struct Catch {
  std::uint64_t lanes[kMostProbes];  ///< A bit per point.
  float squares[kMostProbes][kSievePoints];
};

/// How the differences of two rows add up to a distance.
enum class Norm { squares, root_of_squares, half_of_squares, magnitudes, largest };

/// Kernels over many pairs of points.
struct PairKernels {
  /// Returns the first tile in [begin, end) where a probe catches a point, or `end`. A point with a
  /// NaN is never caught. There are 1 or kMostProbes probes.
  Index (*sift)(const float* tiles, Index width, Index begin, Index end, const Probe* probes,
                int n_probes, Catch& caught);

  /// Distances from a row to `count` others, stored in tiles of width x kMostDoubleLanes, with the
  /// bits of a plain left-to-right loop. `out` is padded to whole tiles.
  void (*measure)(const double* row, const double* tiles, Index count, Index width, Norm norm,
                  double* out);

  /// Returns how many values, from the first, lie in [0, largest]. Unless `out` is null, writes
  /// them there, or their squares in `unit` if that is not 0. `out` may be `values`.
  Index (*read)(const double* values, Index count, double largest, double unit, double* out);

  // Below, `count` is a multiple of kMostDoubleLanes.

  /// Where a distance is below its key, makes it the key and `source` its origin.
  void (*relax)(const double* distances, Index count, Index source, double* keys, Index* origins);
  /// The least value, NaN aside; infinity if there is none.
  double (*least)(const double* values, Index count);
};

}  // namespace protosom::simd
