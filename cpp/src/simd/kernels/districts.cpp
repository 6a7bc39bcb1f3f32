#include "simd/districts.hpp"

#include "simd/kernels/scoring.hpp"

namespace protosom::simd {
namespace {

constexpr int kVectors = kDistrictUnits / kStep;
constexpr int kRowsAtOnce = kIsa == Isa::baseline ? 2 : 4;
constexpr int kRowVectors = kBlockRows / kStep;

// The district filter on one block.
struct Visitor {
  const PackedDistricts& districts;
  const DistrictScratch& scratch;
  Index depth;
  Prefetcher prefetcher;

  void untranspose(const std::int32_t* lines) const {
    for (Index i = 0; i < kBlockRows; i += kStep) {
      for (Index pair = 0; pair < depth; pair += kStep) {
        Ints square[kStep];
        for (int l = 0; l < kStep; ++l)
          square[l] = load(lines + min(pair + l, depth - 1) * kBlockRows + i);
        transpose(square);
        for (int r = 0; r < kStep; ++r)
          store(scratch.rows + (i + r) * scratch.row_stride + pair, square[r]);
      }
    }
  }

  void score_centers(const std::int32_t* lines) const {
    const std::int32_t* bias = scratch.bias + districts.count * kDistrictUnits;
    for (Index first = 0; first < kBlockRows; first += kTileVectors * kStep) {
      for (Index d = 0; d < districts.padded_count; d += kTileUnits) {
        Ints sums[kTileUnits][kTileVectors];
        score_tile(lines + first, districts.centers + d * depth, bias + d, depth, AddPairs(), sums);
        for (int u = 0; u < kTileUnits; ++u)
          for (int v = 0; v < kTileVectors; ++v)
            store(scratch.center_scores + (d + u) * kBlockRows + first + v * kStep, sums[u][v]);
      }
    }
  }

  void choose_first_visits(Index n_rows) const {
    std::int32_t nearest[kBlockRows];
    Ints keys[kRowVectors];
    for (Ints& key : keys) key = splat(INT32_MAX);
    for (std::int32_t d = 0; d < districts.count; ++d) {
      scratch.first_visits[d] = 0;
      for (int v = 0; v < kRowVectors; ++v)
        keys[v] = min(
            keys[v],
            (load(scratch.center_scores + d * kBlockRows + v * kStep) & ~districts.slot_mask) | d);
    }
    for (int v = 0; v < kRowVectors; ++v) store(nearest + v * kStep, keys[v] & districts.slot_mask);
    for (Index i = 0; i < n_rows; ++i) scratch.first_visits[nearest[i]] |= std::uint64_t{1} << i;
  }

  // Scores a district for the rows whose bits are set.
  void visit(Index district, std::uint64_t bits) {
    const std::int32_t* const tile = districts.units + district * depth * kDistrictUnits;
    const Index n_pairs = depth;
    const Index stride = scratch.row_stride;
    const std::int32_t* const all_rows = scratch.rows;
    std::int32_t* const best = scratch.best;
    std::int32_t* const second = scratch.second;
    const Ints score_bits = splat(~districts.slot_mask);
    Ints bias[kVectors];
    Ints slots[kVectors];
    for (int v = 0; v < kVectors; ++v) {
      const Index slot = district * kDistrictUnits + v * kStep;
      bias[v] = load(scratch.bias + slot);
      slots[v] = lane_numbers<std::int32_t>() + static_cast<std::int32_t>(slot);
    }

    while (bits != 0) {
      Index rows[kRowsAtOnce];
      Ints sums[kRowsAtOnce][kVectors];
      for (int r = 0; r < kRowsAtOnce; ++r, bits &= bits - 1) {
        rows[r] = bits != 0 ? __builtin_ctzll(bits) : kBlockRows;
        for (int v = 0; v < kVectors; ++v) sums[r][v] = bias[v];
      }
      Index pair = 0;
      do {
        for (int v = 0; v < kVectors; ++v) {
          const Ints units = load(tile + pair * kDistrictUnits + v * kStep);
          for (int r = 0; r < kRowsAtOnce; ++r)
            sums[r][v] =
                multiply_add_pairs(units, splat(all_rows[rows[r] * stride + pair]), sums[r][v]);
        }
      } while (++pair < n_pairs);
      for (int r = 0; r < kRowsAtOnce; ++r) {
        for (int v = 0; v < kVectors; ++v) {
          const Index at = rows[r] * kDistrictUnits + v * kStep;
          const Ints key = (sums[r][v] & score_bits) | slots[v];
          const Ints leader = load(best + at);
          store(second + at, min(load(second + at), max(leader, key)));
          store(best + at, min(leader, key));
        }
      }
    }
  }

