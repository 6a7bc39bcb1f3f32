// A sweep fetches every row once per variable. Here one pass adds the rows up in bins along all the
// variables. That gives the gain of each cut between bins, and a bound on the gains within each.

#include "divisive/stretches.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "support/check.hpp"

namespace protosom {
namespace {

using simd::kBins;

constexpr Index kFewestRows = 4096;
constexpr Index kFewestVariables = 4;

// Like Sums, but on cache lines.
struct Bins {
  Buffer<double> values;

  Bins& operator+=(const Bins& other) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] += other.values[i];
    return *this;
  }
  void clear() { values.assign(values.size(), 0); }
};

Index bin_length(const Node& node) { return node.points.width + simd::kMostDoubleLanes; }

// The bins leave out the tails, so that outliers do not crowd the other rows into a few.
void add_axis(const Node& node, Index variable, Index coordinate, simd::Binning& binning) {
  const auto at = [&](Index position) {
    return node.points
        .values[node.table.order(variable)[position].row * node.points.width + coordinate];
  };
  const Index tail = node.span.size() / kBins;
  const double low = at(node.span.begin + tail);
  const double range = at(node.span.end - 1 - tail) - low;
  binning.axes[binning.n_axes++] = coordinate;
  binning.lows[coordinate] = low;
  binning.bins_per_unit[coordinate] = kBins / std::max(range, 1 / kLargestValue);
}

Bins fill_bins(const Node& node, const simd::Binning& binning, const Context& context) {
  const Index per_row = binning.n_axes * bin_length(node);
  return fold_chunks(
      context, Chunks(node.span.size(), 0.25 * per_row, kFewestRows),
      [&] { return Bins{Buffer<double>(kBins * per_row)}; }, [] { return 0; },
      [&](Span span, int /*no scratch*/, Bins& part) {
        simd::kernels<simd::SweepKernels>().add_to_bins(
            node.points, node.table.in_memory_order() + node.span.begin + span.begin, span.size(),
            node.center.data(), binning, part.values.data());
      });
}

// Calls visit(stretch, gain of its last cut, bound on all its gains) for each bin that has rows.
//
// Within a bin, |sum| moves by at most w |point - center| a row, which adds up to the bin's reach.
// So it stays under (|sum before| + |sum after| + reach) / 2. For a given |sum|, the gain is convex
// in the weight, and so is largest at one end.
template <class Visit>
void for_bins(const Node& node, const double* bins, Visit visit) {
  const Index width = node.points.width;
  Stretch stretch{{}, 0, Buffer<double>(width)};
  Buffer<double> sum(width);
  double before = 0;
  for (const double* bin = bins; bin != bins + kBins * bin_length(node); bin += bin_length(node)) {
    if (bin[width + simd::kBinRows] == 0) continue;
    const Index end = stretch.cuts.begin + static_cast<Index>(bin[width + simd::kBinRows]);
    const double weight = stretch.weight + bin[width + simd::kBinWeight];
    std::transform(sum.begin(), sum.end(), bin, sum.begin(), std::plus<>());
    const double after = std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0));
    const double most = std::max(after, (before + after + bin[width + simd::kBinReach]) / 2);
    const double first = node.between(stretch.weight, square(most));
    const double last = node.between(weight, square(most));
    // An end that gains nothing has a side of next to no weight, which bounds nothing.
    const double bound =
        first > 0 && last > 0 ? std::max(first, last) : std::numeric_limits<double>::infinity();
    stretch.cuts.end = std::min(end, node.span.size() - 1);
    visit(stretch, end < node.span.size() ? node.between(weight, square(after)) : 0, bound);
    stretch.cuts.begin = end;
    stretch.weight = weight;
    stretch.sum = sum;
    before = after;
  }
}

}  // namespace

std::optional<std::vector<std::vector<Stretch>>> promising_stretches(const Node& node,
                                                                     const Space& space,
                                                                     const Context& context) {
  // The bound knows only the points. Rotated ones, which have no axes, are as wide as they are
  // many.
  static_assert(simd::kWidestBinned < kFewestRows);
  if (node.excess || !node.indicators.empty() || node.table.least_size() > 0 ||
      node.span.size() < kFewestRows || node.points.width > simd::kWidestBinned)
    return std::nullopt;
  std::vector<Index> numbers;
  simd::Binning binning;
  for (Index v = 0; v < node.table.n_variables(); ++v) {
    if (node.table.variables()[v].categorical()) continue;
    numbers.push_back(v);
    add_axis(node, v, space.coordinate(v), binning);
  }
  const Index n_axes = binning.n_axes;
  if (n_axes < kFewestVariables) return std::nullopt;

  const Bins bins = fill_bins(node, binning, context);
  const auto bins_of = [&](Index axis) { return &bins.values[axis * kBins * bin_length(node)]; };
  double reached = 0;
  for (Index a = 0; a < n_axes; ++a)
    for_bins(node, bins_of(a), [&](const Stretch& /*bin*/, double gain, double /*bound*/) {
      reached = std::max(reached, gain);
    });
  std::vector<std::vector<Stretch>> stretches(node.table.n_variables());
  for (Index a = 0; a < n_axes; ++a)
    for_bins(node, bins_of(a), [&](const Stretch& bin, double /*gain*/, double bound) {
      if (bound < reached * (1 - 1e-6)) return;
      auto& kept = stretches[numbers[a]];
      if (kept.empty() || kept.back().cuts.end != bin.cuts.begin) kept.push_back(bin);
      kept.back().cuts.end = bin.cuts.end;
    });
  return stretches;
}

}  // namespace protosom
