#include "superclasses/separate.hpp"

#include <cmath>

namespace protosom {
namespace {

// Among questions that keep the same mass, prefer a shallow tree, then a wide gap.
constexpr double kBalanceBonus = 1e-7;
constexpr double kGapBonus = 1e-9;

// Scores a question while mass moves, bit by bit, from its "no" side to its "yes" side.
class Tally {
 public:
  Tally(const std::vector<double>& masses, const Teams& teams, double size, double least_size)
      : teams_(teams), leads_(masses), size_(size), least_size_(least_size) {
    for (double& lead : leads_) {
      total_ += lead;
      lead = -lead;
    }
    kept_ = total_;
    front_ = std::max_element(leads_.begin(), leads_.end()) - leads_.begin();
    n_classes_ = std::accumulate(teams.n_classes.begin(), teams.n_classes.end(), Index{0});
  }

  void move(Index team, double mass) {
    if (team == Teams::kNone) return;
    const double before = leads_[team];
    const double after = leads_[team] += 2 * mass;
    kept_ += (std::abs(after) - std::abs(before)) / 2;
    if (before <= 0 && after > 0) n_yes_classes_ += teams_.n_classes[team];
    if (after > leads_[front_]) front_ = team;
    if (team == rear_) rear_ = Teams::kNone;
  }

  // About the share of the mass kept; negative if the question is not allowed.
  [[nodiscard]] double score(double yes_size) {
    double kept = kept_;
    Index n_yes = n_yes_classes_;
    if (const Index team = dissenter(); team != Teams::kNone) {
      kept -= std::abs(leads_[team]);
      n_yes += (n_yes == 0 ? 1 : -1) * teams_.n_classes[team];
    }
    const Index n_no = n_classes_ - n_yes;
    if (least_size_ > 0 &&
        (yes_size < least_size_ * n_yes || size_ - yes_size < least_size_ * n_no))
      return -1;
    return kept / total_ + kBalanceBonus * std::min(n_yes, n_no);
  }

  [[nodiscard]] std::vector<bool> yes_teams() {
    std::vector<bool> yes;
    yes.reserve(leads_.size());
    for (const double lead : leads_) yes.push_back(lead > 0);
    if (const Index team = dissenter(); team != Teams::kNone) yes[team].flip();
    return yes;
  }

 private:
  // If all the teams lean the same way, the one that loses least by going the other.
  Index dissenter() {
    if (n_yes_classes_ == 0) return front_;
    if (n_yes_classes_ < n_classes_) return Teams::kNone;
    if (rear_ == Teams::kNone)
      rear_ = std::min_element(leads_.begin(), leads_.end()) - leads_.begin();
    return rear_;
  }

  const Teams& teams_;
  std::vector<double> leads_;  // Per team: its mass on the "yes" side less that on the other.
  double size_, least_size_;
  double total_ = 0, kept_ = 0;
  Index n_classes_ = 0, n_yes_classes_ = 0;
  Index front_ = 0, rear_ = Teams::kNone;  // The teams of largest and least lead.
};

struct Scored {
  double score = 0;
  Separation separation;
};

struct Search {
  const SortedTable& table;
  Span node;
  const std::vector<Member>& members;
  const Teams& teams;

  [[nodiscard]] std::vector<double> masses(Index variable, Span span) const {
    std::vector<double> by_team(teams.n_classes.size());
    for (Index t = span.begin; t < span.end; ++t) {
      const auto [label, mass] = members[table.order(variable)[t].row];
      if (teams.of_class[label] != Teams::kNone) by_team[teams.of_class[label]] += mass;
    }
    return by_team;
  }

