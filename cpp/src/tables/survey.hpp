#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "protosom/matrix.hpp"

// What a CSV parser should be told of some text beforehand. No value is read here.

namespace protosom {

/// What a cell is spelled like. A column has the bits of all its cells; a gap has none.
enum Spelling : std::uint8_t {
  kWhole = 1,     ///< 12 or -12, but no code such as 007.
  kReal = 2,      ///< Any other number as programs write it: 1.5, 1e3, +2.
  kPoint = 4,     ///< It has a point...
  kComma = 8,     ///< ...or a comma...
  kDecimal = 16,  ///< ...that cannot stand between thousands, as that of 1.234 can.
  kOther = 32,
};

struct Survey {
  std::vector<int> spellings;     ///< Of each column. None if the rows differ in length.
  std::vector<std::string> gaps;  ///< Those that were met, at least in the columns of numbers.
  bool row_per_line = true;       ///< No line is empty, and no cell holds a line end.
};

/// Looks at the first `most_rows` rows of `text`, which should have `width` cells each.
///
/// Throws std::invalid_argument unless `text` is empty or ends a line, and `width` is positive.
[[nodiscard]] Survey survey(std::string_view text, char separator, Index width, Index most_rows,
                            const std::vector<std::string>& gaps);

/// Whether a cell may start like 07 or 0x, or with more digits than a double keeps. Far quicker
/// than a survey, but it can be misled by what is inside a cell.
[[nodiscard]] bool may_hold_codes(std::string_view text, char separator);

/// Whether a space starts a line or follows a separator.
[[nodiscard]] bool pads_cells(std::string_view text, char separator);

}  // namespace protosom
