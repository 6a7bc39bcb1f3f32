#pragma once
#include <map>

#include "rbf/folds.hpp"
#include "rbf/problem.hpp"

namespace protosom {

/// How a recipe does on held-out rows, at its best size.
struct Score {
  double error = 0;
  double standard_error = 0;
  Index size = 0;  ///< The smallest that does next to as well.
};

/// Trains on each fold, placement included, and judges on the rows left out.
/// What it borrows must outlive it.
class Rehearsal {
 public:
  Rehearsal(const Problem& problem, const std::vector<Fold>& folds, const Context& context);

  /// Tries `sizes`, which increase. Greedy growth ends once it has clearly stopped helping.
  [[nodiscard]] Score score(const Recipe& recipe, const std::vector<Index>& sizes);

  /// The temperature whose probabilities have the least log-loss, for one-hot targets.
  [[nodiscard]] double temperature(const Recipe& recipe, Index n_cases);

 private:
  struct Trace {
    std::vector<double> errors;  // For each size.
    Matrix outputs;              // For the last that was tried.
  };

  [[nodiscard]] std::vector<Trace> trace_folds(const Recipe&, const std::vector<Index>& sizes);
  [[nodiscard]] Trace trace(Index fold, const Recipe&, const std::vector<Index>& sizes,
                            const Context& context);

  const Problem& problem_;
  const std::vector<Fold>& folds_;
  const Context& context_;
  std::vector<std::map<Index, RbfNetwork>> placed_;  // By fold, then size.
};

}  // namespace protosom
