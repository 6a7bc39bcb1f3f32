#pragma once
#include "common.hpp"
#include "protosom/tree.hpp"

// Trees cross as plain tuples, so that a fitted model holds no C++ object.

namespace protosom::python {

/// (kind, column, n_levels) for each variable.
using VariableTuples = std::vector<std::tuple<py::object, Index, Index>>;
/// (variable, threshold, missing_is_yes, yes_codes, reversed) for each stand-in.
using StandInTuples = std::vector<std::tuple<Index, double, bool, std::vector<bool>, bool>>;
/// (node, variable, threshold, missing_is_yes, yes_codes, height, stand-ins) for each split.
using SplitTuples =
    std::vector<std::tuple<Index, Index, double, bool, std::vector<bool>, double, StandInTuples>>;

inline std::vector<Variable> variables_from(const VariableTuples& tuples) {
  std::vector<Variable> variables;
  for (const auto& [kind, column, n_levels] : tuples)
    variables.push_back(
        {choose<VariableKind>("kind", kind, {"numeric", "interval", "ordinal", "nominal"}), column,
         n_levels});
  return variables;
}

inline std::vector<Split> splits_from(const SplitTuples& tuples) {
  std::vector<Split> splits;
  for (const auto& [node, variable, threshold, missing_is_yes, yes_codes, height, others] :
       tuples) {
    splits.push_back({node, {variable, threshold, missing_is_yes, yes_codes}, height, {}});
    for (const auto& [other, at_most, if_missing, codes, reversed] : others)
      splits.back().stand_ins.push_back({{other, at_most, if_missing, codes}, reversed});
  }
  return splits;
}

inline SplitTuples as_tuples(const std::vector<Split>& splits) {
  SplitTuples tuples;
  for (const auto& [node, question, height, stand_ins] : splits) {
    StandInTuples others;
    for (const auto& [other, reversed] : stand_ins)
      others.emplace_back(other.variable, other.threshold, other.missing_is_yes, other.yes_codes,
                          reversed);
    tuples.emplace_back(node, question.variable, question.threshold, question.missing_is_yes,
                        question.yes_codes, height, others);
  }
  return tuples;
}

}  // namespace protosom::python
