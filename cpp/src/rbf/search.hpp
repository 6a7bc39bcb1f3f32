#pragma once
#include "rbf/problem.hpp"

namespace protosom {

/// The most points in a grid whose size is left open.
inline constexpr Index kLargestOpenGrid = 1024;

struct Choice {
  Recipe recipe;
  RbfStop stop = RbfStop::size_limit;  ///< What reaching the recipe's size will mean.
  double temperature = 1;
};

/// Fills in what the options leave open, by cross-validation.
[[nodiscard]] Choice choose_recipe(const Problem& problem, const Examples& examples,
                                   const Context& context);

}  // namespace protosom
