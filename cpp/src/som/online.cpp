#include "som/online.hpp"

#include "quantize/codebook.hpp"
#include "quantize/metric.hpp"
#include "quantize/row_reader.hpp"
#include "simd/online.hpp"
#include "som/neighborhood.hpp"

namespace protosom {
namespace {

using simd::kOnlineTileUnits;

// Sigma moves in this many stages at least, each of which tabulates the neighbourhood once.
constexpr Index kSigmaStages = 500;

// The neighbourhood by offset from the winner, so that any winner's is a window on it. There is one
// table for winners in shifted rows and one for the others.
class PullTable {
 public:
  PullTable(const Grid& grid, Neighborhood neighborhood)
      : grid_(grid),
        neighborhood_(neighborhood),
        stride_(2 * grid.cols() - 1),
        size_((2 * grid.rows() - 1) * stride_),
        pulls_((grid.hexagonal() ? 2 : 1) * size_ + simd::kMostDoubleLanes) {}

  void fill(double sigma) {
    const Index rows = grid_.rows();
    const Index cols = grid_.cols();
    const bool factorises = neighborhood_ == Neighborhood::gaussian;
    std::vector<double> across(2 * cols);  // By half units: a factor, or else a squared distance.
    for (Index h = 0; h < 2 * cols; ++h)
      across[h] = factorises ? pull(neighborhood_, grid_.squared_across(h), sigma)
                             : grid_.squared_across(h);
    double* out = pulls_.data();
    for (Index shift = 0; shift < (grid_.hexagonal() ? 2 : 1); ++shift) {
      for (Index r = 1 - rows; r < rows; ++r) {
        const double down = grid_.squared_down(r);
        const double factor = pull(neighborhood_, down, sigma);
        const Index offset = grid_.row_shift(std::abs(r + shift)) - shift;
        for (Index c = 1 - cols; c < cols; ++c) {
          const double part = across[std::abs(2 * c + offset)];
          const double value = factorises ? factor * part : pull(neighborhood_, down + part, sigma);
          *out++ = value < kFaintestPull ? 0 : value;
        }
      }
    }
  }

  [[nodiscard]] simd::Lesson lesson(const double* row, Index winner, double rate) const {
    const Index r = winner / grid_.cols();
    const Index c = winner % grid_.cols();
    const Index corner = (grid_.rows() - 1 - r) * stride_ + grid_.cols() - 1 - c;
    return {row, &pulls_[grid_.row_shift(r) * size_ + corner], stride_, rate};
  }

 private:
  const Grid& grid_;
  Neighborhood neighborhood_;
  Index stride_;
  Index size_;
  std::vector<double> pulls_;
};

}  // namespace

double run_online_epoch(Matrix& prototypes, const Rows& rows, const Grid& grid,
                        const SomOptions& options, const Schedule& schedule, Index epoch,
                        Random& random, const Context& context) {
  const Index width = rows.width;
  const auto step_map = simd::kernels<simd::OnlineKernels>().step;
  Buffer<double> tiles = in_tiles(prototypes, kOnlineTileUnits);
  Buffer<double> rates(round_up(grid.size(), kOnlineTileUnits) + simd::kMostDoubleLanes);
  Buffer<double> scores(rates.size());
  const simd::OnlineMap map{tiles.data(), rates.data(), scores.data(), grid.rows(),
                            grid.cols(),  width,        options.metric};
  PullTable pulls(grid, options.neighborhood);
  const Index stage = std::max<Index>(1, schedule.shrinking_steps() / kSigmaStages);

  // A row's lesson is applied during the search for the next, so each outlives its block.
  std::vector<double> taught(width);
  simd::Lesson lesson = pulls.lesson(taught.data(), 0, 0);
  bool taught_gaps = false;

  const std::vector<Index> order = draw_evenly(rows, schedule.steps_per_epoch(), random);
  const auto n_drawn = static_cast<Index>(order.size());
  RowReader reader(rows);
  double error = 0;
  Index n_values = 0;
  Index n_taught = 0;
  for (Index first = 0; first < n_drawn; first += kBlockRows) {
    const Block block = reader.gather(&order[first], std::min(kBlockRows, n_drawn - first));
    for (Index i = 0; i < block.count; ++i) {
      const double* row = block.values + i * width;
      const Index n_observed = block.has_gaps ? count_observed(row, width) : width;
      if (n_observed == 0) continue;
      const bool gaps = n_observed < width;
      const Index winner = step_map(map, lesson, row, gaps || taught_gaps, n_taught % 2 == 1);

      const Index step = epoch * schedule.steps_per_epoch() + first + i;
      if (n_taught++ % stage == 0) pulls.fill(schedule.sigma(step));
      lesson = pulls.lesson(row, winner, schedule.learning_rate(step));
      taught_gaps = gaps;
      const double* won = &tiles[tiled_position(winner, 0, width, kOnlineTileUnits)];
      for (Index j = 0; j < width; ++j)
        error += std::max(0.0, square(row[j] - won[j * kOnlineTileUnits]));
      n_values += n_observed;
    }
    if (lesson.row != taught.data()) std::copy_n(lesson.row, width, taught.data());
    lesson.row = taught.data();
    context.poll();
  }
  step_map(map, lesson, lesson.row, taught_gaps, false);

  for (Index k = 0; k < prototypes.rows; ++k)
    for (Index j = 0; j < width; ++j)
      prototypes[k][j] = tiles[tiled_position(k, j, width, kOnlineTileUnits)];
  return error / static_cast<double>(std::max<Index>(1, n_values));
}

}  // namespace protosom
