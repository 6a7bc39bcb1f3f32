// protosom_tests [WORD] runs the tests, or those with WORD in their name.

#include "harness.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>

#include "protosom/context.hpp"

namespace protosom::test {
namespace {

constexpr int kSkipped = 77;

std::map<std::string, void (*)()>& tests() {
  static std::map<std::string, void (*)()> all;
  return all;
}

bool passes(const std::string& name, void (*body)()) {
  try {
    body();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "FAILED %s\n  %s\n", name.c_str(), error.what());
    return false;
  }
}

int run(const std::string& word) {
  try {
    std::printf("kernels: %s, threads: %d\n", instruction_set().c_str(), default_threads());
  } catch (const std::invalid_argument& error) {
    std::puts(error.what());
    return kSkipped;
  }
  int n_run = 0;
  int n_passed = 0;
  for (const auto& [name, body] : tests()) {
    if (name.find(word) == std::string::npos) continue;
    ++n_run;
    n_passed += passes(name, body);
  }
  std::printf("%d of %d tests passed\n", n_passed, n_run);
  return n_run > 0 && n_passed == n_run ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

bool add_test(const char* name, void (*body)()) noexcept {
  if (!tests().emplace(name, body).second) std::abort();  // Two tests of one name.
  return true;
}

void check(bool holds, const char* what, const char* file, int line) {
  if (!holds) throw std::runtime_error(file + (":" + std::to_string(line)) + ": " + what);
}

void check_refused(const std::function<void()>& call, const char* words, const char* file,
                   int line) {
  try {
    call();
  } catch (const std::invalid_argument& error) {
    const std::string message = error.what();
    check(message.find(words) != std::string::npos, ("refused with: " + message).c_str(), file,
          line);
    return;
  }
  check(false, "not refused", file, line);
}

}  // namespace protosom::test

int main(int argc, char** argv) { return protosom::test::run(argc > 1 ? argv[1] : ""); }
