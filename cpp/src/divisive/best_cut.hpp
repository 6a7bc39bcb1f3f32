#pragma once
#include <optional>

#include "divisive/excess.hpp"

namespace protosom {

/// A node's best question, and the inertia that it gains with the table's own weights.
struct Cut {
  Question question;
  double gain = 0;
};

/// Whether a gain beats another by more than rounding.
inline bool clearly_above(double gain, double other) { return gain > other * (1 + 1e-12); }

/// Nothing if no allowed question gains any inertia.
[[nodiscard]] std::optional<Cut> best_cut(const SortedTable& table, const Space& space, Span node,
                                          const Context& context);

}  // namespace protosom
