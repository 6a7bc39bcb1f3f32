#include "agglomerative/spanning_tree.hpp"

#include "agglomerative/condensed.hpp"
#include "agglomerative/sieve.hpp"
#include "quantize/codebook.hpp"
#include "support/crew.hpp"

// Prim's method. The leaves outside the tree fill the first places of a few arrays; when one joins
// the tree, the last takes its place.

namespace protosom::agglomerative {
namespace {

constexpr Index kLanes = simd::kMostDoubleLanes;
constexpr Index kTile = kSievePoints;
// With fewer columns or rows, sifting costs more than it saves.
constexpr Index kNarrowestSifted = 5;
constexpr Index kFewestSifted = 512;
constexpr Index kStepsPerPoll = 8;  // A small step is quicker than a poll.

// The leaves outside the tree, each with its shortest edge into it.
class Outside {
 public:
  explicit Outside(Index count)
      : kernels_(simd::kernels<simd::PairKernels>()),
        leaves_(first_indices(count)),
        keys_(round_up(count, kTile), kNaN),
        origins_(keys_.size()),
        least_keys_(round_up(n_tiles(), kLanes), kInfinity) {
    std::fill_n(keys_.begin(), count, kInfinity);
  }

  [[nodiscard]] Index size() const { return static_cast<Index>(leaves_.size()); }
  [[nodiscard]] Index n_tiles() const { return divide_up(size(), kTile); }
  [[nodiscard]] Span places_of(Index tile) const {
    return {tile * kTile, std::min(size(), (tile + 1) * kTile)};
  }
  [[nodiscard]] Index leaf(Index place) const { return leaves_[place]; }
  [[nodiscard]] const double* keys() const { return keys_.data(); }
  [[nodiscard]] Merge edge(Index place) const {
    return {origins_[place], leaves_[place], keys_[place]};
  }

  /// Offers edges from the leaf `source` to some places of one tile, which start on a whole vector.
  void relax(Span places, const double* distances, Index source) {
    kernels_.relax(distances, round_up(places.size(), kLanes), source, &keys_[places.begin],
                   &origins_[places.begin]);
    review(places.begin / kTile);
  }

  [[nodiscard]] Index closest() const {
    const double least = kernels_.least(least_keys_.data(), round_up(n_tiles(), kLanes));
    const auto tile =
        std::find(least_keys_.begin(), least_keys_.end(), least) - least_keys_.begin();
    return std::find(keys_.begin() + tile * kTile, keys_.end(), least) - keys_.begin();
  }

  void remove(Index place) {
    const Index last = size() - 1;
    leaves_[place] = leaves_[last];
    origins_[place] = origins_[last];
    keys_[place] = keys_[last];
    keys_[last] = kNaN;  // No distance is below it, and it is never the least.
    leaves_.pop_back();
    review(place / kTile);
    review(last / kTile);
  }

 private:
  void review(Index tile) { least_keys_[tile] = kernels_.least(&keys_[tile * kTile], kTile); }

  const simd::PairKernels& kernels_;
  std::vector<Index> leaves_;
  Buffer<double> keys_;
  Buffer<Index> origins_;
  Buffer<double> least_keys_;  // By tile.
};

class StoredEdges {
 public:
  explicit StoredEdges(const Condensed& condensed) : condensed_(condensed) {}

  [[nodiscard]] double cycles_per_edge() const { return condensed_.count < 1500 ? 3 : 30; }
  void take(Index /*place*/, Index /*last*/) {}

  void offer(Index source, Span tiles, Outside& outside) const {
    double distances[kTile] = {};
    for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
      const Span places = outside.places_of(tile);
      for (Index place = places.begin; place < places.end; ++place)
        distances[place - places.begin] =
            condensed_.distances[pair_position(source, outside.leaf(place), condensed_.count)];
      outside.relax(places, distances, source);
    }
  }

