#include "simd/subspace.hpp"

#include "simd/kernels/product.hpp"
#include "simd/kernels/scoring.hpp"

namespace protosom::simd {
namespace {

constexpr int kHalf = kLanes<double>;
constexpr Index kRowsAtOnce = 16;  // Their strips and scores stay in the first cache.

// Centres and scales `size` cells. Returns the sum of their squares.
double frame(const double* cells, const double* center, double scale, Index size, float* out) {
  Doubles squares[2] = {};
  Index j = 0;
  for (; j + kStep <= size; j += kStep) {
    Doubles x[2];
    for (int h = 0; h < 2; ++h) {
      x[h] = (load(cells + j + h * kHalf) - load(center + j + h * kHalf)) * scale;
      squares[h] = add_difference<false>(x[h], squares[h]);
    }
    store(out + j, to_floats(x[0], x[1]));
  }
  double sum = sum_lanes(squares[0] + squares[1]);
  for (; j < size; ++j) {
    const double x = (cells[j] - center[j]) * scale;
    out[j] = static_cast<float>(x);
    sum += x * x;
  }
  return sum;
}

void project(const Block& block, const PackedPrototypes& table, const PackedSubspace& space,
             const SubspaceScratch& scratch) {
  for (Index i = 0; i < block.count; ++i) scratch.squared_lengths[i] = 0;
  for (Index at = 0; at < block.count * space.n_axes; ++at) scratch.coordinates[at] = 0;
  constexpr Index n_rows = kProductRows;
  Prefetcher prefetcher(block, {}, (block.width / kFramedColumns + 1) * kBlockRows / n_rows);
  for (Index j = 0; j < block.width; j += kFramedColumns) {
    const Index size = min(kFramedColumns, block.width - j);
    for (Index first = 0; first < block.count; first += n_rows) {
      const Index count = min(n_rows, block.count - first);
      for (Index i = first; i < first + count; ++i)
        scratch.squared_lengths[i] +=
            frame(block.values + i * block.width + j, table.center + j, table.scale, size,
                  scratch.rows + (i - first) * kFramedColumns);
      prefetcher.step();
      add_product<PlusTimes, float>(count, space.n_axes, size, {scratch.rows, kFramedColumns, 1},
                                    space.axes + j * space.axes_stride, space.axes_stride,
                                    scratch.coordinates + first * space.n_axes, space.n_axes);
    }
  }
}

// Turns row i's scores into lower bounds, and lists those that the least upper bound leaves open.
void shortlist(const PackedPrototypes& table, const PackedSubspace& space,
               const SubspaceScratch& scratch, Index i) {
  // The coordinates are off by at most this share of |x|, with room for the other roundings.
  const float doubt = __builtin_sqrtf(space.n_axes) * kRoundoff *
                      (kFramedColumns + table.width / kFramedColumns + 32);
  Floats along{};
  for (Index a = 0; a < space.n_axes; a += kStep)
    along = add_difference<false>(load(scratch.coordinates + i * space.n_axes + a), along);
  const auto squared_length = static_cast<float>(scratch.squared_lengths[i]);
  const float rest =
      __builtin_sqrtf(max(0.0F, squared_length * (1 + 3 * doubt) - sum_lanes(along)));
  const float error =
      (doubt * __builtin_sqrtf(squared_length) + 4 * kRoundoff * table.radius) * table.radius;

  float* const lows = scratch.lows + i * space.count;
  Floats least = splat(__builtin_inff());
  for (Index k = 0; k < space.count; k += kStep) {
    const Floats slack = multiply_add(load(space.rests + k), splat(rest), splat(error));
    least = min(least, load(lows + k) + slack);
    store(lows + k, load(lows + k) - slack);
  }
  const Floats limit = splat(min_lane(least));
  Label* const candidates = scratch.candidates + i * space.count;
  Index n_candidates = 0;
  for (Index first = 0; first < space.count; first += 64) {
    std::uint64_t bits = 0;
    for (Index k = first; k < min(space.count, first + 64); k += kStep)
      bits |= at_most_bits(load(lows + k), limit) << (k - first);
    for (; bits != 0; bits &= bits - 1)
      candidates[n_candidates++] = static_cast<Label>(first + __builtin_ctzll(bits));
  }
  scratch.n_candidates[i] = n_candidates;
}

bool filter(const Block& block, const PackedPrototypes& table, const PackedSubspace& space,
            const SubspaceScratch& scratch) {
  project(block, table, space, scratch);
  const double farthest = kFarthestRow * table.radius;
  for (Index i = 0; i < block.count; ++i)
    if (scratch.squared_lengths[i] > farthest * farthest) return false;

  for (Index first = 0; first < block.count; first += kRowsAtOnce) {
    const Index count = min(kRowsAtOnce, block.count - first);
    float* const scores = scratch.lows + first * space.count;
    for (Index i = 0; i < count; ++i)
      for (Index k = 0; k < space.count; k += kStep)
        store(scores + i * space.count + k, load(space.half_squares + k));
    add_product<PlusTimes, float>(count, space.count, space.n_axes,
                                  {scratch.coordinates + first * space.n_axes, space.n_axes, 1},
                                  space.coordinates, space.count, scores, space.count);
    for (Index i = first; i < first + count; ++i) shortlist(table, space, scratch, i);
  }
  return true;
}

}  // namespace

template <>
const SubspaceKernels& compiled_table<SubspaceKernels, kIsa>() {
  static constexpr SubspaceKernels table{filter};
  return table;
}

}  // namespace protosom::simd
