#pragma once
#include <sstream>
#include <stdexcept>

#include "protosom/matrix.hpp"

namespace protosom {

/// Throws std::invalid_argument with the parts printed one after another.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) refuse(parts...);
}

inline void require_label(const Label* labels, Index row, Index n_classes) {
  if (labels[row] < kNoLabel || labels[row] >= n_classes)
    refuse("row ", row, " has label ", labels[row], ", outside -1 to ", n_classes - 1);
}

}  // namespace protosom
