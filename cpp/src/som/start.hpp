#pragma once
#include "protosom/som.hpp"
#include "support/random.hpp"

namespace protosom {

struct MapStart {
  Grid grid;
  Matrix prototypes;
};

/// The grid and the first prototypes that the options ask for. `rows` are as the metric compares
/// them. Throws std::invalid_argument on a bad shape.
[[nodiscard]] MapStart start_map(const Rows& rows, const Columns& columns,
                                 const SomOptions& options, Random& random, const Context& context);

}  // namespace protosom
