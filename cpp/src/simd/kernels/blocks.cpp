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

// Calls body(row, label, w) for each row that counts.
template <class Body>
void for_rows(const Block& block, const Label* labels, const double* weights, Body body) {
  const Index width = block.width;
  const double* row = block.values;
  for (Index i = 0, count = block.count; i < count; ++i, row += width) {
    const double w = weights ? weights[i] : 1;
    if (labels[i] != kNoLabel && w != 0) body(row, Index{labels[i]}, w);
  }
}

// Calls body(lanes, x, w, at) for each vector of those rows; `at` indexes the outputs. Given
// `tallies`, it counts the rows in the same loop, where the additions wait side by side.
template <class Body>
void for_cells(const Block& block, const Label* labels, const double* weights, Body body,
               Tallies tallies = {}) {
  for_rows(block, labels, weights,
           [=, width = block.width](const double* row, Index label, double w) {
             if (tallies.counts != nullptr) {
               ++tallies.counts[label];
               tallies.weights[label] += w;
             }
             for_columns(width, [=](auto lanes, Index j) {
               body(lanes, lanes.at(row + j), w, label * width + j);
             });
           });
}

void add_sums(const Block& block, const Label* labels, const double* weights,
              const Tallies& tallies) {
  double* const sums = tallies.sums;
  double* const observed = tallies.observed;
  const auto add_whole = [=](auto lanes, auto x, double w, Index at) {
    store(sums + at, lanes.at(sums + at) + w * x);
  };
  const auto add_observed = [=](auto lanes, auto x, double w, Index at) {
    store(sums + at, lanes.at(sums + at) + unless_nan(x, w * x));
    store(observed + at, lanes.at(observed + at) + unless_nan(x, w - decltype(x){}));
  };
  if (observed == nullptr) return for_cells(block, labels, weights, add_whole, tallies);
  for_cells(block, labels, weights, add_observed, tallies);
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
  for_rows(block, labels, weights, [=](const double* row, Index label, double w) {
    const double* center = centers + label * width;
    for_columns(width, [=](auto lanes, Index j) {
      const auto x = lanes.at(row + j);
      store(deviations + j, unless_nan(x, x - lanes.at(center + j)));
    });
    for (Index a = 0; a < width; ++a) {
      double* out = scatter + (label * width + a) * width;
      const double deviation = deviations[a];
      for_columns(width, [=](auto lanes, Index j) {
        store(out + j, lanes.at(out + j) + w * (deviation * lanes.at(deviations + j)));
      });
    }
  });
}

}  // namespace

template <>
const BlockKernels& compiled_table<BlockKernels, kIsa>() {
  static constexpr BlockKernels table{read<float>, read<double>, add_sums,
                                      add_range,   add_squares,  add_scatter};
  return table;
}

}  // namespace protosom::simd
