#include "kmeans/row_picker.hpp"

#include <cstring>

namespace protosom {
namespace {

constexpr Index kNarrowestCopied = 8;      // Below it, a call to memcpy costs more than a loop.
constexpr Index kNarrowestGathered = 256;  // From here, a reader's cost per row does not show.

Rows lined_up(Rows rows, const void* cells) {
  rows.data = cells;
  rows.count = kBlockRows;
  rows.row_stride = rows.width;
  rows.col_stride = 1;
  return rows;
}

template <class Cell>
void line_up(const Rows& rows, const Index* indices, Index count, void* out) {
  const Cell* cells = static_cast<const Cell*>(rows.data);
  Cell* lined = static_cast<Cell*>(out);
  const Index width = rows.width;
  const Index stride = rows.row_stride;
  if (rows.col_stride == 1 && width >= kNarrowestCopied) {
    for (Index i = 0; i < count; ++i)
      std::memcpy(lined + i * width, cells + indices[i] * stride, width * sizeof(Cell));
    return;
  }
  for (Index j = 0; j < width; ++j, cells += rows.col_stride)
    for (Index i = 0; i < count; ++i)
      std::memcpy(lined + i * width + j, cells + indices[i] * stride, sizeof(Cell));
}

}  // namespace

RowPicker::RowPicker(const Rows& rows) : rows_(rows), reader_(rows) {
  if (rows.col_stride == 1 && rows.width >= kNarrowestGathered) return;
  cells_.resize(kBlockRows * rows.width);
  lined_reader_.emplace(lined_up(rows, cells_.data()));
}

Block RowPicker::pick(const Index* indices, Index count) {
  if (!lined_reader_) return reader_.gather(indices, count);
  (rows_.is_float ? line_up<float> : line_up<double>)(rows_, indices, count, cells_.data());
  Block block = lined_reader_->read({0, count});
  block.upcoming_bytes = 0;
  return block;
}

simd::Upcoming RowPicker::upcoming(const Index* indices, Index count) {
  // Narrow rows and columns stored apart are read as streams, which the processor sees coming.
  if (rows_.col_stride != 1 || rows_.width < kNarrowestCopied) return {};
  const Index cell_bytes = rows_.is_float ? sizeof(float) : sizeof(double);
  for (Index i = 0; i < count; ++i)
    addresses_[i] =
        static_cast<const char*>(rows_.data) + indices[i] * rows_.row_stride * cell_bytes;
  return {addresses_.data(), count, rows_.width * cell_bytes};
}

}  // namespace protosom
