#pragma once
#include "superclasses/separate.hpp"

namespace protosom {

/// A SortedTable and the rows that it was made from, which still have their gaps.
struct GappedTable {
  const SortedTable& table;
  const Rows& rows;

  [[nodiscard]] bool answer(const Split& split, Index row) const {
    return split.answer(
        [&](Index variable) { return lacks(variable, row) ? kNaN : table.values(variable)[row]; });
  }
  /// Whether a number is missing.
  [[nodiscard]] bool lacks(Index variable, Index row) const {
    return table.has_gaps(variable) &&
           std::isnan(rows.cell(table.sources()[row], table.variables()[variable].column));
  }
};

/// Gives the split stand-ins for as long as each clearly helps the rows that lack a number to their
/// side. Team 0 of `sides` is the "yes" side and team 1 the other.
void add_stand_ins(Split& split, const GappedTable& gapped, Span node,
                   const std::vector<Member>& members, const Teams& sides, const Context& context);

}  // namespace protosom
