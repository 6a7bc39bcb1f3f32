#pragma once
#include "protosom/nearest.hpp"
#include "simd/isa.hpp"

namespace protosom::simd {

/// Online training stores prototypes in tiles of width x this many, units in the lanes.
inline constexpr Index kOnlineTileUnits = 16;

/// The units of a map from `first`, a multiple of kOnlineTileUnits, up to `end`.
struct OnlineMap {
  double* tiles;   ///< Of the whole map.
  double* rates;   ///< Working memory: a value per unit of the whole map, and two tiles more.
  double* scores;  ///< Likewise.
  Index first;
  Index end;
  Index cols;
  Index width;
  Metric metric;
};

struct Winner {
  Index unit;
  double score;  ///< Lower is nearer. Under the Euclidean metric it is the squared distance.
};

/// What the last row teaches: the unit in row r and column c moves towards `row` by
/// rate * pulls[r * stride + c] of the way. `pulls` can be read one vector past its end.
struct Lesson {
  const double* row;
  const double* pulls;
  Index stride;
  double rate;
};

struct OnlineKernels {
  /// Applies the lesson and finds the winner for `next`, in one sweep over the prototypes.
  /// Sweeping `backwards` every other time starts on the tiles that are still in cache.
  Winner (*step)(const OnlineMap&, const Lesson&, const double* next, bool gaps, bool backwards);
};

}  // namespace protosom::simd
