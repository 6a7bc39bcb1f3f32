#include "protosom/som.hpp"

#include <cmath>
#include <numeric>

#include "quantize/metric.hpp"
#include "quantize/placement.hpp"
#include "som/online.hpp"
#include "som/start.hpp"
#include "support/arithmetic.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

// The root mean square of the prototypes' moves, over that of their distances from their mean.
double relative_movement(const Matrix& before, const Matrix& after) {
  std::vector<double> mean(after.cols);
  for (Index k = 0; k < after.rows; ++k)
    for (Index j = 0; j < after.cols; ++j) mean[j] += after[k][j];
  for (double& sum : mean) sum /= static_cast<double>(after.rows);
  double moved = 0;
  double spread = 0;
  for (Index k = 0; k < after.rows; ++k) {
    for (Index j = 0; j < after.cols; ++j) {
      moved += square(after[k][j] - before[k][j]);
      spread += square(after[k][j] - mean[j]);
    }
  }
  return moved == 0 ? 0 : std::sqrt(moved / (spread > 0 ? spread : moved));
}

}  // namespace

Som train_som(const Rows& rows, const SomOptions& options, const Context& context) {
  const Index n_present = rows.count_present();
  require(n_present > 0, "there is no row of positive weight");
  const Rows compared = as_compared(rows, options.metric);
  Random random(options.seed);
  const Columns columns = describe_columns(compared, context);
  require_learnable(columns);
  const double observed = std::accumulate(columns.weights.begin(), columns.weights.end(), 0.0);
  MapStart start = start_map(compared, columns, options, random, context);
  if (rows.is_float) round_to_float(start.prototypes);
  const Schedule schedule(options, start.grid, n_present);

  Som som{start.grid,
          start.prototypes,
          std::move(start.prototypes),
          std::vector<Label>(rows.count, kNoLabel),
          {}};
  Matrix before;
  for (Index epoch = 0; epoch < schedule.n_epochs(); ++epoch) {
    before = som.prototypes;
    const double sigma = schedule.sigma((epoch + 1) * schedule.steps_per_epoch() - 1);
    double error = 0;  // Mean square per observed value.
    if (options.algorithm == SomAlgorithm::batch) {
      const Summary summary = summarise(rows, before, options.metric, som.labels.data(), context);
      update_som(som.prototypes, summary.totals, som.grid, options.neighborhood, sigma, context);
      error = squared_error(summary.totals, before, columns) / observed;
    } else {
      error = run_online_epoch(som.prototypes, compared, som.grid, options, schedule, epoch, random,
                               context);
    }
    const double movement = relative_movement(before, som.prototypes);
    som.history.sigma.push_back(sigma);
    som.history.rms_error.push_back(std::sqrt(error * rows.width));
    som.history.movement.push_back(movement);
    context.report(epoch + 1, schedule.n_epochs());
    if (options.tol > 0 && movement <= options.tol && schedule.is_settling(epoch)) break;
  }

  if (rows.is_float) round_to_float(som.prototypes);
  som.labels = std::vector<Label>();  // Frees them: never two sets of labels at once.
  som.labels = nearest(rows, som.prototypes, {options.metric}, context).best;
  return som;
}

std::vector<double> u_matrix(MatrixView prototypes, const Grid& grid, Metric metric) {
  require(prototypes.rows == grid.size(), "there are ", prototypes.rows, " prototypes for ",
          grid.size(), " units");
  const Matrix compared = as_compared(prototypes, prototypes.cols, metric);
  std::vector<double> heights(grid.size());
  for (Index k = 0; k < grid.size(); ++k) {
    const std::vector<Index> neighbours = grid.neighbours(k);
    for (const Index other : neighbours)
      heights[k] += distance_between(compared[k], compared[other], compared.cols, metric) /
                    static_cast<double>(neighbours.size());
  }
  return heights;
}

}  // namespace protosom
