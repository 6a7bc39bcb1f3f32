// The measures that compare the prototypes' order with the grid's, and read no row.

#include <cmath>
#include <numeric>
#include <tuple>

#include "quality/map.hpp"
#include "support/check.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace protosom::quality {
namespace {

constexpr Index kDefaultNeighbors = 5;
constexpr Index kPairsPerSample = 16;
constexpr Index kFewestViewpoints = 32;

void check(const Sampling& sampling) {
  require(sampling.most > 0 && sampling.most <= Sampling::kMost, "max_samples must be 1 to ",
          Sampling::kMost, ", got ", sampling.most);
}

double cycles_per_pair(const Map& map) { return 100 + 4.0 * map.compared().cols; }

// Distinct units at random. They depend on the draw's number alone, so any thread can make them.
template <int count>
std::array<Index, count> draw_units(Index n_units, std::uint64_t seed, Index draw) {
  Random random(Random(Random(seed).bits() + draw).bits());
  std::array<Index, count> units{};
  for (auto next = units.begin(); next != units.end();) {
    *next = random.below(n_units);
    if (std::find(units.begin(), next, *next) == next) ++next;
  }
  return units;
}

// A bit for each corner whose opposite side is a longest one.
template <class Side>
int middles(const std::array<Index, 3>& units, Side side) {
  const double a = side(units[1], units[2]);
  const double b = side(units[0], units[2]);
  const double c = side(units[0], units[1]);
  const double longest = std::max({a, b, c});
  return (a == longest) + 2 * (b == longest) + 4 * (c == longest);
}

bool violates(const Map& map, const std::array<Index, 3>& units) {
  return (middles(units, [&](Index a, Index b) { return map.distance(a, b); }) &
          middles(units, [&](Index a, Index b) { return map.grid().squared_distance(a, b); })) == 0;
}

// The pair (a, b), b < a, that comes at this place in (1, 0), (2, 0), (2, 1), (3, 0)...
std::array<Index, 2> pair_at(Index place) {
  const auto a = static_cast<Index>((1 + std::sqrt(1 + 8.0 * place)) / 2);
  return {a, place - a * (a - 1) / 2};
}

// Adds up what body(item, sums) puts into `n_sums` numbers.
template <class Body>
std::vector<double> sum_over(Index n_items, double cycles, Index n_sums, const Context& context,
                             Body body) {
  return fold_chunks(
             context, Chunks(n_items, cycles), [&] { return Sums(n_sums); }, [] { return 0; },
             [&](Span span, int /*scratch*/, Sums& part) {
               for (Index item = span.begin; item < span.end; ++item) body(item, part.values);
             })
      .values;
}

// Counts the pairs of an earlier and a later value in which the later is greater, and those in
// which it is smaller, by merging runs that are sorted already. `starts` ends with the size.
std::pair<double, double> count_orders(std::vector<double> values, std::vector<Index> starts,
                                       const Context& context) {
  double greater = 0;
  double smaller = 0;
  std::vector<double> sorted(values.size());
  while (starts.size() > 2) {
    std::vector<Index> merged{0};
    for (std::size_t run = 0; run + 2 < starts.size(); run += 2) {
      context.poll();
      const auto first = values.begin() + starts[run];
      const auto middle = values.begin() + starts[run + 1];
      const auto last = values.begin() + starts[run + 2];
      for (auto later = middle, low = first, high = first; later != last; ++later) {
        while (low != middle && *low < *later) ++low;
        while (high != middle && *high <= *later) ++high;
        greater += static_cast<double>(low - first);
        smaller += static_cast<double>(middle - high);
      }
      std::copy(sorted.begin(), std::merge(first, middle, middle, last, sorted.begin()), first);
      merged.push_back(starts[run + 2]);
    }
    if (merged.back() != starts.back()) merged.push_back(starts.back());
    starts = std::move(merged);
  }
  return {greater, smaller};
}

// Another unit, as seen from one.
struct Other {
  double distance;  ///< D.
  double on_grid;   ///< g.
  Index unit;
};

enum Term { kIntruders, kProducts, kLogRatios, kUntrusted, kDiscontinuous, kTerms };

// How far past the first k of `ranked` the first k of `chosen` lie, in all.
double excess_ranks(const std::vector<Other>& chosen, const std::vector<Other>& ranked, Index k) {
  std::vector<Index> ranks(ranked.size() + 1);
  for (std::size_t at = 0; at < ranked.size(); ++at) ranks[ranked[at].unit] = at + 1;
  Index excess = 0;
  for (Index l = 0; l < k; ++l) excess += std::max<Index>(0, ranks[chosen[l].unit] - k);
  return static_cast<double>(excess);
}

void add_view_from(Index unit, const Map& map, const Surveyor& surveyor, Index k,
                   std::vector<double>& sums) {
  const std::vector<double> squares = surveyor.squares_from(unit);
  for (const Index other : map.grid().neighbours(unit))  // Each pair is met from both ends.
    sums[kIntruders] += static_cast<double>(surveyor.intruders(squares, other).size()) / 2;

  std::vector<Other> by_data;
  for (Index other = 0; other < map.size(); ++other) {
    if (other == unit) continue;
    by_data.push_back(
        {std::sqrt(squares[other]), std::sqrt(map.grid().squared_distance(unit, other)), other});
    sums[kProducts] += by_data.back().distance * by_data.back().on_grid / 2;
  }
  std::vector<Other> by_grid = by_data;
  std::sort(by_data.begin(), by_data.end(), [](const Other& a, const Other& b) {
    return std::tie(a.distance, a.on_grid, a.unit) < std::tie(b.distance, b.on_grid, b.unit);
  });
  std::sort(by_grid.begin(), by_grid.end(), [](const Other& a, const Other& b) {
    return std::tie(a.on_grid, a.distance, a.unit) < std::tie(b.on_grid, b.distance, b.unit);
  });

  double logs = by_data[0].distance > 0 ? 0 : kNaN;
  for (std::size_t l = 0; l < by_data.size(); ++l) {
    logs += std::log(by_grid[l].distance / by_data[l].distance * by_grid[l].on_grid /
                     by_data[l].on_grid);
    sums[kLogRatios] += logs / static_cast<double>(2 * (l + 1));
  }
  sums[kUntrusted] += excess_ranks(by_grid, by_data, k);
  sums[kDiscontinuous] += excess_ranks(by_data, by_grid, k);
}

}  // namespace

