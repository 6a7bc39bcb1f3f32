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

/// The running sums of divisive clustering. Instruction sets agree to rounding.
struct SweepKernels {
  /// Adds w (point - center) to `sum` for each of the rows in turn, and writes |sum|^2 after each
  /// to `norms` unless that is null.
  void (*sweep)(const Points&, const Ranked* rows, Index count, const double* center, double* sum,
                double* norms);
};

}  // namespace protosom::simd
