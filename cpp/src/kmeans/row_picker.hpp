#pragma once
#include <array>
#include <optional>

#include "quantize/row_reader.hpp"
#include "simd/search.hpp"

namespace protosom {

/// Reads scattered rows, block after block. It lines their cells up and scales them in one go,
/// which is several times faster than RowReader::gather(), but cannot name a bad row: they must
/// have been read before. Each thread needs its own.
class RowPicker {
 public:
  explicit RowPicker(const Rows& rows);

  /// At most kBlockRows rows. The block lives until the next pick.
  Block pick(const Index* indices, Index count);

  /// Where at most kBlockRows rows lie, to have them fetched early. It lives until the next call.
  simd::Upcoming upcoming(const Index* indices, Index count);

  /// For consecutive rows.
  [[nodiscard]] RowReader& reader() { return reader_; }

 private:
  const Rows& rows_;
  Buffer<double> cells_;
  RowReader reader_;
  std::optional<RowReader> lined_reader_;  ///< Of `cells_`. Wide rows need neither.
  std::array<const char*, kBlockRows> addresses_{};
};

}  // namespace protosom