  [[nodiscard]] std::int32_t least_of_row(Index row) const {
    Ints least = load(scratch.best + row * kDistrictUnits);
    for (int v = 1; v < kVectors; ++v)
      least = min(least, load(scratch.best + row * kDistrictUnits + v * kStep));
    return min_lane(least);
  }

  // No prototype of a district is nearer than its centre less its radius. Returns the visits in
  // all.
  [[nodiscard]] Index choose_visits(const PackedPrototypes& table, const RoundedRows& rounded,
                                    Index n_rows) const {
    for (Index i = 0; i < kBlockRows; ++i) scratch.limits[i] = least_of_row(i);
    const float per_score = 2 / rounded.bias_gain;
    Floats reach[kRowVectors];
    Floats floor[kRowVectors];
    for (int v = 0; v < kRowVectors; ++v) {
      const auto [squared_length, error] =
          squared_distance_terms(table, rounded, v * kStep, districts.slot_mask);
      reach[v] = square_root(squared_length +
                             per_score * to_floats(load(scratch.limits + v * kStep)) + error);
      floor[v] = squared_length - error;
    }
    const std::uint64_t present = ~std::uint64_t{0} >> (kBlockRows - n_rows);
    Index n_visits = 0;
    for (Index d = 0; d < districts.count; ++d) {
      std::uint64_t bits = scratch.first_visits[d];
      for (int v = 0; v < kRowVectors; ++v) {
        const Floats scores = to_floats(load(scratch.center_scores + d * kBlockRows + v * kStep));
        const Floats within = reach[v] + districts.radii[d];
        bits |= at_most_bits(multiply_add(splat(per_score), scores, floor[v]), within * within)
                << v * kStep;
      }
      scratch.visits[d] = bits & present;
      n_visits += __builtin_popcountll(bits & present);
    }
    return n_visits;
  }

  void read_winners(const RoundedRows& rounded, Index n_rows) const {
    for (Index i = 0; i < n_rows; ++i) {
      const std::int32_t least = least_of_row(i);
      Ints rivals = splat(INT32_MAX);
      for (Index at = i * kDistrictUnits; at < (i + 1) * kDistrictUnits; at += kStep) {
        const Ints best = load(scratch.best + at);
        rivals = min(rivals, best == least ? load(scratch.second + at) : best);
      }
      const std::int32_t limit = least + rounded.margins[i] + 2 * districts.slot_mask;
      scratch.limits[i] = limit;
      scratch.slots[i] = min_lane(rivals) > limit ? least & districts.slot_mask : -1;
    }
  }
};

bool filter(const Block& block, const PackedPrototypes& table, const PackedDistricts& districts,
            const RoundedRows& rounded, const SearchScratch& lines, const DistrictScratch& scratch,
            Index most_visits) {
  Visitor visitor{districts, scratch, (table.width + 1) / 2, {block, {}, districts.count}};
  scale_bias(districts.half_squares, districts.count * kDistrictUnits + districts.padded_count,
             rounded.bias_gain, scratch.bias);
  for (Index at = 0; at < kBlockRows * kDistrictUnits; at += kStep) {
    store(scratch.best + at, splat(kWorstCoarse));
    store(scratch.second + at, splat(kWorstCoarse));
  }
  visitor.untranspose(lines.coarse_rows);
  visitor.score_centers(lines.coarse_rows);
  visitor.choose_first_visits(block.count);
  for (Index d = 0; d < districts.count; ++d)
    if (scratch.first_visits[d] != 0) visitor.visit(d, scratch.first_visits[d]);

  if (visitor.choose_visits(table, rounded, block.count) > most_visits) return false;
  for (Index d = 0; d < districts.count; ++d) {
    visitor.prefetcher.step();
    visitor.visit(d, scratch.visits[d] & ~scratch.first_visits[d]);
  }
  visitor.read_winners(rounded, block.count);
  return true;
}

}  // namespace

template <>
const DistrictKernels& compiled_table<DistrictKernels, kIsa>() {
  static constexpr DistrictKernels table{filter};
  return table;
}

}  // namespace protosom::simd
