#include "protosom/divisive.hpp"

#include <map>

#include "divisive/best_cut.hpp"
#include "divisive/tree.hpp"
#include "support/borrowed.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

struct Leaf {
  Index node;
  Span span;
  Question question;
};

// Leaves that can be split, by decreasing gain.
using Candidates = std::multimap<double, Leaf, std::greater<>>;

// Among the leaves that tie for the largest gain, the oldest.
Candidates::iterator next_to_split(Candidates& candidates) {
  auto chosen = candidates.begin();
  const double largest = chosen->first;
  // Equal gains are stored oldest first.
  for (auto other = chosen; other != candidates.end() && !clearly_above(largest, other->first);
       other = candidates.upper_bound(other->first))
    if (other->second.node < chosen->second.node) chosen = other;
  return chosen;
}

Tree grow(SortedTable& table, const Space& space, Index n_classes, const Context& context) {
  Tree tree{table.variables(), {}, {0}};
  Candidates candidates;
  const auto consider = [&](Index node, Span span) {
    if (auto cut = best_cut(table, space, span, context))
      candidates.emplace(cut->gain, Leaf{node, span, std::move(cut->question)});
  };
  if (n_classes > 1) consider(0, {0, table.count()});

  for (Index s = 0; s < n_classes - 1 && !candidates.empty(); ++s) {
    const auto chosen = candidates.extract(next_to_split(candidates));
    const Leaf& leaf = chosen.mapped();
    tree.splits.push_back({leaf.node, leaf.question, chosen.key() / table.total_weight(), {}});
    tree.node_labels.resize(2 * s + 3);
    context.report(s + 1, n_classes - 1);
    if (s == n_classes - 2) break;
    const auto [yes, no] = table.split(leaf.span, leaf.question, context);
    consider(2 * s + 1, yes);
    consider(2 * s + 2, no);
  }
  return tree;
}

std::vector<Label> number_leaves(const Tree& tree) {
  const std::vector<Index> split_of = splits_by_node(tree);
  std::vector<Label> numbers(split_of.size(), kNoLabel);
  Label next = 0;
  for (std::vector<Index> pending{0}; !pending.empty();) {
    const Index node = pending.back();
    pending.pop_back();
    if (split_of[node] == kLeaf) {
      numbers[node] = next++;
    } else {
      pending.insert(pending.end(), {2 * split_of[node] + 2, 2 * split_of[node] + 1});
    }
  }
  return numbers;
}

}  // namespace

Division divide(const Rows& rows, const DivisiveOptions& options, const Context& context) {
  require_weighted_table(rows);
  require(options.n_classes > 0, "the number of classes must be positive, got ", options.n_classes);
  std::vector<bool> present(rows.count);
  for (Index i = 0; i < rows.count; ++i) present[i] = rows.weight(i) > 0;
  SortedTable table(rows, options.variables, present, options.floor, context);
  const Space space(rows, table, options.scale, context);

  Division division{grow(table, space, options.n_classes, context), {}, space.total_inertia()};
  division.tree.node_labels = number_leaves(division.tree);
  division.labels = apply_tree(division.tree, rows, false, context);
  return division;
}

}  // namespace protosom
