#include "superclasses/class_count.hpp"

#include <cmath>

#include "protosom/accumulate.hpp"
#include "simd/products.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace protosom {
namespace {

constexpr double kWeakSilhouette = 0.25;
// In few dimensions even one cloud has silhouettes of 0.3 to 0.6: groups must beat it.
constexpr double kLeadOverCloud = 0.03;
constexpr Index kMostCloudPoints = 400;
constexpr int kClouds = 3;
constexpr Index kUnitsAtOnce = 64;

Rows weighted_means(const Units& units) {
  Rows rows(units.means);
  rows.weights = units.weights.data();
  return rows;
}

double total(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

double mean_variance(const Units& units) {
  return std::inner_product(units.weights.begin(), units.weights.end(), units.variances.begin(),
                            0.0) /
         total(units.weights);
}

// One unit's silhouette, given its weighted distances to the rows of each unit, its own included.
double silhouette_of(Index unit, const double* weighted_distances, double own_row,
                     const Partition& labels, const std::vector<double>& class_weights) {
  double sums[kMostAutoClasses] = {};
  for (std::size_t other = 0; other < labels.size(); ++other)
    sums[labels[other]] += weighted_distances[other];
  const Label own = labels[unit];
  const double companions = class_weights[own] - own_row;
  if (companions <= 1e-9 * class_weights[own]) return 0;
  const double within = sums[own] / companions;
  double nearest_other = kInfinity;
  for (Label c = 0; c < static_cast<Label>(class_weights.size()); ++c)
    if (c != own) nearest_other = std::min(nearest_other, sums[c] / class_weights[c]);
  return nearest_other == within ? 0 : (nearest_other - within) / std::max(nearest_other, within);
}

double best_ward_silhouette(const Units& units, const Context& context) {
  LinkageOptions ward;
  ward.method = LinkageMethod::ward;
  const Matrix tree = linkage(weighted_means(units), ward, context);
  std::vector<Partition> partitions;
  for (Index k = 1; k <= std::min(kMostAutoClasses, units.count()); ++k)
    partitions.push_back(cut(tree, k));
  const auto scores = silhouettes(units, partitions, context);
  return *std::max_element(scores.begin(), scores.end());
}

// Units at the origin, as large and as blurred as the given ones.
Units empty_cloud(const Units& units) {
  const Index count = std::min(units.count(), kMostCloudPoints);
  return {{},
          std::vector<double>(count, 1),
          std::vector<double>(count, total(units.sizes) / units.count()),
          std::vector<double>(count, mean_variance(units)),
          Matrix(count, units.means.cols)};
}

// A sum of many random multiples of the deviations is Gaussian, with their covariance.
Units gaussian_cloud(const Units& units, const Columns& columns, Random& random) {
  const Index width = units.means.cols;
  Matrix deviations = units.means;
  for (Index u = 0; u < units.count(); ++u)
    for (Index j = 0; j < width; ++j)
      deviations[u][j] =
          (deviations[u][j] - columns.means[j]) * std::sqrt(units.weights[u] / columns.weights[j]);
  Units cloud = empty_cloud(units);
  std::vector<double> multiples(units.count());
  for (Index c = 0; c < cloud.count(); ++c) {
    for (double& multiple : multiples)
      multiple = (random.uniform() + random.uniform() - 1) * std::sqrt(6.0);
    simd::kernels<simd::ProductKernels>().add_product(1, width, units.count(),
                                                      {multiples.data(), 0, 1}, deviations[0],
                                                      width, cloud.means[c], width);
  }
  return cloud;
}

// Independent columns with the given variances.
Units uniform_cloud(const Units& units, const Columns& columns, Random& random) {
  Units cloud = empty_cloud(units);
  for (Index c = 0; c < cloud.count(); ++c)
    for (Index j = 0; j < cloud.means.cols; ++j)
      cloud.means[c][j] = random.uniform() * std::sqrt(12 * columns.variances[j]);
  return cloud;
}

}  // namespace

std::vector<double> explained_inertias(const Units& units,
                                       const std::vector<Partition>& partitions) {
  Rows rows = weighted_means(units);
  const Columns columns = describe_columns(rows);
  rows.shift = columns.means.data();
  const double inertia = (total(columns.variances) + mean_variance(units)) * total(units.weights);
  std::vector<double> shares{0};
  for (Index k = 2; k <= static_cast<Index>(partitions.size()); ++k) {
    const Totals totals = accumulate(rows, partitions[k - 1].data(), k);
    double between = 0;
    for (Index c = 0; c < k; ++c)
      for (Index j = 0; j < rows.width; ++j)
        between += totals.sums[c][j] * (totals.sums[c][j] / totals.weights[c]);
    shares.push_back(inertia > 0 ? std::min(1.0, between / inertia) : 0);
  }
  return shares;
}

std::vector<double> silhouettes(const Units& units, const std::vector<Partition>& partitions,
                                const Context& context) {
  const Index count = units.count();
  const Index n_cuts = std::min<Index>(kMostAutoClasses, partitions.size());
  std::vector<std::vector<double>> class_weights;
  for (Index k = 0; k < n_cuts; ++k) {
    class_weights.emplace_back(k + 1);
    for (Index u = 0; u < count; ++u) class_weights[k][partitions[k][u]] += units.weights[u];
  }

  const auto add_units = [&](Span span, Matrix& lines, Sums& part) {
    distances(Rows(units.means[span.begin], span.size(), units.means.cols), units.means,
              Metric::euclidean, lines[0], {1, {}, {}});
    for (Index u = span.begin; u < span.end; ++u) {
      double* line = lines[u - span.begin];
      for (Index o = 0; o < count; ++o)
        line[o] =
            units.weights[o] * std::sqrt(square(line[o]) + units.variances[u] + units.variances[o]);
      // A row is compared with the other rows of its unit, not with itself.
      const double own_share = std::min(1.0, 1 / units.sizes[u]);
      line[u] *= std::sqrt(1 - own_share);
      for (Index k = 1; k < n_cuts; ++k)
        part.values[k] += units.weights[u] * silhouette_of(u, line, own_share * units.weights[u],
                                                           partitions[k], class_weights[k]);
    }
  };
  Sums sums = fold_chunks(
      context, Chunks(count, count * (units.means.cols / 4.0 + 4 * n_cuts), kUnitsAtOnce),
      [&] { return Sums(n_cuts); }, [&] { return Matrix(kUnitsAtOnce, count); },
      [&](Span span, Matrix& lines, Sums& part) {
        for (Index first = span.begin; first < span.end; first += kUnitsAtOnce)
          add_units({first, std::min(span.end, first + kUnitsAtOnce)}, lines, part);
      });
  for (double& sum : sums.values) sum /= class_weights[0][0];
  return sums.values;
}

Index choose_class_count(const std::vector<double>& silhouettes,
                         const std::vector<double>& explained) {
  const auto n_cuts = static_cast<Index>(silhouettes.size());
  if (n_cuts == 1) return 1;
  const auto best = std::max_element(silhouettes.begin() + 1, silhouettes.end());
  Index chosen = best - silhouettes.begin() + 1;
  if (*best >= kWeakSilhouette) return chosen;
  const auto gain = [&](Index k) { return std::max(1e-12, explained[k - 1] - explained[k - 2]); };
  double steepest = 0;
  for (Index k = 3; k <= 8 && k < n_cuts; ++k) {
    if (gain(k) / gain(k + 1) <= steepest) continue;
    steepest = gain(k) / gain(k + 1);
    chosen = k;
  }
  return chosen;
}

bool has_natural_groups(const Units& units, double other_silhouette, const Context& context) {
  const double best = std::max(other_silhouette, best_ward_silhouette(units, context));
  if (best < kWeakSilhouette) return false;
  Random random(0);
  const Columns columns = describe_columns(weighted_means(units));
  for (const auto draw : {gaussian_cloud, uniform_cloud}) {
    double by_chance = 0;
    for (int c = 0; c < kClouds; ++c)
      by_chance += best_ward_silhouette(draw(units, columns, random), context) / kClouds;
    if (best < by_chance + kLeadOverCloud) return false;
  }
  return true;
}

}  // namespace protosom
