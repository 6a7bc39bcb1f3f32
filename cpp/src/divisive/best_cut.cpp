#include "divisive/best_cut.hpp"

#include <numeric>

#include "divisive/stretches.hpp"

namespace protosom {
namespace {

constexpr Index kRowsAtOnce = 2048;

struct NumberCut {
  Index position = 0;  // Of the first "no" row in the variable's order.
  double gain = 0;
};

Node describe(const SortedTable& table, const Space& space, Span span, const Context& context) {
  const simd::Points points = space.points();
  Node node{table, points, span, table.weight(0, span), table.size(0, span), {}, {}, {}};
  // Summed from one of its own points, a coordinate that is constant in the node stays exact.
  // That point is the heaviest, since a very light one may lie far out.
  const Ranked* rows = table.in_memory_order() + span.begin;
  const auto is_lighter = [&](Ranked a, Ranked b) {
    return points.weights[a.row] < points.weights[b.row];
  };
  const Ranked* heaviest =
      points.weights ? std::max_element(rows, rows + span.size(), is_lighter) : rows;
  const double* origin = points.values + heaviest->row * points.width;
  const Sums sums = fold_chunks(
      context, Chunks(span.size(), 8.0 + points.width), [&] { return Sums(points.width); },
      [] { return 0; },
      [&](Span part, int /*no scratch*/, Sums& sum) {
        simd::kernels<simd::SweepKernels>().sweep(points, rows + part.begin, part.size(), origin,
                                                  sum.values.data(), nullptr);
      });
  node.center.resize(points.width);
  for (Index j = 0; j < points.width; ++j)
    node.center[j] = origin[j] + sums.values[j] / node.weight;
  if (space.has_excess()) node.excess = sum_excess(table, space, span, context);
  for (const Space::Unstored& variable : space.unstored())
    if (Indicators found(table, variable, span); found.width() > 1)
      node.indicators.push_back(std::move(found));
  return node;
}

// Follows a variable's cuts from the lowest up, and keeps the best.
class CutScan {
 public:
  CutScan(const Node& node, Index variable)
      : node_(node),
        variable_(variable),
        rows_(node.table.order(variable) + node.span.begin),
        in_rest_(node.excess ? node.excess->total : 0) {}

  [[nodiscard]] NumberCut best() const { return best_; }

  void skip_to(const Stretch& stretch) { weight_ = stretch.weight; }

  // `norms` starts at the first of the cuts.
  void take(Span cuts, const double* norms) {
    if (node_.table.least_size() > 0 || node_.excess) return take_in_full(cuts, norms);
    const double* weights = node_.points.weights;
    double parts[kRowsAtOnce];
    double part = weight_;
    for (Index i = 0; i < cuts.size(); ++i)
      parts[i] = weights ? part += weights[rows_[cuts.begin + i].row] : cuts.begin + i + 1;
    weight_ = part;
    // While gains rise, the last cut rules out the others without a division for each.
    const Index last = cuts.size() - 1;
    double bar = best_.gain;
    if (separates(cuts.end - 1))
      bar = std::max(bar, node_.between(parts[last], norms[last]) * (1 - 1e-9));
    const double whole = node_.weight;
    for (Index i = 0; i <= last; ++i) {
      if (norms[i] * whole <= bar * parts[i] * (whole - parts[i])) continue;
      offer(cuts.begin + i, node_.between(parts[i], norms[i]));
      bar = std::max(bar, best_.gain);
    }
  }

 private:
  void take_in_full(Span cuts, const double* norms) {
    for (Index t = cuts.begin; t < cuts.end; ++t) {
      weight_ += node_.table.weights()[rows_[t].row];
      size_ += node_.table.size(rows_[t].row);
      if (node_.excess) in_part_ += node_.excess->earlier[variable_][t];
      if (node_.excess) in_rest_ -= node_.excess->later[variable_][t];
      if (node_.allows(size_))
        offer(t, node_.gain(weight_, norms[t - cuts.begin], in_part_, in_rest_));
    }
  }

  [[nodiscard]] bool separates(Index t) const { return rows_[t].rank != rows_[t + 1].rank; }

  void offer(Index t, double gain) {
    if (separates(t) && clearly_above(gain, best_.gain)) best_ = {node_.span.begin + t + 1, gain};
  }

