#include "agglomerative/stored.hpp"

#include <cmath>

#include "agglomerative/condensed.hpp"

namespace protosom::agglomerative {
namespace {

constexpr Index kFetchAhead = 24;      // Rows: enough misses in flight to keep the memory busy.
constexpr Index kCachedLeaves = 1500;  // The matrix of fewer stays in cache.

LanceWilliams ward_coefficients(double a, double b, double c) {
  const double per_weight = 1 / (a + b + c);
  return {(a + c) * per_weight, (b + c) * per_weight, -c * per_weight, 0};
}

// For merging clusters of weights a and b, by any method but Ward's.
LanceWilliams coefficients_of(const LinkageOptions& options, double a, double b) {
  const double share_a = a / (a + b);
  const double share_b = b / (a + b);
  const auto flexible = [](double beta, double part_a, double part_b) {
    return LanceWilliams{(1 - beta) * part_a, (1 - beta) * part_b, beta, 0};
  };
  switch (options.method) {
    case LinkageMethod::single:
      return {0.5, 0.5, 0, -0.5};
    case LinkageMethod::complete:
      return {0.5, 0.5, 0, 0.5};
    case LinkageMethod::average:
      return flexible(options.beta.value_or(0), share_a, share_b);
    case LinkageMethod::weighted:
      return {0.5, 0.5, 0, 0};
    case LinkageMethod::centroid:
      return {share_a, share_b, -share_a * share_b, 0};
    case LinkageMethod::median:
      return {0.5, 0.5, -0.25, 0};
    case LinkageMethod::flexible:
      return flexible(options.beta.value_or(-0.25), 0.5, 0.5);
    default:
      return options.coefficients;
  }
}

// Gamma is folded into the alphas, so that single and complete linkage pick a value unrounded.
double recur(const LanceWilliams& by, double ac, double bc, double ab) {
  const double tilt = by.gamma * std::copysign(1.0, ac - bc);
  return (by.alpha_a + tilt) * ac + (by.alpha_b - tilt) * bc + by.beta * ab;
}

}  // namespace

StoredClusters::StoredClusters(double* matrix, std::vector<double> weights,
                               const LinkageOptions& options, const Context& context)
    : matrix_(matrix),
      count_(static_cast<Index>(weights.size())),
      weights_(std::move(weights)),
      options_(options),
      context_(context),
      live_(first_indices(count_)) {
  const bool weighted = std::count(weights_.begin(), weights_.end(), 1) < count_;
  if (options.method == LinkageMethod::ward && weighted) weigh_for_ward();
}

void StoredClusters::weigh_for_ward() {
  for_chunks(context_, Chunks(count_, 2.0 * count_), [&](Span rows) {
    for (Index a = rows.begin; a < rows.end; ++a)
      for (Index b = a + 1; b < count_; ++b)
        matrix_[row_offset(a, count_) + b] *=
            2 * weights_[a] * weights_[b] / (weights_[a] + weights_[b]);
  });
}

bool StoredClusters::reducible() const {
  const LinkageMethod method = options_.method;
  if (method == LinkageMethod::average || method == LinkageMethod::flexible)
    return options_.beta.value_or(0) <= 0;
  return method != LinkageMethod::centroid && method != LinkageMethod::median &&
         method != LinkageMethod::custom;
}

double StoredClusters::cycles_per_step() const {
  return count_ < kCachedLeaves ? 0 : 20.0 * live_.size();
}

double StoredClusters::distance(Index a, Index b, double /*limit*/) const {
  return matrix_[pair_position(a, b, count_)];
}

Index StoredClusters::place_of(Index id) const {
  return std::lower_bound(live_.begin(), live_.end(), id) - live_.begin();
}

Neighbor StoredClusters::nearest(Index id, Scope scope) const {
  Neighbor best;
  const auto offer = [&](Index position, Index other) { best.offer({matrix_[position], other}); };
  const auto own = live_.begin() + place_of(id);
  if (scope == Scope::everywhere)
    std::for_each(live_.begin(), own, [&](Index c) { offer(row_offset(c, count_) + id, c); });
  const Index offset = row_offset(id, count_);
  std::for_each(own + 1, live_.end(), [&](Index c) { offer(offset + c, c); });
  return best;
}

void StoredClusters::search(const Index* ids, Index count, Scope scope, Neighbor* found) {
  if (count == 1) {
    *found = *ids == newest_ ? newest_neighbor_ : nearest(*ids, scope);
    return;
  }
  for_chunks(context_, Chunks(count, static_cast<double>(live_.size())), [&](Span span) {
    for (Index i = span.begin; i < span.end; ++i) found[i] = nearest(ids[i], scope);
  });
}

// Rewrites the dissimilarities from `a` to the clusters at some places. Those below `b` lie down a
// column, a cache miss each, and that is most of the method's time.
template <class Coefficients>
Neighbor StoredClusters::update(Index a, Index b, Span places, Coefficients coefficients_for) {
  double* const matrix = matrix_;
  const Index* const live = live_.data();
  const Index n = count_;
  const Index row_a = row_offset(a, n);
  const Index row_b = row_offset(b, n);
  const double ab = matrix[row_a + b];
  Neighbor best;
  const auto rewrite = [&](Index c, Index ac, Index bc) {
    const double value = recur(coefficients_for(c), matrix[ac], matrix[bc], ab);
    matrix[ac] = value;
    best.offer({value, c});
  };
  const auto row_ahead = [&](Index place) {
    return row_offset(live[std::min(place + kFetchAhead, places.end - 1)], n);
  };
  Index place = places.begin;
  for (; place < places.end && live[place] < a; ++place) {
    __builtin_prefetch(matrix + (row_ahead(place) + a));
    __builtin_prefetch(matrix + (row_ahead(place) + b));
    const Index row = row_offset(live[place], n);
    rewrite(live[place], row + a, row + b);
  }
  if (place < places.end && live[place] == a) ++place;
  for (; place < places.end && live[place] < b; ++place) {
    __builtin_prefetch(matrix + (row_ahead(place) + b));
    rewrite(live[place], row_a + live[place], row_offset(live[place], n) + b);
  }
  for (; place < places.end; ++place)
    rewrite(live[place], row_a + live[place], row_b + live[place]);
  return best;
}

void StoredClusters::merge(Index a, Index b) {
  const Index n_below_b = place_of(b);
  live_.erase(live_.begin() + n_below_b);
  const auto n_live = static_cast<Index>(live_.size());
  const double weight_a = weights_[a];
  const double weight_b = weights_[b];
  const LanceWilliams fixed = coefficients_of(options_, weight_a, weight_b);
  const auto update_places = [&](Span places) {
    if (options_.method != LinkageMethod::ward)
      return update(a, b, places, [fixed](Index /*c*/) { return fixed; });
    return update(a, b, places,
                  [&](Index c) { return ward_coefficients(weight_a, weight_b, weights_[c]); });
  };

  // Each thread takes a like share of the three stretches, whose costs differ.
  const Index n_below_a = place_of(a);
  const int team = crew().parts_for(cycles_per_step());
  if (team == 1) {
    newest_neighbor_ = update_places({0, n_live});
  } else {
    const Span stretches[] = {{0, n_below_a}, {n_below_a, n_below_b}, {n_below_b, n_live}};
    std::vector<Neighbor> parts(3 * team);
    crew().share(team, [&](int part) {
      for (int s = 0; s < 3; ++s)
        parts[s * team + part] = update_places(share_of(stretches[s], part, team));
    });
    newest_neighbor_ = Neighbor::closest(parts);
  }
  newest_ = a;
  weights_[a] += weight_b;
}

}  // namespace protosom::agglomerative
