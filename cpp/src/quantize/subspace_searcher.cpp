#include "quantize/subspace_searcher.hpp"

#include "quantize/settler.hpp"
#include "simd/distances.hpp"

namespace protosom {
namespace {

using simd::kAxesAtOnce;
using simd::kBlockRows;

constexpr int kRest = 64;

}  // namespace

SubspaceSearcher::SubspaceSearcher(const Codebook& codebook) : codebook_(codebook) {
  if (!codebook.subspace()) return;
  packed_ = codebook.subspace()->packed(2 * kAxesAtOnce);
  rows_.resize(kBlockRows * simd::kFramedColumns);
  coordinates_.resize(kBlockRows * codebook.subspace()->n_axes());
  sums_.resize(packed_.count);
  lows_.resize(kBlockRows * packed_.count);
  candidates_.resize(kBlockRows * packed_.count);
}

bool SubspaceSearcher::filter(const simd::Block& block, Label* winners) {
  const Subspace* const subspace = codebook_.subspace();
  if (!subspace || block.has_gaps || rest_.goes_on()) return false;
  const simd::SubspaceScratch scratch{rows_.data(),       coordinates_.data(),
                                      lows_.data(),       squared_lengths_.data(),
                                      candidates_.data(), n_candidates_.data()};
  if (!simd::kernels<simd::SubspaceKernels>().filter(block, codebook_.packed(), packed_, scratch))
    return false;

  // All costs are in cycles a block.
  const Index count = codebook_.prototypes().rows;
  const Index full = block.count * count * block.width / 32;
  Index measuring = 0;
  for (Index i = 0; i < block.count && measuring < full; ++i) {
    measuring += shorten(block, i) * Settler::cycles_per_candidate(block.width);
    winners[i] = n_candidates_[i] == 1 ? candidates_[i * packed_.count] : kNoLabel;
  }
  const Index per_step = block.count * (block.width + count);
  if (packed_.n_axes < subspace->n_axes()) {
    // More axes about halve the shortlists.
    if (measuring / 2 > per_step) packed_ = subspace->packed(packed_.n_axes + kAxesAtOnce);
  } else if (measuring + per_step * packed_.n_axes / kAxesAtOnce > full) {
    rest_.take(kRest);
  }
  return measuring < full;
}

Index SubspaceSearcher::shorten(const simd::Block& block, Index row) {
  if (n_candidates_[row] == 1) return 0;
  const float* const lows = &lows_[row * packed_.count];
  Label* const candidates = &candidates_[row * packed_.count];
  std::sort(candidates, candidates + n_candidates_[row],
            [&](Label a, Label b) { return lows[a] < lows[b]; });

  const auto rough_sum = simd::kernels<simd::DistanceKernels>().rough_sum;
  const double scale = codebook_.packed().scale;
  double limit = kInfinity;
  Index n_measured = 0;
  for (; n_measured < n_candidates_[row]; ++n_measured) {
    const Label k = candidates[n_measured];
    if (squared_lengths_[row] + 2 * lows[k] > limit * scale * scale) break;
    sums_[n_measured] =
        rough_sum(block.values + row * block.width, codebook_.prototypes()[k], block.width, false);
    limit = std::min(limit, simd::near_tie_limit(sums_[n_measured], block.width));
  }
  Index n_kept = 0;
  for (Index c = 0; c < n_measured; ++c)
    if (sums_[c] <= limit) candidates[n_kept++] = candidates[c];
  std::sort(candidates, candidates + n_kept);
  n_candidates_[row] = n_kept;
  return n_measured;
}

void SubspaceSearcher::list_candidates(Index row, std::vector<Label>& candidates) const {
  const Label* const begin = &candidates_[row * packed_.count];
  candidates.insert(candidates.end(), begin, begin + n_candidates_[row]);
}

}  // namespace protosom