Estimate betweenness_violations(const Map& map, const Sampling& sampling, const Context& context) {
  check(sampling);
  const Index n = map.size();
  if (n < 3) return {kNaN};
  const Index n_triplets = n * (n - 1) * (n - 2) / 6;
  const double cycles = 3 * cycles_per_pair(map);
  if (n_triplets > sampling.most) {
    const auto add_draw = [&](Index draw, std::vector<double>& count) {
      count[0] += violates(map, draw_units<3>(n, sampling.seed, draw));
    };
    return {sum_over(sampling.most, cycles, 1, context, add_draw)[0] / sampling.most,
            sampling.most};
  }
  const auto add_thirds = [&](Index place, std::vector<double>& count) {
    const auto [a, b] = pair_at(place);
    for (Index c = 0; c < b; ++c) count[0] += violates(map, {a, b, c});
  };
  return {sum_over(n * (n - 1) / 2, cycles * n, 1, context, add_thirds)[0] / n_triplets};
}

Estimate order_disagreement(const Map& map, const Sampling& sampling, const Context& context) {
  check(sampling);
  const Index n_pairs = map.size() * (map.size() - 1) / 2;
  const Index count = std::min(n_pairs, sampling.most);
  std::vector<std::pair<double, double>> pairs(count);  // g^2 and D.
  for_chunks(context, Chunks(count, cycles_per_pair(map)), [&](Span span) {
    for (Index i = span.begin; i < span.end; ++i) {
      const auto [a, b] =
          count < n_pairs ? draw_units<2>(map.size(), sampling.seed, i) : pair_at(i);
      pairs[i] = {map.grid().squared_distance(a, b), map.distance(a, b)};
    }
  });
  std::sort(pairs.begin(), pairs.end());

  std::vector<double> distances(count);
  std::vector<Index> starts;
  for (Index i = 0; i < count; ++i) {
    distances[i] = pairs[i].second;
    if (i == 0 || pairs[i].first != pairs[i - 1].first) starts.push_back(i);
  }
  starts.push_back(count);
  const auto [same, opposite] = count_orders(std::move(distances), std::move(starts), context);
  return {same + opposite > 0 ? opposite / (same + opposite) : kNaN, count < n_pairs ? count : 0};
}

Order measure_order(const Map& map, Index n_neighbors, const Sampling& sampling,
                    const Context& context) {
  check(sampling);
  const Index n = map.size();
  require(n_neighbors >= 0 && 2 * n_neighbors < n, "n_neighbors must be below half of the ", n,
          " units, got ", n_neighbors);
  if (n == 1) return {0, kNaN, 0, kNaN, kNaN, kNaN};
  const Index k = n_neighbors > 0 ? n_neighbors : std::min(kDefaultNeighbors, (n - 1) / 2);

  std::vector<Index> viewpoints(n);
  std::iota(viewpoints.begin(), viewpoints.end(), 0);
  const Index count = std::min(n, std::max(kFewestViewpoints, kPairsPerSample * sampling.most / n));
  if (count < n) Random(sampling.seed).shuffle(viewpoints);
  const Surveyor surveyor(map);
  std::vector<double> sums = sum_over(
      count, surveyor.cycles() + 500.0 * n, kTerms, context,
      [&](Index at, auto& part) { add_view_from(viewpoints[at], map, surveyor, k, part); });
  for (double& sum : sums) sum *= static_cast<double>(n) / count;

  double n_edges = 0;
  for (Index unit = 0; unit < n; ++unit) n_edges += map.grid().neighbours(unit).size() / 2.0;
  const double worst_excess = k > 0 ? 0.5 * n * k * (2 * n - 3 * k - 1) : kNaN;
  return {sums[kIntruders],
          sums[kIntruders] / (n * n_edges),
          sums[kProducts],
          sums[kLogRatios] / (n * (n - 1)),
          1 - sums[kUntrusted] / worst_excess,
          1 - sums[kDiscontinuous] / worst_excess,
          count < n ? count : 0};
}

}  // namespace protosom::quality
