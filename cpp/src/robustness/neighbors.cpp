#include "protosom/robustness.hpp"
#include "support/borrowed.hpp"
#include "support/check.hpp"
#include "support/parallel.hpp"

namespace protosom {
namespace {

constexpr double kCyclesPerSteps = 40;

// The totals that add(item, totals) makes over all the items.
template <class Add>
std::vector<double> tally(Index n_totals, Index n_items, Index steps_per_item,
                          const Context& context, Add add) {
  const auto add_span = [&](Span span, int /*scratch*/, Sums& part) {
    for (Index item = span.begin; item < span.end; ++item) add(item, part.values);
  };
  const Chunks chunks(n_items, kCyclesPerSteps * static_cast<double>(steps_per_item));
  const auto make_sum = [&] { return Sums(n_totals); };
  return fold_chunks(context, chunks, make_sum, [] { return 0; }, add_span).values;
}

void require_radius(Index radius) {
  require(radius >= 0, "radius must be at least 0, got ", radius);
}

}  // namespace

std::vector<double> count_neighbors(const Label* units, const double* weights, Index n_rows,
                                    Index n_maps, const Grid& grid, Index radius,
                                    const Context& context) {
  require(n_rows >= 0 && n_maps >= 0, "got ", n_rows, " rows and ", n_maps, " maps");
  require_radius(radius);
  require_values(units, n_rows * n_maps, "units");
  require_values(weights, n_rows, "weights");
  Rows weighted;
  weighted.weights = weights;
  require_weights(weighted, 0, n_rows);
  for (Index at = 0; at < n_rows * n_maps; ++at) require_label(units, at, grid.size());

  const auto pair_with_earlier = [&](Index i, std::vector<double>& totals) {
    for (Index j = 0; j < i; ++j) {
      Index times = 0;
      for (Index map = 0; map < n_maps; ++map) {
        const Label a = units[i * n_maps + map];
        const Label b = units[j * n_maps + map];
        times += a != kNoLabel && b != kNoLabel && grid.steps(a, b) <= radius;
      }
      totals[times] += weights[i] * weights[j];
    }
  };
  return tally(n_maps + 1, n_rows, n_rows * n_maps + 1, context, pair_with_earlier);
}

double chance_of_neighbors(const Grid& grid, Index radius, const Context& context) {
  require_radius(radius);
  // A window around the unit, wrapped so that it serves a torus, and never meets a unit twice.
  const Index reach = std::min(radius, grid.size());
  const Index height = std::min(2 * reach + 1, grid.rows());
  const Index width = std::min(2 * reach + 1, grid.cols());
  const auto count_near = [&](Index unit, std::vector<double>& totals) {
    const Index top = unit / grid.cols() + grid.rows() - height / 2;
    const Index left = unit % grid.cols() + grid.cols() - width / 2;
    for (Index row = top; row < top + height; ++row)
      for (Index col = left; col < left + width; ++col)
        totals[0] += grid.steps(unit, row % grid.rows() * grid.cols() + col % grid.cols()) <= reach;
  };
  return tally(1, grid.size(), height * width, context, count_near)[0] /
         square(static_cast<double>(grid.size()));
}

}  // namespace protosom
