#include "tables/survey.hpp"

#include <algorithm>

#include "support/check.hpp"

namespace protosom {
namespace {

constexpr Index kMostDigits = 15;  // That a double is sure to keep.

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool ends_line(char c) { return c == '\n' || c == '\r'; }

// Walks over text that ends a line, which stops every loop but that over a quoted cell.
class Cursor {
 public:
  Cursor(std::string_view text, char separator)
      : at_(text.data()), end_(at_ + text.size()), separator_(separator) {}

  [[nodiscard]] bool done() const { return at_ == end_; }
  [[nodiscard]] bool met_line_end_in_cell() const { return line_end_in_cell_; }
  bool skip_separator() { return skip(separator_); }
  bool skip_line_end() {
    const bool returned = skip('\r');
    return (!done() && skip('\n')) || returned;
  }

  // Passes a cell, and returns its spelling and its text.
  std::pair<int, std::string_view> cell() {
    const bool quoted = skip('"');
    const char* start = at_;
    const int spelling = number(quoted ? '"' : separator_);
    const char* number_end = at_;
    if (quoted) skip_quoted();
    while (!at_cell_end()) ++at_;
    const char* stop = quoted && at_ > start && at_[-1] == '"' ? at_ - 1 : at_;
    return {stop == number_end ? spelling : kOther, std::string_view(start, stop - start)};
  }

 private:
  [[nodiscard]] bool at_cell_end() const { return *at_ == separator_ || ends_line(*at_); }

  bool skip(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }

  Index skip_digits() {
    const char* start = at_;
    while (is_digit(*at_)) ++at_;
    return at_ - start;
  }

  // Passes the closing quote, which is one that is not doubled.
  void skip_quoted() {
    for (; at_ + 1 < end_; ++at_) {
      if (skip('"') && *at_ != '"') return;
      line_end_in_cell_ |= ends_line(*at_);
    }
  }

  // Passes what looks like a number, but never `stop`.
  int number(char stop) {
    const char* start = at_;
    const auto take = [&](char c) { return c != stop && skip(c); };
    const bool negative = take('-');
    int spelling = !negative && take('+') ? kReal : 0;
    const bool zero_first = *at_ == '0';
    const Index whole = skip_digits();
    Index fraction = 0;
    if (const int mark = take('.') ? kPoint : take(',') ? kComma : 0) {
      fraction = skip_digits();
      const bool thousands = fraction == 3 && whole <= 3 && !zero_first;
      spelling = kReal | mark | (whole > 0 && fraction > 0 && !thousands ? kDecimal : 0);
    }
    if (whole + fraction == 0) return at_ == start ? 0 : kOther;
    if (take('e') || take('E')) {
      if (!take('-')) take('+');
      return skip_digits() > 0 ? spelling | kReal | (whole > 0 && fraction > 0 ? kDecimal : 0)
                               : kOther;
    }
    if (spelling != 0) return spelling;
    const bool is_code = whole > kMostDigits || (!negative && whole > 1 && zero_first);
    return is_code ? kOther : kWhole;
  }

  const char* at_;
  const char* end_;
  char separator_;
  bool line_end_in_cell_ = false;
};

bool holds(const std::vector<std::string>& words, std::string_view word) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// A test without a branch, on bytes, lets the compiler take many places at a time.
using Flag = std::uint8_t;
Flag flag(bool holds) { return static_cast<Flag>(holds); }

// Whether `test` holds at some byte, given that it reads up to `kReach` more. Line ends are
// imagined before and after the text.
template <std::size_t kReach, class Test>
bool anywhere(std::string_view text, Test test) {
  const auto within = [test](std::string_view part) {
    Flag found = 0;
    for (std::size_t i = 0; i + kReach < part.size(); ++i) found |= test(part.data() + i);
    return found != 0;
  };
  const std::size_t edge = std::min(kReach, text.size());
  const std::string after(kReach, '\n');
  return within('\n' + std::string(text.substr(0, edge)) + after) || within(text) ||
         within(std::string(text.substr(text.size() - edge)) + after);
}

}  // namespace

Survey survey(std::string_view text, char separator, Index width, Index most_rows,
              const std::vector<std::string>& gaps) {
  require(text.empty() || ends_line(text.back()), "text must end with a line end");
  require(width > 0, "width must be positive, got ", width);
  if (is_digit(separator) || ends_line(separator)) return {};
  Survey found{std::vector<int>(width), {}};
  Cursor cursor(text, separator);
  for (Index row = 0; row < most_rows && !cursor.done(); ++row) {
    if (cursor.skip_line_end()) {
      found.row_per_line = false;
      continue;
    }
    for (Index j = 0; j < width; ++j) {
      const auto [spelling, cell] = cursor.cell();
      int& column = found.spellings[j];
      if (spelling != kOther || column >= kOther || !holds(gaps, cell))
        column |= spelling;
      else if (!holds(found.gaps, cell))
        found.gaps.emplace_back(cell);
      if (!(j + 1 < width ? cursor.skip_separator() : cursor.skip_line_end())) return {};
    }
  }
  found.row_per_line &= !cursor.met_line_end_in_cell();
  return found;
}

bool may_hold_codes(std::string_view text, char separator) {
  const auto starts_code = [separator](const char* before) {
    const auto digit = [before](Index k) { return static_cast<Flag>(before[k] - '0'); };
    Flag most = 0;
    for (Index k = 1; k <= kMostDigits + 1; ++k) most = std::max(most, digit(k));
    // Line ends, tabs, spaces and quotes all sort before '#'.
    const Flag starts = flag(static_cast<Flag>(*before) < '#') | flag(*before == separator);
    const Flag goes_on = flag(digit(2) < 10) | flag(before[2] == 'x') | flag(before[2] == 'X');
    const Flag is_long = (starts | flag(*before == '-')) & flag(most < 10);
    return is_long | (starts & flag(digit(1) == 0) & goes_on);
  };
  return anywhere<kMostDigits + 1>(text, starts_code);
}

bool pads_cells(std::string_view text, char separator) {
  return anywhere<1>(text, [separator](const char* before) {
    const Flag starts = flag(*before == separator) | flag(*before == '\n') | flag(*before == '\r');
    return starts & flag(before[1] == ' ');
  });
}

}  // namespace protosom
