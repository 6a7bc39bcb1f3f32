#include "simd/online.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<double>;
constexpr int kVectors = kOnlineTileUnits / kStep;

// Sums, feature by feature, what a vector of prototypes' scores are made of.
template <Metric metric>
struct Score {
  Doubles sum{};
  Doubles dot{};
  Doubles unseen{};

  void add(double x, Doubles m) {
    if constexpr (metric == Metric::manhattan) {
      sum += abs(x - m);
    } else if constexpr (metric == Metric::euclidean) {
      sum = multiply_add(x - m, x - m, sum);
    } else {
      sum = multiply_add(m, m, sum);
      dot = multiply_add(splat(x), m, dot);
    }
  }
  void skip(Doubles m) {
    if constexpr (metric == Metric::cosine) unseen = multiply_add(m, m, unseen);
  }
  // For the cosine: |x - m / |m||^2 over the observed features, less |x|^2.
  [[nodiscard]] Doubles value() const {
    if constexpr (metric != Metric::cosine) return sum;
    Doubles inverse = sum + unseen;
    for (int l = 0; l < kStep; ++l) inverse[l] = __builtin_sqrt(inverse[l]);
    inverse = inverse > 0 ? 1 / inverse : Doubles{};
    return (sum * inverse - 2 * dot) * inverse;
  }
};

template <Metric metric, bool gaps>
void sweep(const OnlineMap& map, const double* row, const double* next, bool backwards) {
  const Index width = map.width;
  const Index n_tiles = (map.end - map.first + kOnlineTileUnits - 1) / kOnlineTileUnits;
  for (Index t = 0; t < n_tiles; ++t) {
    const Index first = map.first + (backwards ? n_tiles - 1 - t : t) * kOnlineTileUnits;
    Doubles rates[kVectors];
    for (int v = 0; v < kVectors; ++v) rates[v] = load(map.rates + first + v * kStep);
    Score<metric> scores[kVectors];
    double* line = map.tiles + first * width;
    for (Index j = 0; j < width; ++j, line += kOnlineTileUnits) {
      const double taught = row[j];
      const double x = next[j];
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        Doubles m = load(line + v * kStep);
        if (!gaps || !__builtin_isnan(taught)) m = multiply_add(rates[v], taught - m, m);
        store(line + v * kStep, m);
        if (gaps && __builtin_isnan(x)) {
          scores[v].skip(m);
        } else {
          scores[v].add(x, m);
        }
      }
    }
    for (int v = 0; v < kVectors; ++v) store(map.scores + first + v * kStep, scores[v].value());
  }
}

// The first of the least scores.
Winner least(double* scores, Index count) {
  store(scores + count, splat(__builtin_inf()));
  Doubles best = load(scores);
  for (Index k = kStep; k < count; k += kStep) best = min(best, load(scores + k));
  const double score = min_lane(best);
  const Doubles lane = lane_numbers<double>();
  Doubles first = splat<double>(count - 1);
  for (Index k = (count - 1) / kStep * kStep; k >= 0; k -= kStep)
    first = load(scores + k) == score ? lane + static_cast<double>(k) : first;
  return {static_cast<Index>(min_lane(first)), score};
}

Winner step(const OnlineMap& map, const Lesson& lesson, const double* next, bool gaps,
            bool backwards) {
  // Each map row overwrites what the last vector of the one before spilt.
  for (Index r = map.first / map.cols; r * map.cols < map.end; ++r)
    for (Index c = 0; c < map.cols; c += kStep)
      store(map.rates + r * map.cols + c, lesson.rate * load(lesson.pulls + r * lesson.stride + c));

  static constexpr decltype(&sweep<Metric::euclidean, false>) sweeps[][2] = {
      {sweep<Metric::euclidean, false>, sweep<Metric::euclidean, true>},
      {sweep<Metric::cosine, false>, sweep<Metric::cosine, true>},
      {sweep<Metric::manhattan, false>, sweep<Metric::manhattan, true>}};
  sweeps[static_cast<int>(map.metric)][gaps](map, lesson.row, next, backwards);

  const Winner winner = least(map.scores + map.first, map.end - map.first);
  return {map.first + winner.unit, winner.score};
}

}  // namespace

template <>
const OnlineKernels& compiled_table<OnlineKernels, kIsa>() {
  static constexpr OnlineKernels table{step};
  return table;
}

}  // namespace protosom::simd
