#pragma once

namespace protosom {

/// A threshold t with low <= t < high: the midpoint, rounded to the fewest digits that keep it in
/// the middle half of the gap.
[[nodiscard]] double threshold_between(double low, double high);

}  // namespace protosom
