#include "divisive/space.hpp"

#include <cmath>

#include "simd/intervals.hpp"
#include "simd/products.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

constexpr Index kMostIntervalRows = 100'000;
constexpr std::size_t kMostStoredCategories = 24;
constexpr Index kWidestUnrotated = 128;

std::vector<double> read_half_widths(const Rows& rows, const SortedTable& table, Index column) {
  require(table.count() <= kMostIntervalRows,
          "intervals take time in the square of the rows: ", table.count(),
          " rows are over the limit of ", kMostIntervalRows);
  std::vector<double> half_widths;
  for (const Index row : table.sources()) {
    const double low = rows.cell(row, column);
    const double high = rows.cell(row, column + 1);
    if (low > high)
      refuse("row ", row, ", column ", column, " is ", low, ", above its interval's upper end ",
             high);
    half_widths.push_back((high - low) / 2 * (rows.scale ? rows.scale[column] : 1));
  }
  const double mean = fill_with_mean(half_widths.data(), table.weights());
  for (double& half_width : half_widths) half_width -= mean;
  return half_widths;
}

// The sum over unordered pairs of w w' 2 |dm| |dh|.
double excess_over_pairs(const double* midpoints, const std::vector<double>& half_widths,
                         const std::vector<double>& weights, const Context& context) {
  const auto count = static_cast<Index>(weights.size());
  const simd::IntervalColumn column{midpoints, half_widths.data()};
  const auto excess_from = simd::kernels<simd::IntervalKernels>().excess_from;
  return fold_chunks(
             context, Chunks(count, 0.25 * count), [] { return Sums(1); },
             [&] { return Buffer<double>(count); },
             [&](Span span, Buffer<double>& line, Sums& part) {
               for (Index row = span.begin; row < span.end; ++row)
                 part.values[0] += excess_from(&column, 1, weights.data(), row, row, line.data());
             })
      .values[0];
}

}  // namespace

void Space::fit_number(Axis& axis, const SortedTable& table, Index variable, bool scale,
                       const Context& context) {
  const double* values = table.values(variable);
  const auto& weights = table.weights();
  const Ranked* order = table.order(variable);
  // The end of the range nearest to 0 takes off an offset, yet costs no value any digits.
  axis.origin = std::clamp(0.0, values[order[0].row], values[order[table.count() - 1].row]);
  double sum = 0;
  for (Index i = 0; i < table.count(); ++i)
    sum += weights[i] * square(values[i] - table.mean(variable));
  if (!axis.half_widths.empty()) {
    for (Index i = 0; i < table.count(); ++i) sum += weights[i] * square(axis.half_widths[i]);
    sum += excess_over_pairs(values, axis.half_widths, weights, context) / table.total_weight();
  }
  const double variance = sum / table.total_weight();
  require(variance >= square(1 / kLargestValue) || order[0].rank == order[table.count() - 1].rank,
          "column ", table.variables()[variable].column,
          " varies too little to be squared: rescale it");
  axis.factors = {!scale ? 1 : variance > 0 ? 1 / std::sqrt(variance) : 0};
  axis.inertia = scale ? variance > 0 : variance;
}

void Space::fit_category(Axis& axis, const SortedTable& table, Index variable) {
  const auto levels = table.levels(variable, {0, table.count()});
  axis.factors.resize(levels.back().code + 1);
  for (const Level& level : levels) {
    const double share = table.weight(variable, level.span) / table.total_weight();
    axis.factors[level.code] = 1 / std::sqrt(std::max(share, std::numeric_limits<double>::min()));
  }
  axis.inertia = static_cast<double>(levels.size() - 1);
}

Space::Space(const Rows& rows, const SortedTable& table, bool scale, const Context& context)
    : weights_(table.weighted() ? table.weights().data() : nullptr) {
  std::vector<Axis> axes(table.n_variables());
  for_chunks(context, Chunks(table.n_variables(), 3.0 * table.count()), [&](Span span) {
    for (Index v = span.begin; v < span.end; ++v)
      if (table.variables()[v].kind == VariableKind::numeric)
        fit_number(axes[v], table, v, scale, context);
  });
  for (Index v = 0; v < table.n_variables(); ++v) {
    const Variable& variable = table.variables()[v];
    Axis& axis = axes[v];
    coordinates_.push_back(width_);
    if (variable.kind == VariableKind::interval) {
      axis.half_widths = read_half_widths(rows, table, variable.column);
      intervals_.push_back(width_++);
      fit_number(axis, table, v, scale, context);
    }
    if (variable.categorical()) {
      fit_category(axis, table, v);
      if (axis.factors.size() > kMostStoredCategories)
        unstored_.push_back({v, std::exchange(axis.factors, {})});
    }
    width_ += static_cast<Index>(axis.factors.size());
    total_inertia_ += axis.inertia;
    context.poll();
  }
  require(table.count() * width_ <= kMostTreeCells, "a tree on ", table.count(), " rows by ",
          width_, " numbers and categories is over the limit of ", kMostTreeCells, " cells");
  width_ = round_up(width_, simd::kMostDoubleLanes);
  place_rows(table, axes, context);
  if (!has_excess() && width_ > std::max(kWidestUnrotated, 2 * table.count()))
    rotate(table.count(), context);
}

// Modified Gram-Schmidt: each row in turn gives a new axis, which is taken out of the later rows.
// Unlike a Gram matrix, that leaves a row an error in proportion to its own length.
void Space::rotate(Index count, const Context& context) {
  const auto& kernels = simd::kernels<simd::ProductKernels>();
  const Index narrow = round_up(count, simd::kMostDoubleLanes);
  Pages<double> rotated(count * narrow, 0.0);
  for (Index i = 0; i < count; ++i) {
    const double* axis = &points_[i * width_];
    const double length_squared = kernels.dot(axis, axis, width_);
    if (length_squared < std::numeric_limits<double>::min()) continue;
    const double length = rotated[i * narrow + i] = std::sqrt(length_squared);
    if (i == count - 1) break;
    for_chunks(context, Chunks(count - 1 - i, width_), [&](Span later) {
      for (Index row = i + 1 + later.begin; row < i + 1 + later.end; ++row) {
        double* point = &points_[row * width_];
        rotated[row * narrow + i] = kernels.dot(point, axis, width_) / length;
        const double factor = -rotated[row * narrow + i] / length;
        kernels.add_product(1, width_, 1, {&factor, 0, 0}, axis, 0, point, 0);
      }
    });
  }
  points_ = std::move(rotated);
  width_ = narrow;
}

void Space::place_rows(const SortedTable& table, const std::vector<Axis>& axes,
                       const Context& context) {
  points_.resize(table.count() * width_);
  for_chunks(context, Chunks(table.count(), 3.0 * (width_ + 1)), [&](Span span) {
    for (Index i = span.begin; i < span.end; ++i) {
      double* point = points_.data() + i * width_;
      std::fill_n(point, width_, 0.0);
      for (Index v = 0; v < table.n_variables(); ++v) {
        const Axis& axis = axes[v];
        if (axis.factors.empty()) continue;
        const double value = table.values(v)[i];
        if (table.variables()[v].categorical()) {
          point[coordinates_[v] + static_cast<Index>(value)] =
              axis.factors[static_cast<Index>(value)];
          continue;
        }
        point[coordinates_[v]] = (value - axis.origin) * axis.factors[0];
        if (!axis.half_widths.empty())
          point[coordinates_[v] + 1] = axis.half_widths[i] * axis.factors[0];
      }
    }
  });
}

}  // namespace protosom
