#pragma once
#include <atomic>
#include <exception>

#include "support/parallel.hpp"

namespace protosom {

/// Threads that stand by to share steps of a few microseconds, too short for a parallel_for each.
/// The caller does any part that nobody has begun, so it never waits for a thread to get a core.
class Crew {
 public:
  /// Runs lead() on this thread, beside as many others as steps of `cycles` can keep busy.
  void stand_by(const Context& context, double cycles, const std::function<void()>& lead);

  /// Into how many parts to cut a step. It is 1 outside stand_by().
  [[nodiscard]] int parts_for(double cycles) const;

  /// Runs body(part) for each of the parts_for() a step. A part tends to stay on one thread.
  template <class Body>
  void share(int n_parts, const Body& body) {
    run(n_parts, std::cref(body));
  }

 private:
  using Step = std::function<void(int)>;
  enum class State { idle, offered, taken, dismissed };

  /// Where one thread gets its work. It has a cache line to itself.
  struct alignas(64) Post {
    std::atomic<State> state{State::idle};
    const Step* step = nullptr;
    std::exception_ptr error;
  };

  void run(int n_parts, const Step& step);
  void take_if_offered(int part);

  std::vector<Post> posts_;
};

/// One of `n_parts` nearly equal parts of a span.
inline Span share_of(Span whole, Index part, Index n_parts) {
  return {whole.begin + whole.size() * part / n_parts,
          whole.begin + whole.size() * (part + 1) / n_parts};
}

}  // namespace protosom
