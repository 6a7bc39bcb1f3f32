#include "simd/search.hpp"

#include "simd/kernels/vector.hpp"

namespace protosom::simd {
namespace {

constexpr int kStep = kLanes<float>;
constexpr int kTileVectors = kIsa == Isa::avx512 ? 4 : 2;  // As many as leave registers to spare.
constexpr float kRoundoff = 0x1p-24F;

void pack(const Block& block, const PackedPrototypes& prototypes, const SearchScratch& scratch) {
  constexpr int side = kLanes<double>;
  const Index width = block.width;
  const double scale = prototypes.scale;
  const double* center = prototypes.center;
  float* const lines = scratch.fine_rows;
  for (Index i = 0; i < block.count; i += side) {
    const double* rows = block.values + i * width;
    const auto put = [=](Index j, Doubles column) {
      store(lines + j * kBlockRows + i,
            __builtin_convertvector((column - center[j]) * scale, Vector<float, side>));
    };
    Index j = 0;
    for (; j + side <= width; j += side) {
      Doubles square[side];
      for (int r = 0; r < side; ++r) square[r] = load(rows + r * width + j);
      transpose(square);
      for (int c = 0; c < side; ++c) put(j + c, square[c]);
    }
    for (; j < width; ++j) {
      Doubles column{};
      for (int r = 0; r < side; ++r) column[r] = rows[r * width + j];
      put(j, column);
    }
  }
  for (Index j = 0; block.count < kBlockRows && j < width; ++j)
    for (Index i = block.count; i < kBlockRows; ++i) lines[j * kBlockRows + i] = 0;
}

// Fetches what will be read next, a share for each tile that is scored: all at once would stall.
class Prefetcher {
 public:
  Prefetcher(const Block& block, const Upcoming& scattered, const PackedPrototypes& table)
      : rows_(scattered.rows), next_(block.upcoming), left_(block.upcoming_bytes) {
    if (scattered.count > 0) {
      rows_end_ = rows_ + scattered.count;
      row_bytes_ = scattered.row_bytes;
      left_ = 0;
    }
    const Index n_steps =
        table.groups * table.places / kTileUnits * kBlockRows / (kTileVectors * kStep);
    per_step_ = (left_ + scattered.count * (row_bytes_ + kLine)) / (n_steps * kLine) + 1;
  }

  void step() {
    for (Index line = 0; line < per_step_; ++line, next_ += kLine, left_ -= kLine) {
      if (left_ <= 0) {
        if (rows_ == rows_end_) return;
        next_ = *rows_++;
        left_ = row_bytes_ + static_cast<Index>(reinterpret_cast<std::uintptr_t>(next_) % kLine);
      }
      __builtin_prefetch(next_, 0, 2);
    }
  }

