#include "divisive/best_cut.hpp"

#include <numeric>

#include "divisive/node.hpp"

namespace protosom {
namespace {

constexpr Index kRowsAtOnce = 2048;

struct NumberCut {
  Index position = 0;  // Of the first "no" row in the variable's order.
  double gain = 0;
};

Node describe(const SortedTable& table, const Space& space, Span span, const Context& context) {
  const simd::Points points = space.points();
  Node node{table, points, span, table.weight(0, span), table.size(0, span), {}, {}};
  // Summed from one of its own points, a coordinate that is constant in the node stays exact.
  const Ranked* rows = table.order(0) + span.begin;
  const double* origin = points.values + rows->row * points.width;
  node.center.assign(points.width, 0);
  simd::kernels<simd::SweepKernels>().sweep(points, rows, span.size(), origin, node.center.data(),
                                            nullptr);
  for (Index j = 0; j < points.width; ++j)
    node.center[j] = origin[j] + node.center[j] / node.weight;
  if (space.has_excess()) node.excess = sum_excess(table, space, span, context);
  return node;
}

// `plain` spares the common case all that weights, a floor on sizes and intervals need.
template <bool plain>
NumberCut best_number_cut(const Node& node, Index variable) {
  const auto sweep = simd::kernels<simd::SweepKernels>().sweep;
  const Ranked* rows = node.table.order(variable) + node.span.begin;
  const Index n_cuts = node.span.size() - 1;
  NumberCut best;
  if (rows[0].rank == rows[n_cuts].rank) return best;

  Buffer<double> sum(node.points.width, 0);
  double norms[kRowsAtOnce];
  double weight = 0;
  double size = 0;
  double in_part = 0;
  double in_rest = node.excess ? node.excess->total : 0;
  for (Index first = 0; first < n_cuts; first += kRowsAtOnce) {
    const Index count = std::min(kRowsAtOnce, n_cuts - first);
    sweep(node.points, rows + first, count, node.center.data(), sum.data(), norms);
    for (Index t = first; t < first + count; ++t) {
      if constexpr (plain) {
        weight = static_cast<double>(t + 1);
        if (norms[t - first] * node.weight <= best.gain * weight * (node.weight - weight)) continue;
      } else {
        weight += node.table.weights()[rows[t].row];
        size += node.table.size(rows[t].row);
        if (node.excess) in_part += node.excess->earlier[variable][t];
        if (node.excess) in_rest -= node.excess->later[variable][t];
        if (!node.allows(size)) continue;
      }
      if (rows[t].rank == rows[t + 1].rank) continue;
      const double gain = node.gain(weight, norms[t - first], in_part, in_rest);
      if (clearly_above(gain, best.gain)) best = {node.span.begin + t + 1, gain};
    }
  }
  return best;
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
  const bool plain = !table.weighted() && table.least_size() <= 0 && !node.excess;
  std::vector<NumberCut> numbers(table.n_variables());
  std::vector<Cut> categories(table.n_variables());
  for_chunks(context, Chunks(table.n_variables(), span.size() * (8 + node.points.width / 2.0)),
             [&](Span variables) {
               for (Index v = variables.begin; v < variables.end; ++v) {
                 if (table.variables()[v].categorical()) {
                   categories[v] = best_category_cut(node, v);
                 } else {
                   numbers[v] =
                       plain ? best_number_cut<true>(node, v) : best_number_cut<false>(node, v);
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