  [[nodiscard]] Scored on_number(Index variable, const Tally& start) const {
    const Ranked* rows = table.order(variable);
    const auto value = [&](Index t) { return table.values(variable)[rows[t].row]; };
    const auto move = [&](Tally& tally, Index t) {
      const auto [label, mass] = members[rows[t].row];
      tally.move(teams.of_class[label], mass);
    };
    const double range = value(node.end - 1) - value(node.begin);
    Tally tally = start;
    double size = 0;
    double best = 0;
    Index position = 0;
    for (Index t = node.begin; t + 1 < node.end; ++t) {
      move(tally, t);
      size += table.size(rows[t].row);
      if (rows[t].rank == rows[t + 1].rank) continue;
      double score = tally.score(size);
      if (score + kGapBonus <= best) continue;
      score += kGapBonus * (value(t + 1) - value(t)) / range;
      if (score <= best + 1e-13) continue;
      best = score;
      position = t + 1;
    }
    if (best == 0) return {};
    Tally replay = start;
    for (Index t = node.begin; t < position; ++t) move(replay, t);
    return {best, {table.number_question(variable, position), replay.yes_teams()}};
  }

  // Orders whose prefixes are worth trying: for nominal levels, by the share of each team in turn.
  [[nodiscard]] std::vector<std::vector<Index>> orders(
      Index variable, const std::vector<Level>& levels,
      const std::vector<std::vector<double>>& by_level) const {
    const Variable& described = table.variables()[variable];
    if (described.kind == VariableKind::ordinal)
      return ordinal_orders(static_cast<Index>(levels.size()),
                            levels.back().code >= described.n_levels);
    std::vector<std::vector<Index>> found;
    for (std::size_t team = 0; team < teams.n_classes.size(); ++team) {
      std::vector<double> shares;
      shares.reserve(by_level.size());
      for (const auto& masses : by_level)
        shares.push_back(masses[team] > 0
                             ? -masses[team] / std::accumulate(masses.begin(), masses.end(), 0.0)
                             : 0);
      found.push_back(increasing_order(shares));
    }
    return found;
  }

  [[nodiscard]] Scored on_category(Index variable, const Tally& start) const {
    const auto levels = table.levels(variable, node);
    std::vector<std::vector<double>> by_level;
    std::vector<double> sizes;
    for (const Level& level : levels) {
      by_level.push_back(masses(variable, level.span));
      sizes.push_back(table.size(variable, level.span));
    }
    Scored best;
    std::vector<bool> best_yes;
    for (const auto& order : orders(variable, levels, by_level)) {
      Tally tally = start;
      std::vector<bool> yes(levels.size());
      double size = 0;
      for (std::size_t t = 0; t + 1 < order.size(); ++t) {
        for (std::size_t team = 0; team < teams.n_classes.size(); ++team)
          tally.move(team, by_level[order[t]][team]);
        yes[order[t]] = true;
        size += sizes[order[t]];
        const double score = tally.score(size) + kGapBonus;
        if (score <= best.score + 1e-13) continue;
        best = {score, {{}, tally.yes_teams()}};
        best_yes = yes;
      }
    }
    if (best.score > 0)
      best.separation.question = table.category_question(variable, levels, best_yes);
    return best;
  }
};

}  // namespace

std::optional<Separation> separate(const SortedTable& table, Span node,
                                   const std::vector<Member>& members, const Teams& teams,
                                   Span variables, const Context& context) {
  const Search search{table, node, members, teams};
  const std::vector<double> masses = search.masses(0, node);
  if (*std::max_element(masses.begin(), masses.end()) == 0) return std::nullopt;
  const Tally start(masses, teams, table.size(0, node), table.least_size());

  std::vector<Scored> found(variables.size());
  for_chunks(context, Chunks(variables.size(), 20.0 * node.size()), [&](Span span) {
    for (Index f = span.begin; f < span.end; ++f) {
      const Index v = variables.begin + f;
      found[f] = table.variables()[v].categorical() ? search.on_category(v, start)
                                                    : search.on_number(v, start);
    }
  });
  Scored* best = found.data();
  for (Scored& other : found)
    if (other.score > best->score + 1e-13) best = &other;
  if (best->score == 0) return std::nullopt;
  return std::move(best->separation);
}

}  // namespace protosom
