#pragma once
#include "protosom/matrix.hpp"
#include "simd/isa.hpp"

namespace protosom::simd {

/// An interval variable: a midpoint m and a half-width h for each row.
struct IntervalColumn {
  const double* midpoints;
  const double* half_widths;
};

/// Sums over pairs of rows of intervals. Instruction sets agree to rounding.
struct IntervalKernels {
  /// Writes w w' 2 |dm| |dh|, summed over the columns, between `row` and each of the first `count`
  /// rows to `line`, and returns their sum.
  double (*excess_from)(const IntervalColumn* columns, Index n_columns, const double* weights,
                        Index row, Index count, double* line);
  /// The sum of the values whose keys are below `bound`.
  double (*sum_below)(const double* values, const double* keys, Index count, double bound);
};

}  // namespace protosom::simd
