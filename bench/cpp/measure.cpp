#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <random>

#include "peak.hpp"

namespace protosom::bench {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Multiply-adds a second. The best of many short runs is the one that nothing interrupted.
double best_rate(double (*spin)(Index)) {
  double best = 0;
  for (int run = 0; run < 50; ++run) {
    const auto start = Clock::now();
    const double done = spin(1'000'000);
    best = std::max(best, done / seconds_since(start));
  }
  return best;
}

double peak(Precision precision) {
  static const double floats = best_rate(simd::kernels<simd::PeakKernels>().floats);
  static const double doubles = best_rate(simd::kernels<simd::PeakKernels>().doubles);
  return precision == Precision::float32 ? floats : doubles;
}

}  // namespace

void measure(benchmark::State& state, Precision precision, const std::function<double()>& job) {
  double done = 0;
  const auto start = Clock::now();
  for ([[maybe_unused]] auto iteration : state) done += job();
  const double rate = done / seconds_since(start);
  state.counters["GFMA/s"] = rate / 1e9;
  state.counters["%peak"] = 100 * rate / peak(precision);
  state.SetLabel(precision == Precision::float32 ? "float32" : "float64");
}

Context one_thread() {
  Context context;
  context.n_threads = 1;
  return context;
}

Matrix make_table(Index count, Index width, int seed) {
  std::mt19937_64 random(0);
  std::normal_distribution<double> normal;
  Matrix centers(12, width);
  for (double& value : centers.values) value = 1.5 * normal(random);
  std::discrete_distribution<int> group({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  random.seed(seed + 1);
  Matrix table(count, width);
  for (Index i = 0; i < count; ++i) {
    const double* center = centers[group(random)];
    double noise = 0;
    for (Index j = 0; j < width; ++j) {
      noise = 0.6 * noise + 0.8 * normal(random);
      table[i][j] = center[j] + noise;
    }
  }
  return table;
}

}  // namespace protosom::bench

int main(int argc, char** argv) {
  using namespace protosom::bench;
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::AddCustomContext("kernels", protosom::instruction_set());
  benchmark::AddCustomContext("float32 peak, GFMA/s",
                              std::to_string(peak(Precision::float32) / 1e9));
  benchmark::AddCustomContext("float64 peak, GFMA/s",
                              std::to_string(peak(Precision::float64) / 1e9));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
