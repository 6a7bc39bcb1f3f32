#include "simd/products.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;
constexpr int kTileRows = 4;
constexpr int kTileVectors = kIsa == Isa::avx512 ? 4 : kIsa == Isa::avx2 ? 3 : 2;

struct Operands {
  Index depth;
  Strided a;
  const double* b;
  Index b_stride;
  double* c;
  Index c_stride;
};

// What sum and product mean.
struct PlusTimes {
  static constexpr double kZero = 0;

  template <class V>
  static V add(V a, V b) {
    return a + b;
  }
  template <class V>
  static V add_term(V a, V b, V sum) {
    if constexpr (sizeof(V) == sizeof(Doubles)) return multiply_add(a, b, sum);
    return sum + a * b;
  }
};

struct MinPlus {
  static constexpr double kZero = __builtin_inf();

  template <class V>
  static V add(V a, V b) {
    return min(a, b);
  }
  template <class V>
  static V add_term(V a, V b, V sum) {
    return min(a + b, sum);
  }
};

// The tile of c at (i, j), summed in registers.
template <class Algebra, int n_rows, int n_vectors, int lanes>
void add_tile(const Operands& in, Index i, Index j) {
  using Cells = Vector<double, lanes>;
  Cells sums[n_rows][n_vectors];
  const double* a = in.a.data + i * in.a.row_stride;
  const double* b = in.b + j;
#pragma GCC unroll 4
  for (int r = 0; r < n_rows; ++r) {
    for (int v = 0; v < n_vectors; ++v) {
      sums[r][v] = Algebra::kZero - Cells{};
      // In time for the end of the sums.
      __builtin_prefetch(in.c + (i + r) * in.c_stride + j + v * lanes, 1);
    }
  }
  for (Index d = 0; d < in.depth; ++d, a += in.a.col_stride, b += in.b_stride) {
    Cells line[n_vectors];
    for (int v = 0; v < n_vectors; ++v) line[v] = load_lanes<double, lanes>(b + v * lanes);
#pragma GCC unroll 4
    for (int r = 0; r < n_rows; ++r) {
      const Cells factor = a[r * in.a.row_stride] - Cells{};
      for (int v = 0; v < n_vectors; ++v)
        sums[r][v] = Algebra::add_term(factor, line[v], sums[r][v]);
    }
  }
#pragma GCC unroll 4
  for (int r = 0; r < n_rows; ++r) {
    double* c = in.c + (i + r) * in.c_stride + j;
    for (int v = 0; v < n_vectors; ++v)
      store(c + v * lanes, Algebra::add(load_lanes<double, lanes>(c + v * lanes), sums[r][v]));
  }
}

// Covers the columns from `j` with the widest tiles that fit, then narrower ones.
template <class Algebra, int n_vectors, int lanes>
void add_columns(const Operands& in, Index rows, Index cols, Index j) {
  for (; j + n_vectors * lanes <= cols; j += n_vectors * lanes) {
    Index i = 0;
    for (; i + kTileRows <= rows; i += kTileRows)
      add_tile<Algebra, kTileRows, n_vectors, lanes>(in, i, j);
    for (; i < rows; ++i) add_tile<Algebra, 1, n_vectors, lanes>(in, i, j);
  }
  if constexpr (n_vectors > 1) {
    add_columns<Algebra, n_vectors - 1, lanes>(in, rows, cols, j);
  } else if constexpr (lanes > 1) {
    add_columns<Algebra, 1, lanes / 2>(in, rows, cols, j);
  }
}

template <class Algebra>
void add_product(Index rows, Index cols, Index depth, Strided a, const double* b, Index b_stride,
                 double* c, Index c_stride) {
  add_columns<Algebra, kTileVectors, kStep>({depth, a, b, b_stride, c, c_stride}, rows, cols, 0);
}

void add_gram(Index size, Index depth, const double* a, Index a_stride, double* c, Index c_stride) {
  constexpr Index strip = kTileVectors * kStep;
  // The odd columns go first, where a narrow strip is also short.
  for (Index begin = 0, end = size % strip / kStep * kStep; begin < size;
       begin = end, end += strip) {
    end = min(end, size);
    // On the diagonal, each band of rows starts a vector further right.
    for (Index row = 0, col = begin; col < end; row = col += kStep)
      add_product<PlusTimes>(min(end, col + kStep) - row, end - col, depth, {a + row, 1, a_stride},
                             a + col, a_stride, c + row * c_stride + col, c_stride);
  }
}

double dot(const double* a, const double* b, Index size) {
  Doubles sums[4] = {};
  Index i = 0;
  for (; i + 4 * kStep <= size; i += 4 * kStep)
    for (int v = 0; v < 4; ++v)
      sums[v] = multiply_add(load(a + i + v * kStep), load(b + i + v * kStep), sums[v]);
  for (; i + kStep <= size; i += kStep) sums[0] = multiply_add(load(a + i), load(b + i), sums[0]);
  double sum = sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

template <class V>
V deviation(V value, V mean) {
  return value == value ? value - mean : V{};  // NOLINT(misc-redundant-expression)
}

template <int n_rows>
void add_covariance_tile(const double* rows, Index width, const double* mean, const double* weights,
                         const double* vectors, double* sums) {
  const Index whole = width / kStep * kStep;
  Doubles dots[n_rows][2] = {};
  for (Index j = 0; j < whole; j += kStep) {
#pragma GCC unroll 4
    for (int r = 0; r < n_rows; ++r) {
      const Doubles d = deviation(load(rows + r * width + j), load(mean + j));
      for (int v = 0; v < 2; ++v)
        dots[r][v] = multiply_add(d, load(vectors + v * width + j), dots[r][v]);
    }
  }
  double scores[n_rows][2];
#pragma GCC unroll 4
  for (int r = 0; r < n_rows; ++r) {
    for (int v = 0; v < 2; ++v) {
      double score = sum_lanes(dots[r][v]);
      for (Index j = whole; j < width; ++j)
        score += deviation(rows[r * width + j], mean[j]) * vectors[v * width + j];
      scores[r][v] = weights[r] * score;
      for (Index j = whole; j < width; ++j)
        sums[v * width + j] += scores[r][v] * deviation(rows[r * width + j], mean[j]);
    }
  }
  for (Index j = 0; j < whole; j += kStep) {
    Doubles totals[2] = {load(sums + j), load(sums + width + j)};
#pragma GCC unroll 4
    for (int r = 0; r < n_rows; ++r) {
      const Doubles d = deviation(load(rows + r * width + j), load(mean + j));
      for (int v = 0; v < 2; ++v) totals[v] = multiply_add(d, splat(scores[r][v]), totals[v]);
    }
    for (int v = 0; v < 2; ++v) store(sums + v * width + j, totals[v]);
  }
}

void add_covariance_times(const double* rows, Index n_rows, Index width, const double* mean,
                          const double* weights, const double* vectors, double* sums) {
  Index i = 0;
  for (; i + kTileRows <= n_rows; i += kTileRows)
    add_covariance_tile<kTileRows>(rows + i * width, width, mean, weights + i, vectors, sums);
  for (; i < n_rows; ++i)
    add_covariance_tile<1>(rows + i * width, width, mean, weights + i, vectors, sums);
}

}  // namespace

template <>
const ProductKernels& compiled_table<ProductKernels, kIsa>() {
  static constexpr ProductKernels table{add_product<PlusTimes>, add_product<MinPlus>, dot, add_gram,
                                        add_covariance_times};
  return table;
}

}  // namespace protosom::simd
