#pragma once
#include "protosom/nearest.hpp"
#include "simd/search.hpp"
#include "support/buffer.hpp"

namespace protosom {

/// Prototypes made ready for searching. Threads share one.
class Codebook {
 public:
  /// Packs the prototypes for the filters, unless `rows` are too few to repay it.
  Codebook(MatrixView prototypes, Metric metric, const Rows& rows);
  Codebook(const Codebook&) = delete;  // `packed_` points into the members.
  Codebook& operator=(const Codebook&) = delete;

  /// As the metric compares them.
  [[nodiscard]] const Matrix& prototypes() const { return prototypes_; }
  [[nodiscard]] Metric metric() const { return metric_; }

  [[nodiscard]] bool has_fine() const { return !fine_.empty(); }
  [[nodiscard]] bool has_coarse() const { return !coarse_.empty(); }
  [[nodiscard]] const simd::PackedPrototypes& packed() const { return packed_; }

  /// A rough cost of reading and searching one row.
  [[nodiscard]] double cycles_per_row() const;

 private:
  bool choose_frame();
  void choose_sides();
  /// Where prototype k comes in the packed arrays.
  [[nodiscard]] Index slot(Index k) const;
  void pack_fine();
  void pack_coarse();
  /// Coordinate j of prototype k in the filters' frame.
  [[nodiscard]] double framed(Index k, Index j) const {
    return (prototypes_[k][j] - center_[j]) * packed_.scale;
  }

  Matrix prototypes_;
  Metric metric_;
  simd::PackedPrototypes packed_{};
  std::vector<double> center_;
  Buffer<float> fine_;
  Buffer<float> fine_bias_;
  Buffer<std::int32_t> coarse_;
  Buffer<float> half_squares_;
};

/// Where element j of item k lies when items are stored in tiles of depth x tile_items.
constexpr Index tiled_position(Index k, Index j, Index depth, Index tile_items) {
  return (k / tile_items * depth + j) * tile_items + k % tile_items;
}

/// The rows of a matrix in such tiles, padded with zeros.
[[nodiscard]] Buffer<double> in_tiles(MatrixView matrix, Index tile_items);

}  // namespace protosom
