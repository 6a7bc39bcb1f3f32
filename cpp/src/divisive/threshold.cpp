#include "divisive/threshold.hpp"

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace protosom {

double threshold_between(double low, double high) {
  const double quarter = (high - low) / 4;
  const double middle = low + 2 * quarter;
  const auto separates = [&](double t) {
    return t >= low + quarter && t <= high - quarter && t < high;
  };
  if (separates(0)) return 0;
  for (int decimals = 0; decimals < 17; ++decimals) {
    char text[32];
    std::snprintf(text, sizeof text, "%.*e", decimals, middle);
    const double rounded = std::strtod(text, nullptr);
    if (separates(rounded)) return rounded;
  }
  return low;  // The two are neighbours in their floating-point type.
}

}  // namespace protosom
