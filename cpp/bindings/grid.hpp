#pragma once
#include "common.hpp"

namespace protosom::python {

/// The core's grid for a `protosom.Grid`.
inline Grid grid_from(const py::handle& grid) {
  const auto [rows, cols] = grid.attr("shape").cast<std::pair<Index, Index>>();
  return {rows, cols, topology_named(grid.attr("topology")), grid.attr("toroidal").cast<bool>()};
}

}  // namespace protosom::python
