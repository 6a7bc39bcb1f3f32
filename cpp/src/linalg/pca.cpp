#include "linalg/pca.hpp"

#include <cmath>

#include "linalg/eigenpairs.hpp"
#include "quantize/metric.hpp"
#include "quantize/row_reader.hpp"
#include "simd/products.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

constexpr Index kWidestDecomposed = 256;
constexpr Index kMostLanczosSteps = 48;
constexpr double kRoundingOnly = 1e-12;  // A share of the first variance that means "none".

// Folds body(deviations, count, sums) over blocks of sqrt(w / total weight) (x - mean), gaps at 0.
template <class Body>
std::vector<double> fold_deviations(const Rows& rows, const std::vector<double>& mean, Index n_sums,
                                    double cycles_per_row, const Context& context, Body body) {
  const Index width = rows.width;
  double total = 0;
  for (Index i = 0; i < rows.count; ++i) total += rows.weight(i);
  const double equal_share = std::sqrt(1 / total);

  return fold_chunks(
             context, Chunks(rows.count, cycles_per_row, 4 * kBlockRows),
             [&] { return Sums(n_sums); },
             [&] { return std::pair(RowReader(rows), Buffer<double>(kBlockRows * width)); },
             [&](Span span, std::pair<RowReader, Buffer<double>>& scratch, Sums& part) {
               double* deviations = scratch.second.data();
               scratch.first.for_blocks(span, [&](const Block& block, Index first) {
                 for (Index i = 0; i < block.count; ++i) {
                   const double share =
                       rows.weights ? std::sqrt(rows.weights[first + i] / total) : equal_share;
                   for (Index j = 0; j < width; ++j)
                     deviations[i * width + j] = share * (block.values[i * width + j] - mean[j]);
                 }
                 if (block.has_gaps)
                   std::replace_if(
                       deviations, deviations + block.count * width,
                       [](double x) { return std::isnan(x); }, 0.0);
                 body(deviations, block.count, part.values.data());
               });
             })
      .values;
}

Eigenpairs decompose_covariance(const Rows& rows, const std::vector<double>& mean,
                                const Context& context) {
  constexpr Index strip = 32;
  const Index width = rows.width;
  const auto add_product = simd::kernels<simd::ProductKernels>().add_product;
  const auto covariance = fold_deviations(
      rows, mean, width * width, static_cast<double>(width) * (3 + width / 12.0), context,
      [&](const double* deviations, Index count, double* sums) {
        for (Index j = 0; j < width; j += strip)  // Strips that cover the lower triangle.
          add_product(width - j, std::min(strip, width - j), count, {deviations + j, 1, width},
                      deviations + j, width, sums + j * width + j, width);
      });
  return eigenpairs({covariance.data(), width, width});
}

Eigenpairs iterate_on_rows(const Rows& rows, const std::vector<double>& mean,
                           const Context& context) {
  const Index width = rows.width;
  const auto& kernels = simd::kernels<simd::ProductKernels>();
  return leading_eigenpairs(width, kMostLanczosSteps, [&](const double* vector) {
    return fold_deviations(rows, mean, width, 2.0 * width, context,
                           [&](const double* deviations, Index count, double* sums) {
                             double scores[kBlockRows];
                             for (Index i = 0; i < count; ++i)
                               scores[i] = kernels.dot(deviations + i * width, vector, width);
                             kernels.add_product(1, width, count, {scores, 0, 1}, deviations, width,
                                                 sums, width);
                           });
  });
}

PrincipalPlane plane_of(const Eigenpairs& pairs, const std::vector<double>& mean) {
  const Index width = pairs.vectors.cols;
  PrincipalPlane plane{mean, {0, 0}, Matrix(2, width)};
  for (Index axis = 0; axis < std::min<Index>(2, width); ++axis) {
    if (pairs.values[axis] > kRoundingOnly * pairs.values[0])
      plane.variances[axis] = pairs.values[axis];
    std::copy_n(pairs.vectors[axis], width, plane.axes[axis]);
  }
  return plane;
}

}  // namespace

PrincipalPlane principal_plane(const Rows& rows, const Columns& columns, const Context& context) {
  const auto solve = rows.width <= kWidestDecomposed ? decompose_covariance : iterate_on_rows;
  return plane_of(solve(rows, columns.means, context), columns.means);
}

PrincipalPlane principal_plane(const RemoteRows& rows, Metric metric, const Columns& columns,
                               const Context& context) {
  const Index width = rows.sample.width;
  if (width > kWidestDecomposed)
    return principal_plane(as_compared(rows.sample, metric), columns, context);
  Totals totals = rows.total({false, true, true, {columns.means.data(), 1, width}}, metric);
  for (double& value : totals.scatter.values) value /= totals.weights[0];
  return plane_of(eigenpairs({totals.scatter[0], width, width}), columns.means);
}

PrincipalPlane principal_plane(const Rows& rows, const Context& context) {
  require(rows.count_present() > 0, "there is no row of positive weight");
  return principal_plane(rows, describe_columns(rows, context), context);
}

}  // namespace protosom
