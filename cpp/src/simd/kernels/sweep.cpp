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

}  // namespace

template <>
const SweepKernels& compiled_table<SweepKernels, kIsa>() {
  static constexpr SweepKernels table{sweep};
  return table;
}

}  // namespace protosom::simd
