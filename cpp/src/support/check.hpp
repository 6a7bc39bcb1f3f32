#pragma once
#include <sstream>
#include <stdexcept>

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

}  // namespace protosom
