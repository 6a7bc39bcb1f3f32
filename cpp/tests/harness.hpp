#pragma once
#include <functional>

// A test framework of three macros, so that the tests build wherever the core does.

namespace protosom::test {

bool add_test(const char* name, void (*body)()) noexcept;
void check(bool holds, const char* what, const char* file, int line);
void check_refused(const std::function<void()>& call, const char* words, const char* file,
                   int line);

}  // namespace protosom::test

#define TEST(name)                                      \
  void name();                                          \
  const bool name##_is_added = add_test(#name, (name)); \
  void name()

/// Ends the test unless the condition holds.
#define CHECK(...) check((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/// The expression must throw std::invalid_argument, with these words in its message.
#define CHECK_REFUSED(words, ...) \
  check_refused([&] { static_cast<void>(__VA_ARGS__); }, words, __FILE__, __LINE__)
