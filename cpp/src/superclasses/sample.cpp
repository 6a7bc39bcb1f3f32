#include "protosom/rules.hpp"
#include "support/arithmetic.hpp"
#include "support/check.hpp"
#include "support/random.hpp"

namespace protosom {
namespace {

// The largest cap on every class's count at which they total at most `size`; at least 1.
Index common_cap(std::vector<Index> counts, Index size) {
  std::sort(counts.begin(), counts.end());
  auto n_left = static_cast<Index>(counts.size());
  for (const Index count : counts) {
    if (count * n_left > size) return std::max<Index>(1, size / n_left);
    size -= count;
    --n_left;
  }
  return counts.back();
}

}  // namespace

Sample sample_by_class(const Label* labels, const double* weights, Index n_rows, Index n_classes,
                       Index size) {
  require(n_classes > 0 && size > 0, "a sample needs classes and a size");
  const auto counts_in = [&](Index i) {
    return labels[i] != kNoLabel && (!weights || weights[i] > 0);
  };
  std::vector<Index> counts(n_classes);
  for (Index i = 0; i < n_rows; ++i) {
    require_label(labels, i, n_classes);
    if (counts_in(i)) ++counts[labels[i]];
  }
  const Index cap = common_cap(counts, size);

  // Selection sampling (Knuth's algorithm S), in every class at once.
  std::vector<Index> to_come = counts;
  std::vector<Index> wanted(n_classes, cap);
  Random random(0);
  Sample sample;
  for (Index i = 0; i < n_rows; ++i) {
    if (!counts_in(i)) continue;
    const Label k = labels[i];
    if (random.below(to_come[k]--) >= wanted[k]) continue;
    --wanted[k];
    sample.rows.push_back(i);
    sample.stand_for.push_back(
        std::max(1.0, static_cast<double>(counts[k]) / static_cast<double>(cap)));
  }
  return sample;
}

}  // namespace protosom
