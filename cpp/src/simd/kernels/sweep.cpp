#include "simd/sweep.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;
constexpr Index kLookAhead = 24;  // Rows come in random order, so each is a cache miss.

[[gnu::always_inline]] inline void prefetch(const Points& points, Index row, Index first,
                                            Index n_columns) {
  for (Index j = 0; j < n_columns; j += kMostDoubleLanes)
    __builtin_prefetch(points.values + row * points.width + first + j);
  if (points.weights) __builtin_prefetch(points.weights + row);
}

// The columns from `first`, `n_vectors` of them, with their sums in registers.
template <int n_vectors>
void sweep_columns(const Points& points, const Ranked* rows, Index count, Index first,
                   const double* center, double* sum, double* norms) {
  const auto [values, weights, width] = points;
  Doubles sums[n_vectors];
  for (int v = 0; v < n_vectors; ++v) sums[v] = load(sum + first + v * kStep);
  for (Index t = 0; t < count; ++t) {
    prefetch(points, rows[min(t + kLookAhead, count - 1)].row, first, n_vectors * kStep);

    const double* point = values + rows[t].row * width + first;
    const Doubles weight = splat(weights ? weights[rows[t].row] : 1.0);
    Doubles squares{};
    for (int v = 0; v < n_vectors; ++v) {
      const Doubles deviation = load(point + v * kStep) - load(center + first + v * kStep);
      sums[v] = multiply_add(weight, deviation, sums[v]);
      squares = multiply_add(sums[v], sums[v], squares);
    }
    if (norms) norms[t] = (first == 0 ? 0 : norms[t]) + sum_lanes(squares);
  }
  for (int v = 0; v < n_vectors; ++v) store(sum + first + v * kStep, sums[v]);
}

template <int n_vectors>
void sweep_from(const Points& points, const Ranked* rows, Index count, Index first,
                const double* center, double* sum, double* norms) {
  for (; first + n_vectors * kStep <= points.width; first += n_vectors * kStep)
    sweep_columns<n_vectors>(points, rows, count, first, center, sum, norms);
  if constexpr (n_vectors * kStep > kMostDoubleLanes)
    sweep_from<n_vectors / 2>(points, rows, count, first, center, sum, norms);
}

void sweep(const Points& points, const Ranked* rows, Index count, const double* center, double* sum,
           double* norms) {
  sweep_from<8>(points, rows, count, 0, center, sum, norms);
}

// Writes what a row adds to a bin, and its bin along each coordinate.
void stage_row(const Points& points, Index row, const double* center, const Binning& binning,
               double* entry, std::int32_t* places) {
  const auto [values, weights, width] = points;
  const double weight = weights ? weights[row] : 1;
  Doubles squares{};
  for (Index j = 0; j < width; j += kStep) {
    const Doubles point = load(values + row * width + j);
    const Doubles deviation = point - load(center + j);
    squares = multiply_add(deviation, deviation, squares);
    store(entry + j, weight * deviation);
    const Doubles place = (point - load(binning.lows + j)) * load(binning.bins_per_unit + j);
    store(places + j, __builtin_convertvector(min(max(Doubles{}, place), splat(kBins - 1.0)),
                                              Vector<std::int32_t, kStep>));
  }
  for (Index j = 0; j < kMostDoubleLanes; j += kStep) store(entry + width + j, Doubles{});
  entry[width + kBinRows] = 1;
  entry[width + kBinWeight] = weight;
  entry[width + kBinReach] = weight * __builtin_sqrt(sum_lanes(squares));
}

// Rows are staged in batches: an entry that was written just before would stall its reading.
template <Index width>
void add_to_bins(const Points& points, const Ranked* rows, Index count, const double* center,
                 const Binning& binning, double* bins) {
  if constexpr (width < kWidestBinned)
    if (points.width > width)
      return add_to_bins<width + kMostDoubleLanes>(points, rows, count, center, binning, bins);
  constexpr Index length = width + kMostDoubleLanes;
  alignas(64) double entries[kLookAhead][length];
  std::int32_t places[kLookAhead][width];
  for (Index first = 0; first < count; first += kLookAhead) {
    const Index n_staged = min(kLookAhead, count - first);
    for (Index i = 0; i < n_staged; ++i) {
      prefetch(points, rows[min(first + i + kLookAhead, count - 1)].row, 0, width);
      stage_row(points, rows[first + i].row, center, binning, entries[i], places[i]);
    }
    for (Index a = 0; a < binning.n_axes; ++a) {
      const Index axis = binning.axes[a];
      for (Index i = 0; i < n_staged; ++i) {
        double* bin = bins + (a * kBins + places[i][axis]) * length;
        for (Index j = 0; j < length; j += kStep)
          store(bin + j, load(bin + j) + load(entries[i] + j));
      }
    }
  }
}

}  // namespace

template <>
const SweepKernels& compiled_table<SweepKernels, kIsa>() {
  static constexpr SweepKernels table{sweep, add_to_bins<kMostDoubleLanes>};
  return table;
}

}  // namespace protosom::simd
