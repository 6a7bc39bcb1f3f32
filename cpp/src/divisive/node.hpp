#pragma once
#include "divisive/best_cut.hpp"
#include "divisive/indicators.hpp"

namespace protosom {

/// A class that may be split, with what every question on it needs.
struct Node {
  const SortedTable& table;
  simd::Points points;
  Span span;
  double weight;
  double size;
  Buffer<double> center;
  std::optional<Excess> excess;
  std::vector<Indicators> indicators;  ///< Of the unstored variables that vary here.

  /// The number of coordinates: the points', then the indicators'.
  [[nodiscard]] Index width() const {
    Index sum = points.width;
    for (const Indicators& more : indicators) sum += more.width();
    return sum;
  }

  /// The inertia between two parts, from the weight of one and its |sum of w (point - center)|^2.
  /// A part too light to be told from rounding gains nothing.
  [[nodiscard]] double between(double part_weight, double norm) const {
    const double rest = weight - part_weight;
    return std::min(rest, part_weight) > 1e-13 * weight ? norm / part_weight * (weight / rest) : 0;
  }
  /// That, and what intervals add to it given the excess within each part.
  [[nodiscard]] double gain(double part_weight, double norm, double in_part, double in_rest) const {
    const double euclidean = between(part_weight, norm);
    if (!excess || euclidean == 0) return euclidean;
    return euclidean + excess->total / weight - in_part / part_weight -
           in_rest / (weight - part_weight);
  }
  [[nodiscard]] bool allows(double part_size) const {
    return table.least_size() <= 0 || std::min(part_size, size - part_size) >= table.least_size();
  }
};

/// The best split of a node by the categories of one variable; a gain of 0 if there is none.
[[nodiscard]] Cut best_category_cut(const Node& node, Index variable);

}  // namespace protosom
