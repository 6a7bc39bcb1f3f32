#pragma once
#include "divisive/node.hpp"

namespace protosom {

/// Consecutive cuts of a node in a number's order, and what the rows before them add up to. Cut t
/// has the rows up to t on its "yes" side.
struct Stretch {
  Span cuts;
  double weight;
  Buffer<double> sum;  ///< Of w (point - center).
};

/// For each variable that is a number, in increasing order, stretches that hold every cut that is
/// the best among all the numbers' or ties with it. Nothing if looking for them would not pay.
[[nodiscard]] std::optional<std::vector<std::vector<Stretch>>> promising_stretches(
    const Node& node, const Space& space, const Context& context);

}  // namespace protosom
