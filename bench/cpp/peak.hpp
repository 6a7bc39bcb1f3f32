#pragma once
#include "protosom/matrix.hpp"
#include "simd/isa.hpp"

namespace protosom::simd {

/// Nothing but multiply-adds on registers. Each function returns how many it did.
struct PeakKernels {
  double (*floats)(Index rounds);
  double (*doubles)(Index rounds);
};

}  // namespace protosom::simd
