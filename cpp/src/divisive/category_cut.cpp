#include <cmath>
#include <numeric>

#include "divisive/node.hpp"
#include "linalg/eigenpairs.hpp"
#include "simd/products.hpp"

namespace protosom {
namespace {

constexpr Index kMostExhaustive = 12;
constexpr Index kLanczosSteps = 32;

// The categories present in a node, moved one at a time between "no" and "yes".
class Bipartition {
 public:
  Bipartition(const Node& node, Index variable)
      : node_(node),
        variable_(variable),
        levels_(node.table.levels(variable, node.span)),
        sums_(count(), node.points.width),
        yes_(count()),
        sum_(sums_.cols) {
    const auto sweep = simd::kernels<simd::SweepKernels>().sweep;
    for (Index l = 0; l < count(); ++l) {
      const Span span = levels_[l].span;
      sweep(node.points, node.table.order(variable) + span.begin, span.size(), node.center.data(),
            sums_[l], nullptr);
      weights_.push_back(node.table.weight(variable, span));
      sizes_.push_back(node.table.size(variable, span));
    }
    reset();
  }

  [[nodiscard]] Index count() const { return static_cast<Index>(levels_.size()); }
  [[nodiscard]] Index code(Index level) const { return levels_[level].code; }

  void reset() {
    std::fill(yes_.begin(), yes_.end(), false);
    std::fill(sum_.begin(), sum_.end(), 0);
    weight_ = size_ = in_yes_ = 0;
    in_no_ = node_.excess ? node_.excess->total : 0;
  }

  // Moves a "no" level to "yes", and remembers the result if it is the best so far.
  void add(Index level) {
    if (node_.excess) {
      const double* with = node_.excess->between_codes[variable_][code(level)];
      in_yes_ += with[code(level)] / 2;
      in_no_ += with[code(level)] / 2;
      for (Index l = 0; l < count(); ++l)
        (yes_[l] ? in_yes_ : in_no_) += (yes_[l] ? 1 : -1) * with[code(l)];
    }
    yes_[level] = true;
    weight_ += weights_[level];
    size_ += sizes_[level];
    for (Index j = 0; j < sums_.cols; ++j) sum_[j] += sums_[level][j];
    if (!node_.allows(size_)) return;
    const double gain = node_.gain(weight_, dot(sum_.data(), sum_.data()), in_yes_, in_no_);
    if (!clearly_above(gain, best_gain_)) return;
    best_gain_ = gain;
    best_yes_ = yes_;
  }

  // Tries every prefix of `order`.
  void sweep(const std::vector<Index>& order) {
    reset();
    for (std::size_t t = 0; t + 1 < order.size(); ++t) add(order[t]);
  }

  // The levels along the first principal axis of their centroids.
  [[nodiscard]] std::vector<Index> principal_order() const {
    const auto axes = leading_eigenpairs(sums_.cols, kLanczosSteps, [&](const double* vector) {
      std::vector<double> product(sums_.cols);
      for (Index l = 0; l < count(); ++l) {
        const double score = dot(sums_[l], vector) / weights_[l];
        for (Index j = 0; j < sums_.cols; ++j) product[j] += score * sums_[l][j];
      }
      return product;
    });
    std::vector<double> scores;
    for (Index l = 0; l < count(); ++l)
      scores.push_back(dot(sums_[l], axes.vectors[0]) / weights_[l]);
    return increasing_order(scores);
  }

  [[nodiscard]] Cut best() const {
    if (best_gain_ == 0) return {};
    return {node_.table.category_question(variable_, levels_, best_yes_), best_gain_};
  }

 private:
  [[nodiscard]] double dot(const double* a, const double* b) const {
    return simd::kernels<simd::ProductKernels>().dot(a, b, sums_.cols);
  }

  const Node& node_;
  Index variable_;
  std::vector<Level> levels_;
  Matrix sums_;  // Per level: the sum of w (point - center).
  std::vector<double> weights_, sizes_;

  std::vector<bool> yes_;
  std::vector<double> sum_;
  double weight_ = 0, size_ = 0, in_yes_ = 0, in_no_ = 0;

  std::vector<bool> best_yes_;
  double best_gain_ = 0;
};

}  // namespace

Cut best_category_cut(const Node& node, Index variable) {
  Bipartition parts(node, variable);
  const Index count = parts.count();
  const Variable& described = node.table.variables()[variable];
  if (count < 2) return {};

  if (described.kind == VariableKind::ordinal) {
    for (const auto& order : ordinal_orders(count, parts.code(count - 1) >= described.n_levels))
      parts.sweep(order);
  } else if (count > kMostExhaustive) {
    parts.sweep(parts.principal_order());
  } else {
    // Every proper subset with the first level. Each is summed anew, so that rounding cannot pile
    // up.
    for (Index subset = 1; subset < (Index{1} << count) - 1; subset += 2) {
      parts.reset();
      for (Index l = 0; l < count; ++l)
        if ((subset >> l & 1) != 0) parts.add(l);
    }
  }
  return parts.best();
}

}  // namespace protosom
