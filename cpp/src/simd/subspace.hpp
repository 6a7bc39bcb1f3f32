#pragma once
#include "simd/search.hpp"

// A filter for wide rows and prototypes that span few directions, as a map's do.
//
// Along orthonormal axes, a row x has coordinates u and a rest of length r, and a prototype m has c
// and s. The score |m|^2 / 2 - x.m is then |m|^2 / 2 - u.c, give or take r s.

namespace protosom::simd {

/// Axes are used, and prototypes padded, in multiples of this many.
inline constexpr Index kAxesAtOnce = 16;

/// In the frame of PackedPrototypes. Arrays by prototype are padded to `count`.
struct PackedSubspace {
  Index n_axes;  ///< In use.
  Index count;
  const float* axes;          ///< width x n_axes,
  Index axes_stride;          ///< with rows this far apart.
  const float* coordinates;   ///< -c, as n_axes x count.
  const float* half_squares;  ///< |m|^2 / 2, or infinity for padding.
  const float* rests;         ///< At least s.
};

/// One thread's working memory, and the result. Each array has kBlockRows rows.
struct SubspaceScratch {
  float* rows;              ///< kFramedColumns each.
  float* coordinates;       ///< n_axes each.
  float* lows;              ///< `count` each: at most the true scores.
  double* squared_lengths;  ///< One each.
  Label* candidates;        ///< `count` each: the shortlist,
  Index* n_candidates;      ///< and its length.
};

/// Rows are framed and projected in strips of this many columns, which keeps the rounding small.
inline constexpr Index kFramedColumns = 128;

struct SubspaceKernels {
  /// Takes a block without gaps. Returns false if a row is too far out.
  bool (*filter)(const Block&, const PackedPrototypes&, const PackedSubspace&,
                 const SubspaceScratch&);
};

}  // namespace protosom::simd
