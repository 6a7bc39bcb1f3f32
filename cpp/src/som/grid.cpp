#include "protosom/grid.hpp"

#include <algorithm>
#include <cmath>

#include "support/arithmetic.hpp"
#include "support/check.hpp"

namespace protosom {

Grid::Grid(Index rows, Index cols, Topology topology, bool toroidal)
    : rows_(rows), cols_(cols), topology_(topology), toroidal_(toroidal) {
  require(rows > 0 && cols > 0, "shape must have sides of at least 1, got (", rows, ", ", cols,
          ")");
  require(rows <= kMostUnits / cols, "shape (", rows, ", ", cols, ") is over the limit of ",
          kMostUnits, " units");
  require(!(hexagonal() && toroidal && rows % 2 == 1),
          "a hexagonal torus needs an even number of rows, got shape (", rows, ", ", cols, ")");
}

std::array<double, 2> Grid::position(Index unit) const {
  const Index row = unit / cols_;
  return {unit % cols_ + 0.5 * row_shift(row), hexagonal() ? row * std::sqrt(0.75) : row};
}

Index Grid::shortest(Index offset, Index period) const {
  const Index length = std::abs(offset);
  return toroidal_ ? std::min(length, period - length) : length;
}

Index Grid::half_units_between(Index a, Index b) const {
  return 2 * (a % cols_ - b % cols_) + row_shift(a / cols_) - row_shift(b / cols_);
}

double Grid::squared_across(Index half_units) const {
  return square(0.5 * shortest(half_units, 2 * cols_));
}

double Grid::squared_down(Index n_rows) const {
  return square(shortest(n_rows, rows_)) * (hexagonal() ? 0.75 : 1);
}

double Grid::squared_distance(Index a, Index b) const {
  return squared_across(half_units_between(a, b)) + squared_down(a / cols_ - b / cols_);
}

Index Grid::steps(Index a, Index b) const {
  const Index half_units = shortest(half_units_between(a, b), 2 * cols_);
  const Index down = shortest(a / cols_ - b / cols_, rows_);
  // On hexagons, each move down also goes half a unit across.
  return std::max(down, (half_units + (hexagonal() ? down : 0)) / 2);
}

std::vector<Index> Grid::neighbours(Index unit) const {
  std::vector<Index> found;
  for (Index down = -1; down <= 1; ++down) {
    for (Index across = -1; across <= 1; ++across) {
      const Index row = (unit / cols_ + down + rows_) % rows_;
      const Index other = row * cols_ + (unit % cols_ + across + cols_) % cols_;
      if (squared_distance(unit, other) == 1) found.push_back(other);
    }
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace protosom