 private:
  static constexpr Index kLine = 64;
  const char* const* rows_;
  const char* const* rows_end_ = rows_;
  const char* next_;
  Index left_;
  Index row_bytes_ = 0;
  Index per_step_;
};

// Scores one tile of prototypes, as their biases plus a term per line of `rows`.
template <class Score, class AddTerm>
[[gnu::always_inline]] inline void score_tile(const Score* rows, const Score* tile,
                                              const Score* bias, Index depth, AddTerm add_term,
                                              Vector<Score> (&sums)[kTileUnits][kTileVectors]) {
  for (int u = 0; u < kTileUnits; ++u)
    for (auto& sum : sums[u]) sum = splat(bias[u]);
  const Score* const end = tile + depth * kTileUnits;
  do {
    Vector<Score> x[kTileVectors];
    for (int v = 0; v < kTileVectors; ++v) x[v] = load(rows + v * kStep);
#pragma GCC unroll 4
    for (int u = 0; u < kTileUnits; ++u)
      for (int v = 0; v < kTileVectors; ++v)
        sums[u][v] = add_term(x[v], splat(tile[u]), sums[u][v]);
    rows += kBlockRows;
    tile += kTileUnits;
  } while (tile != end);
}

// Scores kTileSide whole groups. Storing the minima is what takes the time on narrow rows, so the
// groups' stay in registers. Inlined, it would share them with its caller and spill.
template <class Score, class AddTerm>
[[gnu::noinline]] void score_groups(Prefetcher& prefetcher, Index places, const Score* rows,
                                    const Score* tiles, const Score* bias, Index depth, Score worst,
                                    Score* group_minima, Score* place_minima, AddTerm add_term) {
  Vector<Score> least[kTileSide][kTileVectors];
  for (auto& of_group : least)
    for (auto& score : of_group) score = splat(worst);

  for (Index slot = 0; slot < kTileSide * places; slot += kTileUnits) {
    prefetcher.step();
    Vector<Score> sums[kTileUnits][kTileVectors];
    score_tile(rows, tiles + slot * depth, bias + slot, depth, add_term, sums);
#pragma GCC unroll 4
    for (int v = 0; v < kTileVectors; ++v) {
      for (int s = 0; s < kTileSide; ++s) {
        Score* kept = place_minima + s * kBlockRows + v * kStep;
        store(kept, min(load(kept), min(sums[s][v], sums[kTileSide + s][v])));
        least[s][v] = min(least[s][v], min(sums[kTileSide * s][v], sums[kTileSide * s + 1][v]));
      }
    }
    place_minima += kTileSide * kBlockRows;
  }
  for (int s = 0; s < kTileSide; ++s)
    for (int v = 0; v < kTileVectors; ++v)
      store(group_minima + s * kBlockRows + v * kStep, least[s][v]);
}

// Scores every prototype, and keeps the minima.
template <class Score, class AddTerm>
void score_all(Prefetcher prefetcher, const PackedPrototypes& table, const Score* rows,
               const Score* tiles, const Score* bias, Index depth, Score worst, Score* minima,
               AddTerm add_term) {
  const Index places = table.places;
  Score* place_minima = minima + table.groups * kBlockRows;
  for (Index i = 0; i < places * kBlockRows; i += kStep) store(place_minima + i, splat(worst));
  for (Index first = 0; first < kBlockRows; first += kTileVectors * kStep)
    for (Index group = 0; group < table.groups; group += kTileSide)
      score_groups(prefetcher, places, rows + first, tiles + group * places * depth,
                   bias + group * places, depth, worst, minima + group * kBlockRows + first,
                   place_minima + first, add_term);
}

template <class Score>
struct Podium {
  Vector<Score> best;
  Vector<Score> next;
};

// The least of `count` lines and, if `second`, the second least.
template <class Score>
Podium<Score> least_of(const Score* lines, Index count, Score worst, bool second) {
  Podium<Score> least{splat(worst), splat(worst)};
  for (Index l = 0; l < count; ++l) {
    const auto score = load(lines + l * kBlockRows);
    if (second) least.next = min(least.next, max(least.best, score));
    least.best = min(least.best, score);
  }
  return least;
}

// Sets a bit for each of `count` lines that is not above the limit, and moves `bits` past them.
// Returns the only such line, or a negative number if there are several.
template <class Score>
Ints mark(const Score* lines, Index count, Vector<Score> limit, std::int32_t*& bits) {
  using Words = Vector<std::uint32_t>;
  Ints only{};
  Words seen{};
  Words others{};
  for (Index first = 0; first < count; first += 32, bits += kBlockRows) {
    Words word{};
    for (Index l = first; l < min(count, first + 32); ++l)
      word = load(lines + l * kBlockRows) > limit ? word : word | 1U << (l - first);
    store(bits, word);
    // As a float, a power of two has its logarithm in the exponent.
    const Floats power = __builtin_convertvector(reinterpret_cast<Ints>(word), Floats);
    const Ints bit = (reinterpret_cast<Ints>(power) >> 23 & 0xff) - 127;
    only = word != 0 ? bit + static_cast<std::int32_t>(first) : only;
    others |= seen != 0 ? word : word & (word - 1);
    seen |= word;
  }
  return others != 0 ? splat(-1) : only;
}

// For the rows from i, `widen(i, score)` is the highest score that could truly be as good, and
// `lead(i, best, next)` the least true difference between the distances that two scores stand for.
template <class Score, class Widen, class Lead>
void shortlist(const PackedPrototypes& table, Score worst, const FilterOptions& options,
               const SearchScratch& scratch, Widen widen, Lead lead) {
  const bool second = options.runner_up || options.leads != nullptr;
  for (Index i = 0; i < kBlockRows; i += kStep) {
    const Score* groups = static_cast<Score*>(scratch.minima) + i;
    const Score* places = groups + table.groups * kBlockRows;
    auto least = least_of(groups, table.groups, worst, second);
    // The runner-up is in another group or at another place than the winner.
    if (second) least.next = min(least.next, least_of(places, table.places, worst, true).next);
    if (options.leads) store(options.leads + i, max(Floats{}, lead(i, least.best, least.next)));
    const auto limit = widen(i, options.runner_up ? least.next : least.best);
    std::int32_t* bits = scratch.shortlist + i;
    const Ints group = mark(groups, table.groups, limit, bits);
    const Ints place = mark(places, table.places, limit, bits);
    const Ints winner = group * static_cast<std::int32_t>(table.places) + place;
    store(scratch.winners + i, (group | place) < 0 ? splat(kNoLabel) : winner);
  }
}

Floats square_root(Floats v) {
  for (int l = 0; l < kStep; ++l) v[l] = __builtin_sqrtf(v[l]);
  return v;
}

template <bool manhattan>
Floats add_difference(Floats difference, Floats sum) {
  return manhattan ? sum + abs(difference) : multiply_add(difference, difference, sum);
}

// The lengths of the packed rows from i.
template <bool manhattan>
Floats lengths(const float* rows, Index width, Index i) {
  Floats sum{};
  for (Index j = 0; j < width; ++j) {
    const Floats x = load(rows + j * kBlockRows + i);
    sum = add_difference<manhattan>(unless_nan(x, x), sum);
  }
  return manhattan ? sum : square_root(sum);
}

// Rounding x and m to float moves a distance D by at most u (|x| + |m|) <= u (2 |x| + D), and the
// arithmetic by (width + 2) u D. Winner and rival may each be off by that much.
template <bool manhattan, bool gaps>
void fine_filter_for(const Block& block, const PackedPrototypes& table,
                     const FilterOptions& options, const SearchScratch& scratch) {
  constexpr float worst = __builtin_inff();
  score_all({block, options.upcoming, table}, table, scratch.fine_rows, table.fine, table.fine_bias,
            table.width, worst, static_cast<float*>(scratch.minima),
            [](Floats x, Floats m, Floats sum) {
              return add_difference<manhattan>(gaps ? unless_nan(x, x - m) : x - m, sum);
            });
  constexpr float underflow = 0x1p-50F;
  const float growth = 1 + (manhattan ? 2.5F : 1.25F) * (table.width + 12) * kRoundoff;
  const auto distance = [](Floats score) { return manhattan ? score : square_root(score); };
  const auto reach = [&](Index i, Floats score) {
    const Floats slack = 5 * kRoundoff * lengths<manhattan>(scratch.fine_rows, table.width, i);
    return (distance(score) + slack + underflow) * growth;
  };
  shortlist(
      table, worst, options, scratch,
      [&](Index i, Floats score) {
        const Floats limit = reach(i, score);
        return manhattan ? limit : limit * limit;
      },
      [&](Index i, Floats best, Floats next) {
        // A score that overflowed is known only to be large.
        return distance(min(next, splat(0x1p120F))) * (2 - growth) - reach(i, best);
      });
}

void fine_filter(const Block& block, const PackedPrototypes& table, const FilterOptions& options,
                 const SearchScratch& scratch) {
  const auto filter =
      options.manhattan
          ? (block.has_gaps ? fine_filter_for<true, true> : fine_filter_for<true, false>)
          : (block.has_gaps ? fine_filter_for<false, true> : fine_filter_for<false, false>);
  filter(block, table, options, scratch);
}

// Rounds the rows from i, times `gain`, to pairs of 16-bit integers. Returns the errors' lengths.
Floats round_rows(const SearchScratch& scratch, Index depth, Index i, float gain) {
  constexpr float magic = 0x1.8p23F;  // Adding it leaves the nearest integer in the low bits.
  using Words = Vector<std::uint32_t>;
  Floats errors[2] = {};
  for (Index pair = 0; pair < depth; ++pair) {
    Words halves[2];
    for (int h = 0; h < 2; ++h) {
      const Floats x = load(scratch.fine_rows + (2 * pair + h) * kBlockRows + i) * gain;
      const Floats rounded = x + magic;
      halves[h] = reinterpret_cast<Words>(rounded);
      errors[h] = add_difference<false>(rounded - magic - x, errors[h]);
    }
    store(scratch.coarse_rows + pair * kBlockRows + i, (halves[0] & 0xffff) | (halves[1] << 16));
  }
  return square_root(errors[0] + errors[1]);
}

// The score is |m|^2 / 2 - x.m. With x and m off by e and f, it is off by at most |e||m| + |x||f|.
bool coarse_filter(const Block& block, const PackedPrototypes& table, const FilterOptions& options,
                   const SearchScratch& scratch) {
  constexpr int n_vectors = kBlockRows / kStep;
  Floats length[n_vectors];
  Floats longest = splat(table.radius);
  for (int v = 0; v < n_vectors; ++v) {
    length[v] = lengths<false>(scratch.fine_rows, table.width, v * kStep);
    longest = max(longest, length[v]);
  }
  // Further out, the plain scan's own rounding would have to be allowed for.
  if (max_lane(longest) > 0x1p16F * table.radius) return false;
  const float gain = kCoarseLength / max_lane(longest);

  const Index depth = (table.width + 1) / 2;
  const float safety = 1.01F + table.width * kRoundoff;  // For the float arithmetic in the bound.
  Ints margin[n_vectors];
  for (int v = 0; v < n_vectors; ++v) {
    const Floats row_error = round_rows(scratch, depth, v * kStep, gain) + 0.01F;
    const Floats error = row_error * (kCoarseLength + table.coarse_error) +
                         gain * length[v] * table.coarse_error + 256;  // 256: rounding the bias.
    margin[v] = __builtin_convertvector(2 * safety * error, Ints);
  }

  constexpr std::int32_t worst = 2'000'000'000;
  const float bias_gain = gain * kCoarseLength / table.radius;
  for (Index k = 0; k < table.groups * table.places; ++k)
    scratch.coarse_bias[k] =
        static_cast<std::int32_t>(min(2e9F, table.half_squares[k] * bias_gain));

  score_all({block, options.upcoming, table}, table, scratch.coarse_rows, table.coarse,
            scratch.coarse_bias, depth, worst, static_cast<std::int32_t*>(scratch.minima),
            [](Ints x, Ints m, Ints sum) { return multiply_add_pairs(x, m, sum); });
  shortlist(
      table, worst, options, scratch,
      [&](Index i, Ints score) { return score + margin[i / kStep]; },
      [&](Index i, Ints best, Ints next) {
        // d^2 = |x|^2 + 2 score / bias_gain. The last term of `error` covers this arithmetic.
        const auto scaled = [&](Ints v) { return __builtin_convertvector(v, Floats) / bias_gain; };
        const Floats squared_length = length[i / kStep] * length[i / kStep];
        const Floats error =
            scaled(margin[i / kStep]) +
            (table.width + 32) * kRoundoff * (squared_length + 2 * table.radius * table.radius);
        return square_root(max(Floats{}, squared_length + 2 * scaled(next) - error)) -
               square_root(squared_length + 2 * scaled(best) + error);
      });
  return true;
}

template <bool manhattan>
void scan_for(const double* row, const double* tiles, Index count, Index width, double* out) {
  constexpr int n_vectors = kMostDoubleLanes / kLanes<double>;
  for (Index k = 0; k < count; k += kMostDoubleLanes) {
    Doubles sums[n_vectors] = {};
    for (Index j = 0; j < width; ++j, tiles += kMostDoubleLanes) {
      if (__builtin_isnan(row[j])) continue;
      for (int v = 0; v < n_vectors; ++v) {
        const Doubles difference = row[j] - load(tiles + v * kLanes<double>);
        sums[v] += manhattan ? abs(difference) : difference * difference;
      }
    }
    for (int v = 0; v < n_vectors; ++v) store(out + k + v * kLanes<double>, sums[v]);
  }
}

void scan(const double* row, const double* tiles, Index count, Index width, bool manhattan,
          double* out) {
  (manhattan ? scan_for<true> : scan_for<false>)(row, tiles, count, width, out);
}

}  // namespace

template <>
const SearchKernels& compiled_table<SearchKernels, kIsa>() {
  static constexpr SearchKernels table{pack, fine_filter, coarse_filter, scan};
  return table;
}

}  // namespace protosom::simd
