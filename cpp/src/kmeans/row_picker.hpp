#pragma once
#include <array>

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

 private:
  const Rows& rows_;
  Buffer<double> cells_;
  RowReader reader_;  ///< Of `cells_`.
  std::array<const char*, kBlockRows> addresses_{};
};

}  // namespace protosom
