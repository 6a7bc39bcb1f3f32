#pragma once
#include "protosom/rbf.hpp"
#include "rbf/examples.hpp"

namespace protosom {

/// What the search chooses.
struct Recipe {
  Index size = 1;
  double stretch = 1;  ///< Multiplies the spreads that the data suggest.
  double alpha = 0;
};

/// The options, and what the final fit and its rehearsals on folds must agree on.
struct Problem {
  const RbfOptions& options;
  Columns columns;  ///< Of the whole table.

  /// Prototypes by any method but greedy growth. Only a normalised network gets its weights.
  [[nodiscard]] Rbf place(const Examples& examples, Index size, const Context& context) const;
  /// Gives placed prototypes their spreads and weights, and returns the mean squared error.
  double complete(RbfNetwork& network, const Examples& examples, const Recipe& recipe,
                  const Context& context) const;
  /// The spread that all of greedy growth's prototypes share.
  [[nodiscard]] double common_spread(const Recipe& recipe) const;
  /// Points in a grid that has `side` along each column that varies.
  [[nodiscard]] double grid_size(Index side) const;
};

}  // namespace protosom
