#pragma once

namespace protosom {

/// A threshold t with low <= t < high: the midpoint, rounded to the fewest digits that keep it in
/// the middle half of the gap. With `for_floats` it also separates them once rounded to float.
[[nodiscard]] double threshold_between(double low, double high, bool for_floats);

}  // namespace protosom