 private:
  Condensed condensed_;
};

class MeasuredEdges {
 public:
  MeasuredEdges(MatrixView points, simd::Norm norm)
      : kernels_(simd::kernels<simd::PairKernels>()),
        points_(points),
        norm_(norm),
        tiles_(in_tiles(points, kLanes)) {
    if (norm != simd::Norm::squares || points.cols < kNarrowestSifted ||
        points.rows < kFewestSifted)
      return;
    sieve_.emplace(points);
    for (Index i = 0; i < points.rows; ++i) sieve_->set_squares(i, 1, &kInfinity);
  }

  [[nodiscard]] double cycles_per_edge() const { return 0.5 + points_.cols / (sieve_ ? 6.0 : 3.0); }

  /// The leaf at `place` joins the tree, and the one at `last` moves there.
  void take(Index place, Index last) {
    double* to = &tiles_[tiled_position(place, 0, points_.cols, kLanes)];
    const double* from = &tiles_[tiled_position(last, 0, points_.cols, kLanes)];
    for (Index j = 0; j < points_.cols; ++j) to[j * kLanes] = from[j * kLanes];
    if (!sieve_) return;
    sieve_->aim_at(place, aim_);
    sieve_->copy(last, place);
    sieve_->hide(last);
  }

  void offer(Index source, Span tiles, Outside& outside) {
    if (!sieve_) {
      for (Index tile = tiles.begin; tile < tiles.end; ++tile)
        measure(source, outside.places_of(tile), outside);
      return;
    }
    const simd::Probe probe = Sieve::probe_reaches(aim_);
    simd::Catch caught;
    for (Index tile = tiles.begin;
         (tile = sieve_->sift(tile, tiles.end, &probe, 1, caught)) < tiles.end; ++tile) {
      const std::uint64_t lanes = caught.lanes[0];
      const Span places{tile * kTile + __builtin_ctzll(lanes) / kLanes * kLanes,
                        (tile + 1) * kTile - __builtin_clzll(lanes)};
      measure(source, places, outside);
      sieve_->set_squares(places.begin, places.size(), outside.keys() + places.begin);
    }
  }

 private:
  void measure(Index source, Span places, Outside& outside) const {
    alignas(simd::kWidestVector) double distances[kTile];
    kernels_.measure(points_[source], &tiles_[places.begin * points_.cols], places.size(),
                     points_.cols, norm_, distances);
    outside.relax(places, distances, source);
  }

  const simd::PairKernels& kernels_;
  MatrixView points_;
  simd::Norm norm_;
  Buffer<double> tiles_;
  std::optional<Sieve> sieve_;
  Sieve::Aim aim_;
};

template <class Edges>
Merges grow(Edges edges, Index count, const Context& context) {
  Merges merges;
  merges.reserve(count);
  Outside outside(count);
  Crew crew;
  const auto cycles_per_step = [&] { return edges.cycles_per_edge() * outside.size(); };
  crew.stand_by(context, cycles_per_step(), [&] {
    for (Index place = 0; outside.size() > 1;) {
      const Index source = outside.leaf(place);
      edges.take(place, outside.size() - 1);
      outside.remove(place);
      const Span tiles{0, outside.n_tiles()};
      const int team = crew.parts_for(cycles_per_step());
      crew.share(team,
                 [&](int part) { edges.offer(source, share_of(tiles, part, team), outside); });
      place = outside.closest();
      record(merges, outside.edge(place), count - 1, context);
      if (outside.size() % kStepsPerPoll == 0) context.poll();
    }
  });
  sort_by_height(merges);
  return merges;
}

}  // namespace

Merges spanning_tree(MatrixView points, simd::Norm norm, const Context& context) {
  return grow(MeasuredEdges(points, norm), points.rows, context);
}

Merges spanning_tree(const Condensed& condensed, const Context& context) {
  return grow(StoredEdges(condensed), condensed.count, context);
}

}  // namespace protosom::agglomerative
