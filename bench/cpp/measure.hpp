#pragma once
#include <benchmark/benchmark.h>

#include <functional>

#include "protosom/context.hpp"

namespace protosom::bench {

/// Which peak a job is compared with: that of the precision of its inner loop.
enum class Precision { float32, float64 };

/// Times `job`, which returns the multiply-adds that the textbook method needs for the same result.
/// Reports their rate, and that rate in percent of the peak of one thread.
void measure(benchmark::State& state, Precision precision, const std::function<double()>& job);

[[nodiscard]] Context one_thread();

/// Rows from 12 overlapping Gaussian groups of unequal size, with correlated columns.
[[nodiscard]] Matrix make_table(Index count, Index width, int seed = 0);

}  // namespace protosom::bench
