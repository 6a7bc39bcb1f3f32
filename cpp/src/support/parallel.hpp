#pragma once
#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "protosom/context.hpp"
#include "support/arithmetic.hpp"

namespace protosom {

/// Threads worth waking for `n_tasks` tasks that take about `cycles` processor cycles in all.
[[nodiscard]] int team_size(const Context& context, Index n_tasks, double cycles);

/// Runs body(task, thread) for each task, starting them in increasing order. Polls the context
/// between tasks. The first exception stops further tasks and is rethrown to the caller.
void parallel_for(const Context& context, Index n_tasks, int n_threads,
                  const std::function<void(Index task, int thread)>& body);

/// The half-open range [begin, end).
struct Span {
  Index begin = 0;
  Index end = 0;

  [[nodiscard]] Index size() const { return end - begin; }
};

/// A cut of n items into tasks. It depends on the job's shape alone, never on the threads, so sums
/// that are folded chunk by chunk have the same bits everywhere.
class Chunks {
 public:
  /// A chunk has at least `fewest` items, unless that would keep a thread too long from polling.
  Chunks(Index n_items, double cycles_per_item, Index fewest = 1);

  [[nodiscard]] Index count() const { return divide_up(n_items_, size_); }
  [[nodiscard]] Span operator[](Index chunk) const {
    return {chunk * size_, std::min(n_items_, (chunk + 1) * size_)};
  }
  [[nodiscard]] int team(const Context& context) const {
    return team_size(context, count(), cycles_);
  }

 private:
  Index n_items_;
  Index size_;
  double cycles_;
};

/// Runs body(span) for each chunk.
template <class Body>
void for_chunks(const Context& context, const Chunks& chunks, Body body) {
  parallel_for(context, chunks.count(), chunks.team(context),
               [&](Index chunk, int /*thread*/) { body(chunks[chunk]); });
}

/// Runs body(span, scratch) for each chunk, with one make_scratch() per thread.
template <class MakeScratch, class Body>
void for_chunks(const Context& context, const Chunks& chunks, MakeScratch make_scratch, Body body) {
  const int n_threads = chunks.team(context);
  std::vector<std::optional<decltype(make_scratch())>> scratches(n_threads);
  parallel_for(context, chunks.count(), n_threads, [&](Index chunk, int thread) {
    auto& scratch = scratches[thread];
    if (!scratch) scratch.emplace(make_scratch());
    body(chunks[chunk], *scratch);
  });
}

/// Adds up what body(span, scratch, part) puts into a cleared `part`, in the order of the chunks.
/// `Sum` has += and clear(). Only two parts per thread are alive at once.
template <class Sum, class MakeScratch, class Body>
Sum fold_chunks(const Context& context, const Chunks& chunks, Sum total, MakeScratch make_scratch,
                Body body) {
  const int n_threads = chunks.team(context);
  const Index window = std::min<Index>(chunks.count(), n_threads == 1 ? 1 : 2 * n_threads);
  std::vector<Sum> parts(window, total);
  std::vector<Index> finished(window, -1);  // The chunk whose sum each part holds.
  std::vector<std::optional<decltype(make_scratch())>> scratches(n_threads);
  Index n_folded = 0;
  bool failed = false;
  std::mutex mutex;
  std::condition_variable part_freed;

  parallel_for(context, chunks.count(), n_threads, [&](Index chunk, int thread) {
    std::unique_lock lock(mutex);
    part_freed.wait(lock, [&] { return failed || chunk < n_folded + window; });
    if (failed) return;
    lock.unlock();
    try {
      auto& scratch = scratches[thread];
      if (!scratch) scratch.emplace(make_scratch());
      Sum& part = parts[chunk % window];
      part.clear();
      body(chunks[chunk], *scratch, part);
      lock.lock();
      finished[chunk % window] = chunk;
      for (; finished[n_folded % window] == n_folded; ++n_folded) total += parts[n_folded % window];
    } catch (...) {
      if (!lock) lock.lock();
      failed = true;  // Or the others would wait for this chunk for ever.
      part_freed.notify_all();
      throw;
    }
    part_freed.notify_all();
  });
  return total;
}

/// The simplest `Sum`: numbers that add one by one.
struct Sums {
  std::vector<double> values;

  explicit Sums(Index size) : values(size) {}
  Sums& operator+=(const Sums& other) {
    std::transform(values.begin(), values.end(), other.values.begin(), values.begin(),
                   std::plus<>());
    return *this;
  }
  void clear() { std::fill(values.begin(), values.end(), 0); }
};

}  // namespace protosom
