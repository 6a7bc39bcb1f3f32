#include "som/online.hpp"

#include "quantize/metric.hpp"
#include "quantize/packing.hpp"
#include "quantize/row_reader.hpp"
#include "simd/online.hpp"
#include "som/neighborhood.hpp"
#include "support/crew.hpp"

namespace protosom {
namespace {

using simd::kOnlineTileUnits;

// Sigma moves in this many stages at least, each of which tabulates the neighbourhood once.
constexpr Index kSigmaStages = 500;

// The neighbourhood by offset from the winner, so that any winner's is a window on it. An offset in
// unit numbers stands for two on the grid, one to the left and one to the right, so there is a
// table for each; and again for winners in shifted rows.
class alignas(64) PullTable {
 public:
  PullTable(const Grid& grid, Neighborhood neighborhood)
      : grid_(grid),
        neighborhood_(neighborhood),
        size_(2 * grid.size() + kOnlineTileUnits),
        pulls_((grid.hexagonal() ? 4 : 2) * size_) {}

  void fill(double sigma) {
    const Index rows = grid_.rows();
    const Index cols = grid_.cols();
    const bool factorises = neighborhood_ == Neighborhood::gaussian;
    std::vector<double> across(2 * cols);  // By half units: a factor, or else a squared distance.
    for (Index h = 0; h < 2 * cols; ++h)
      across[h] = factorises ? pull(neighborhood_, grid_.squared_across(h), sigma)
                             : grid_.squared_across(h);

    for (Index shift = 0; shift < (grid_.hexagonal() ? 2 : 1); ++shift) {
      for (Index r = 1 - rows; r < rows; ++r) {
        const double down = grid_.squared_down(r);
        const double factor = pull(neighborhood_, down, sigma);
        const Index offset = grid_.row_shift(std::abs(r + shift)) - shift;
        for (Index c = 1 - cols; c < cols; ++c) {
          const double part = across[std::abs(2 * c + offset)];
          const double value = factorises ? factor * part : pull(neighborhood_, down + part, sigma);
          pulls_[middle(shift, c >= 0) + r * cols + c] = value < kFaintestPull ? 0 : value;
        }
      }
    }
  }

  [[nodiscard]] simd::Lesson lesson(const double* row, Index winner, double rate) const {
    const Index shift = grid_.row_shift(winner / grid_.cols());
    return {row, &pulls_[middle(shift, false) - winner], &pulls_[middle(shift, true) - winner],
            static_cast<double>(winner % grid_.cols()), rate};
  }

 private:
  [[nodiscard]] Index middle(Index shift, bool right) const {
    return (2 * shift + (right ? 1 : 0)) * size_ + grid_.size();
  }

  const Grid& grid_;
  Neighborhood neighborhood_;

  Index size_;
  std::vector<double> pulls_;
};

// A row that has found its winner, and is yet to be learnt.
struct Taught {
  const double* row;
  double rate;
  Label winner;
  bool gaps;
};

// The prototypes in the kernels' layout, cut into a part per thread. A unit's arithmetic is the
// same in any part, so the cut changes no bit. Aligned, to share no line with what a step writes.
class alignas(64) TiledMap {
 public:
  TiledMap(const Matrix& prototypes, const Grid& grid, const PullTable& pulls, Metric metric,
           int n_parts)
      : tiles_(in_tiles(prototypes, kOnlineTileUnits)),
        columns_(round_up(grid.size(), kOnlineTileUnits)),
        pulls_(pulls),
        width_(prototypes.cols) {
    for (Index k = 0; k < grid.size(); ++k) columns_[k] = static_cast<double>(k % grid.cols());
    for (int p = 0; p < n_parts; ++p) {
      const Span own = share_of({0, divide_up(grid.size(), kOnlineTileUnits)}, p, n_parts);
      parts_.push_back({tiles_.data(), columns_.data(), own.begin * kOnlineTileUnits,
                        std::min(grid.size(), own.end * kOnlineTileUnits), width_, metric});
    }
  }

  // Learns the taught row, and returns the winner for `next`.
  simd::Winner step(Crew& crew, const Taught& taught, const double* next, bool gaps,
                    bool backwards) {
    gaps |= taught.gaps;
    return crew.least(
        static_cast<int>(parts_.size()), [this, taught, next, gaps, backwards](int part) {
          // The row after, which another core has written.
          for (Index j = 0; part > 0 && j < width_; j += 8) __builtin_prefetch(next + width_ + j);
          return step_(parts_[part], pulls_.lesson(taught.row, taught.winner, taught.rate), next,
                       gaps, backwards);
        });
  }

  [[nodiscard]] double at(Index unit, Index column) const {
    return tiles_[tiled_position(unit, column, width_, kOnlineTileUnits)];
  }

  [[nodiscard]] double squared_error(const double* row, simd::Winner winner) const {
    if (parts_[0].metric == Metric::euclidean) return winner.score;
    double sum = 0;
    for (Index j = 0; j < width_; ++j) sum += std::max(0.0, square(row[j] - at(winner.unit, j)));
    return sum;
  }

 private:
  decltype(simd::OnlineKernels::step) step_ = simd::kernels<simd::OnlineKernels>().step;
  Buffer<double> tiles_, columns_;
  const PullTable& pulls_;
  Index width_;
  Buffer<simd::OnlineMap> parts_;
};

// Returns the mean square of the differences between observed values and their winners.
double teach(TiledMap& map, Crew& crew, PullTable& pulls, const Rows& rows,
             const std::vector<Index>& order, const Schedule& schedule, Index epoch,
             const Context& context) {
  const Index width = rows.width;
  const Index stage = std::max<Index>(1, schedule.shrinking_steps() / kSigmaStages);
  // A row is learnt during the search for the next, so the last of a block outlives it.
  std::vector<double> kept(width);
  Taught taught{kept.data(), 0, 0, false};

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
      const Index step = epoch * schedule.steps_per_epoch() + first + i;
      const double rate = schedule.learning_rate(step);
      const simd::Winner winner = map.step(crew, taught, row, gaps, n_taught % 2 == 1);

      if (n_taught++ % stage == 0) pulls.fill(schedule.sigma(step));
      taught = {row, rate, static_cast<Label>(winner.unit), gaps};
      error += map.squared_error(row, winner);
      n_values += n_observed;
    }
    if (taught.row != kept.data()) std::copy_n(taught.row, width, kept.data());
    taught.row = kept.data();
    context.poll();
  }
  map.step(crew, taught, taught.row, false, false);
  return error / static_cast<double>(std::max<Index>(1, n_values));
}

}  // namespace

double run_online_epoch(Matrix& prototypes, const Rows& rows, const Grid& grid,
                        const SomOptions& options, const Schedule& schedule, Index epoch,
                        Random& random, const Context& context) {
  const std::vector<Index> order = draw_evenly(rows, schedule.steps_per_epoch(), random);
  const double cycles =
      2.0 * prototypes.values.size();  // A part of a step also gains a cache of its own.
  PullTable pulls(grid, options.neighborhood);
  double error = 0;
  Crew crew;
  crew.stand_by(context, cycles, [&] {
    const Index n_parts =
        std::min<Index>(crew.parts_for(cycles), divide_up(grid.size(), kOnlineTileUnits));
    TiledMap map(prototypes, grid, pulls, options.metric, static_cast<int>(n_parts));
    error = teach(map, crew, pulls, rows, order, schedule, epoch, context);
    for (Index k = 0; k < prototypes.rows; ++k)
      for (Index j = 0; j < prototypes.cols; ++j) prototypes[k][j] = map.at(k, j);
  });
  return error;
}

}  // namespace protosom
