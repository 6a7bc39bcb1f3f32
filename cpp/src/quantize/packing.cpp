#include "quantize/packing.hpp"

#include <cmath>

#include "support/arithmetic.hpp"

namespace protosom {

Buffer<double> in_tiles(MatrixView matrix, Index tile_items) {
  Buffer<double> tiles(round_up(matrix.rows, tile_items) * matrix.cols);
  for (Index k = 0; k < matrix.rows; ++k) {
    double* out = &tiles[tiled_position(k, 0, matrix.cols, tile_items)];
    for (Index j = 0; j < matrix.cols; ++j) out[j * tile_items] = matrix[k][j];
  }
  return tiles;
}

void put_in_frame(const double* point, const simd::PackedPrototypes& table, double* out) {
  const double scale = table.scale;
  for (Index j = 0; j < table.width; ++j) out[j] = (point[j] - table.center[j]) * scale;
}

float put_coarse(const double* point, const simd::PackedPrototypes& table, Index k,
                 Index tile_items, std::int32_t* tiles) {
  constexpr double magic = 0x1.8p52;  // Adding and subtracting it rounds to the nearest integer.
  const double gain = -simd::kCoarseLength / static_cast<double>(table.radius);
  const auto half = [gain](double exact, double& error) -> std::uint32_t {
    const double rounded = exact * gain + magic - magic;
    error += square(rounded - exact * gain);
    return static_cast<std::uint16_t>(static_cast<std::int32_t>(rounded));
  };
  const Index width = table.width;
  std::int32_t* out = tiles + tiled_position(k, 0, divide_up(width, 2), tile_items);
  double even = 0;
  double odd = 0;
  for (Index j = 0; j < width; j += 2, out += tile_items)
    *out = static_cast<std::int32_t>(half(point[j], even) |
                                     half(j + 1 < width ? point[j + 1] : 0, odd) << 16);
  return static_cast<float>(std::sqrt(even + odd));
}

}  // namespace protosom