  const Node& node_;
  Index variable_;
  const Ranked* rows_;
  double weight_ = 0;
  double size_ = 0;
  double in_part_ = 0;
  double in_rest_;
  NumberCut best_;
};

NumberCut best_number_cut(const Node& node, Index variable, std::vector<Stretch> stretches) {
  const auto sweep = simd::kernels<simd::SweepKernels>().sweep;
  const Ranked* rows = node.table.order(variable) + node.span.begin;
  const Index n_cuts = node.span.size() - 1;
  if (rows[0].rank == rows[n_cuts].rank) return {};

  std::vector<double> unstored(node.indicators.empty() ? 0 : n_cuts);
  for (const Indicators& indicators : node.indicators) indicators.add_norms(rows, unstored);
  CutScan scan(node, variable);
  double norms[kRowsAtOnce];
  for (Stretch& stretch : stretches) {
    scan.skip_to(stretch);
    for (Index first = stretch.cuts.begin; first < stretch.cuts.end; first += kRowsAtOnce) {
      const Index count = std::min(kRowsAtOnce, stretch.cuts.end - first);
      sweep(node.points, rows + first, count, node.center.data(), stretch.sum.data(), norms);
      if (!unstored.empty())
        for (Index i = 0; i < count; ++i) norms[i] += unstored[first + i];
      scan.take({first, first + count}, norms);
    }
  }
  return scan.best();
}

// The share of a variable's own inertia in the node that its cut explains.
double own_share(const Node& node, Index variable, Index position) {
  const Ranked* rows = node.table.order(variable);
  const double* values = node.table.values(variable);
  const auto& weights = node.table.weights();
  const double origin = values[rows[position].row];
  double mean = 0;
  for (Index t = node.span.begin; t < node.span.end; ++t)
    mean += weights[rows[t].row] * (values[rows[t].row] - origin) / node.weight;
  double part_sum = 0;
  double inertia = 0;
  for (Index t = node.span.begin; t < node.span.end; ++t) {
    const double deviation = values[rows[t].row] - origin - mean;
    inertia += weights[rows[t].row] * square(deviation);
    if (t < position) part_sum += weights[rows[t].row] * deviation;
  }
  return node.between(node.table.weight(variable, {node.span.begin, position}), square(part_sum)) /
         inertia;
}

// The variable of the best among the numbers' cuts, or -1.
Index best_number(const Node& node, const std::vector<NumberCut>& cuts) {
  Index best = -1;
  for (Index v = 0; v < static_cast<Index>(cuts.size()); ++v) {
    if (cuts[v].gain == 0) continue;
    if (best < 0 || clearly_above(cuts[v].gain, cuts[best].gain) ||
        (!clearly_above(cuts[best].gain, cuts[v].gain) &&
         clearly_above(own_share(node, v, cuts[v].position),
                       own_share(node, best, cuts[best].position))))
      best = v;
  }
  return best;
}

}  // namespace

std::optional<Cut> best_cut(const SortedTable& table, const Space& space, Span span,
                            const Context& context) {
  if (span.size() < 2) return std::nullopt;
  const Node node = describe(table, space, span, context);
  const auto promising = promising_stretches(node, space, context);
  const std::vector<Stretch> all{{{0, span.size() - 1}, 0, Buffer<double>(node.points.width)}};
  std::vector<NumberCut> numbers(table.n_variables());
  std::vector<Cut> categories(table.n_variables());
  // A variable's cost: its rows, and the search among its categories if it is like the others.
  const double cycles =
      span.size() * (8 + node.points.width / 2.0 + 20.0 * node.indicators.size()) +
      20 * square(node.width() - node.points.width);
  for_chunks(context, Chunks(table.n_variables(), cycles), [&](Span variables) {
    for (Index v = variables.begin; v < variables.end; ++v) {
      if (table.variables()[v].categorical()) {
        categories[v] = best_category_cut(node, v);
      } else {
        numbers[v] = best_number_cut(node, v, promising ? (*promising)[v] : all);
      }
    }
  });

  Cut best;
  if (const Index v = best_number(node, numbers); v >= 0)
    best = {table.number_question(v, numbers[v].position), numbers[v].gain};
  for (Cut& cut : categories)
    if (clearly_above(cut.gain, best.gain)) best = std::move(cut);
  if (best.gain == 0) return std::nullopt;
  return best;
}

}  // namespace protosom
