#pragma once
#include <limits>

#include "protosom/matrix.hpp"

namespace protosom {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

constexpr Index divide_up(Index n, Index step) { return (n + step - 1) / step; }
constexpr Index round_up(Index n, Index step) { return divide_up(n, step) * step; }
constexpr double square(double x) { return x * x; }

/// Rounds every value to the nearest float.
inline void round_to_float(Matrix& matrix) {
  for (double& value : matrix.values) value = static_cast<float>(value);
}

}  // namespace protosom
