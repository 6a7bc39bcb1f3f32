#include "simd/blocks.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;

// One flat loop, whatever the width: the column of the first lane just goes round.
template <bool scaled, class Cell>
bool read_cells(const Cell* cells, Index size, const Scaling& scaling, double limit, double* out) {
  const auto [shift, scale, width] = scaling;
  const Index advance = kStep % width;
  // As integers, magnitudes keep their order, and NaN comes after infinity.
  Longs largest{};
  Index i = 0;
  Index col = 0;
  for (; i + kStep <= size; i += kStep) {
    Doubles x = load_doubles(cells + i);
    if constexpr (scaled) {
      x = (x - load(shift + col)) * load(scale + col);
      col += advance;
      if (col >= width) col -= width;
    }
    largest = max(largest, reinterpret_cast<Longs>(abs(x)));
    store(out + i, x);
  }
  bool all_usable = max_lane(largest) <= reinterpret_cast<Longs>(splat(limit))[0];
  for (; i < size; ++i, ++col) {
    out[i] = scaled ? (cells[i] - shift[col]) * scale[col] : cells[i];
    all_usable &= __builtin_fabs(out[i]) <= limit;
  }
  return all_usable;
}

template <class Cell>
bool read(const Cell* cells, Index size, const Scaling& scaling, double limit, double* out) {
  return (scaling.shift ? read_cells<true, Cell> : read_cells<false, Cell>)(cells, size, scaling,
                                                                            limit, out);
}

template <int lanes>
struct Lanes {
  static Vector<double, lanes> at(const double* from) { return load_lanes<double, lanes>(from); }
};

// Covers the columns from `j` with the widest vectors that fit, then narrower ones.
template <int lanes = kStep, class Body>
void for_columns(Index width, Body body, Index j = 0) {
  if constexpr (lanes == kStep) {
    for (; j + lanes <= width; j += lanes) body(Lanes<lanes>(), j);
    if (j == width) return;
  } else if (j + lanes <= width) {
    body(Lanes<lanes>(), j);
    j += lanes;
  }
  if constexpr (lanes > 1) for_columns<lanes / 2>(width, body, j);
}

// Calls body(lanes, x, w, at) for each vector of each row that counts; `at` indexes the outputs.
template <class Body>
void for_cells(const Block& block, const Label* labels, const double* weights, Body body) {
  const Index width = block.width;
  const double* row = block.values;
  for (Index i = 0, count = block.count; i < count; ++i, row += width) {
    const double w = weights[i];
    if (w == 0) continue;
    const Index start = labels[i] * width;
    for_columns(width, [=](auto lanes, Index j) { body(lanes, lanes.at(row + j), w, start + j); });
  }
}

void add_sums(const Block& block, const Label* labels, const double* weights, double* sums,
              double* observed) {
  if (observed == nullptr) {
    for_cells(block, labels, weights, [=](auto lanes, auto x, double w, Index at) {
      store(sums + at, lanes.at(sums + at) + w * x);
    });
    return;
  }
  for_cells(block, labels, weights, [=](auto lanes, auto x, double w, Index at) {
    store(sums + at, lanes.at(sums + at) + unless_nan(x, w * x));
    store(observed + at, lanes.at(observed + at) + unless_nan(x, w - decltype(x){}));
  });
}

void add_range(const Block& block, const Label* labels, const double* weights, double* lows,
               double* highs) {
  for_cells(block, labels, weights, [=](auto lanes, auto x, double /*w*/, Index at) {
    store(lows + at, min(lanes.at(lows + at), x));
    store(highs + at, max(lanes.at(highs + at), x));
  });
}

void add_squares(const Block& block, const Label* labels, const double* weights,
                 const double* centers, double* squares) {
  for_cells(block, labels, weights, [=](auto lanes, auto x, double w, Index at) {
    const auto deviation = unless_nan(x, x - lanes.at(centers + at));
    store(squares + at, lanes.at(squares + at) + w * (deviation * deviation));
  });
}

void add_scatter(const Block& block, const Label* labels, const double* weights,
                 const double* centers, double* deviations, double* scatter) {
  const Index width = block.width;
  for (Index i = 0; i < block.count; ++i) {
    const double w = weights[i];
    if (w == 0) continue;
    const double* row = block.values + i * width;
    const double* center = centers + labels[i] * width;
    for_columns(width, [=](auto lanes, Index j) {
      const auto x = lanes.at(row + j);
      store(deviations + j, unless_nan(x, x - lanes.at(center + j)));
    });
    for (Index a = 0; a < width; ++a) {
      double* out = scatter + (labels[i] * width + a) * width;
      const double deviation = deviations[a];
      for_columns(width, [=](auto lanes, Index j) {
        store(out + j, lanes.at(out + j) + w * (deviation * lanes.at(deviations + j)));
      });
    }
  }
}

}  // namespace

template <>
const BlockKernels& compiled_table<BlockKernels, kIsa>() {
  static constexpr BlockKernels table{read<float>, read<double>, add_sums,
                                      add_range,   add_squares,  add_scatter};
  return table;
}

}  // namespace protosom::simd
