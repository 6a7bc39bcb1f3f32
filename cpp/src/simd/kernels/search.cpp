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

// Scores every prototype as its bias plus a term per line of `rows`, and keeps the minima.
template <class Score, class AddTerm>
void score_all(const Block& block, const PackedPrototypes& table, const Score* rows,
               const Score* tiles, const Score* bias, Index depth, Score worst, Score* minima,
               AddTerm add_term) {
  using Scores = Vector<Score>;
  const Index groups = table.groups;
  const Index places = table.places;
  for (Index i = 0; i < (groups + places) * kBlockRows; i += kStep) store(minima + i, splat(worst));

  const Index n_tiles = groups * places / kTileUnits * kBlockRows / (kTileVectors * kStep);
  const Index fetch_per_tile = block.upcoming_bytes / n_tiles;
  Index fetched = 0;
  Index due = 0;

  for (Index first = 0; first < kBlockRows; first += kTileVectors * kStep) {
    const Score* tile = tiles;
    for (Index group = 0; group < groups; ++group) {
      Score* group_minima = minima + group * kBlockRows + first;
      for (Index place = 0; place < places; place += kTileUnits) {
        for (due += fetch_per_tile; fetched < due; fetched += 64)
          __builtin_prefetch(block.upcoming + fetched, 0, 2);

        Scores sums[kTileUnits][kTileVectors];
        for (int u = 0; u < kTileUnits; ++u)
          for (auto& sum : sums[u]) sum = splat(bias[group * places + place + u]);

        const Score* line = rows + first;
        const Score* const end = tile + depth * kTileUnits;
        do {
          Scores x[kTileVectors];
          for (int v = 0; v < kTileVectors; ++v) x[v] = load(line + v * kStep);
#pragma GCC unroll 4
          for (int u = 0; u < kTileUnits; ++u)
            for (int v = 0; v < kTileVectors; ++v)
              sums[u][v] = add_term(x[v], splat(tile[u]), sums[u][v]);
          line += kBlockRows;
          tile += kTileUnits;
        } while (tile != end);

        Score* place_minima = minima + (groups + place) * kBlockRows + first;
#pragma GCC unroll 4
        for (int v = 0; v < kTileVectors; ++v) {
          Scores least = load(group_minima + v * kStep);
          for (int u = 0; u < kTileUnits; ++u) {
            Score* kept = place_minima + u * kBlockRows + v * kStep;
            store(kept, min(load(kept), sums[u][v]));
            least = min(least, sums[u][v]);
          }
          store(group_minima + v * kStep, least);
        }
      }
    }
  }
}

// The least, or the second least, of `count` lines.
template <class Score>
Vector<Score> least_of(const Score* lines, Index count, Score worst, bool second) {
  Vector<Score> best = splat(worst);
  Vector<Score> next = best;
  for (Index l = 0; l < count; ++l) {
    const auto score = load(lines + l * kBlockRows);
    if (second) next = min(next, max(best, score));
    best = min(best, score);
  }
  return second ? next : best;
}

// Sets a bit for each of `count` lines that is not above the limit. Returns the next free line.
template <class Score>
std::int32_t* mark(const Score* lines, Index count, Vector<Score> limit, std::int32_t* bits) {
  for (Index first = 0; first < count; first += 32, bits += kBlockRows) {
    Ints word{};
    for (Index l = first; l < min(count, first + 32); ++l) {
      const auto bit = static_cast<std::int32_t>(1U << (l - first));
      word = load(lines + l * kBlockRows) > limit ? word : word | bit;
    }
    store(bits, word);
  }
  return bits;
}

// `widen(i, score)` is the highest score that could truly be as good, for the rows from i.
template <class Score, class Widen>
void shortlist(const PackedPrototypes& table, Score worst, bool runner_up,
               const SearchScratch& scratch, Widen widen) {
  for (Index i = 0; i < kBlockRows; i += kStep) {
    const Score* groups = static_cast<Score*>(scratch.minima) + i;
    const Score* places = groups + table.groups * kBlockRows;
    auto score = least_of(groups, table.groups, worst, runner_up);
    // The runner-up is in another group or at another place than the winner.
    if (runner_up) score = min(score, least_of(places, table.places, worst, true));
    const auto limit = widen(i, score);
    mark(places, table.places, limit, mark(groups, table.groups, limit, scratch.shortlist + i));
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
void fine_filter_for(const Block& block, const PackedPrototypes& table, bool runner_up,
                     const SearchScratch& scratch) {
  constexpr float worst = __builtin_inff();
  score_all(block, table, scratch.fine_rows, table.fine, table.fine_bias, table.width, worst,
            static_cast<float*>(scratch.minima), [](Floats x, Floats m, Floats sum) {
              return add_difference<manhattan>(gaps ? unless_nan(x, x - m) : x - m, sum);
            });
  constexpr float underflow = 0x1p-50F;
  const float growth = 1 + (manhattan ? 2.5F : 1.25F) * (table.width + 12) * kRoundoff;
  shortlist(table, worst, runner_up, scratch, [&](Index i, Floats score) {
    const Floats slack = 5 * kRoundoff * lengths<manhattan>(scratch.fine_rows, table.width, i);
    const Floats limit = ((manhattan ? score : square_root(score)) + slack + underflow) * growth;
    return manhattan ? limit : limit * limit;
  });
}

void fine_filter(const Block& block, const PackedPrototypes& table, FilterOptions options,
                 const SearchScratch& scratch) {
  const auto filter =
      options.manhattan
          ? (block.has_gaps ? fine_filter_for<true, true> : fine_filter_for<true, false>)
          : (block.has_gaps ? fine_filter_for<false, true> : fine_filter_for<false, false>);
  filter(block, table, options.runner_up, scratch);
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
bool coarse_filter(const Block& block, const PackedPrototypes& table, FilterOptions options,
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

  score_all(block, table, scratch.coarse_rows, table.coarse, scratch.coarse_bias, depth, worst,
            static_cast<std::int32_t*>(scratch.minima),
            [](Ints x, Ints m, Ints sum) { return multiply_add_pairs(x, m, sum); });
  shortlist(table, worst, options.runner_up, scratch,
            [&](Index i, Ints score) { return score + margin[i / kStep]; });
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
