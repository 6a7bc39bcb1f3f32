#include "quantize/searcher.hpp"

#include <numeric>

#include "simd/distances.hpp"

namespace protosom {
namespace {

constexpr int kCoarsePause = 16;
constexpr std::size_t kPairsAtOnce = 512;
constexpr Index kLongShortlist = 20;
constexpr Index kNarrowestRough = 48;  // From here on, sums in any order save time.

// Calls body(position) for each bit set in a row's words of the shortlist.
template <class Body>
void for_bits(const std::int32_t* words, Index n_words, Body body) {
  for (Index w = 0; w < n_words; ++w)
    for (std::uint32_t bits = words[w * kBlockRows]; bits != 0; bits &= bits - 1)
      body(w * 32 + __builtin_ctz(bits));
}

}  // namespace

Searcher::Searcher(const Codebook& codebook)
    : codebook_(codebook),
      kernels_(simd::kernels<simd::SearchKernels>()),
      group_words_(divide_up(codebook.packed().groups, 32)),
      place_words_(divide_up(codebook.packed().places, 32)),
      districts_(codebook) {
  const auto& packed = codebook.packed();
  if (codebook.has_fine()) {
    fine_rows_.resize((packed.width + 1) * kBlockRows);
    minima_.resize((packed.groups + packed.places) * kBlockRows);
    shortlist_.resize((group_words_ + place_words_) * kBlockRows);
    winners_.resize(kBlockRows);
  }
  if (codebook.has_coarse()) {
    coarse_rows_.resize(divide_up(packed.width, 2) * kBlockRows);
    coarse_bias_.resize(packed.groups * packed.places);
  }
}

simd::SearchScratch Searcher::scratch() {
  return {fine_rows_.data(), coarse_rows_.data(), coarse_bias_.data(),
          minima_.data(),    shortlist_.data(),   winners_.data()};
}

void Searcher::search(const Block& block, Label* best, Label* second) {
  filter(block, {manhattan(), second != nullptr}, best);
  settle(block, best, second);
}

void Searcher::search(const Block& block, Label* best, Leads& leads,
                      const simd::Upcoming& upcoming) {
  filter(block, {manhattan(), false, leads.scaled.data(), leads.by_band, leads.skipped, upcoming},
         best);
  settle(block, best, nullptr);
  leads.unit = codebook_.has_fine() ? 1 / codebook_.packed().scale : 0;
}

void Searcher::filter(const Block& block, const simd::FilterOptions& options, Label* best) {
  if (!codebook_.has_fine()) {
    open_rows_.resize(block.count);
    std::iota(open_rows_.begin(), open_rows_.end(), 0);
    return;
  }
  kernels_.pack(block, codebook_.packed(), scratch());
  if (try_coarse(block, options, best)) return;
  by_districts_ = false;
  kernels_.fine_filter(block, codebook_.packed(), options, scratch());
  read_clear_winners(block.count, options.runner_up, best);
}

bool Searcher::try_coarse(const Block& block, const simd::FilterOptions& options, Label* best) {
  if (!codebook_.has_coarse() || block.has_gaps) return false;
  if (coarse_pause_ > 0) {
    --coarse_pause_;
    return false;
  }
  simd::RoundedRows rounded;
  if (!kernels_.round(codebook_.packed(), scratch(), rounded)) return false;
  by_districts_ = !options.runner_up && !options.leads &&
                  districts_.filter(block, rounded, scratch(), winners_.data());
  if (!by_districts_)
    kernels_.coarse_filter(block, codebook_.packed(), rounded, options, scratch());
  read_clear_winners(block.count, options.runner_up, best);

  // Sixteen bits are too few for some data. Give up when the sums that settle the shortlists would
  // cost more than the fine filter. The answer is the same either way.
  const Index n_sums = count_candidates() - (options.runner_up ? 4 * block.count : 0);
  const Index saved = block.count * codebook_.prototypes().rows * block.width / 32;
  const Index spent = n_sums * (12 + std::min(block.width, kNarrowestRough + block.width / 3));
  if (spent > saved) coarse_pause_ = kCoarsePause;
  return spent <= 2 * saved;
}

Index Searcher::count_candidates() {
  Index count = 0;
  for (const Index row : open_rows_) {
    if (by_districts_) {
      count += districts_.count_candidates(row);
      continue;
    }
    Index n_groups = 0;
    Index n_places = 0;
    for_bits(&shortlist_[row], group_words_, [&](Index) { ++n_groups; });
    for_bits(&shortlist_[group_words_ * kBlockRows + row], place_words_,
             [&](Index) { ++n_places; });
    count += n_groups * n_places;
  }
  return count;
}

void Searcher::read_clear_winners(Index count, bool runner_up, Label* best) {
  std::copy_n(winners_.data(), count, best);
  for (Index i = 0; codebook_.is_reordered() && i < count; ++i)
    if (best[i] != kNoLabel) best[i] = codebook_.at(best[i]);
  open_rows_.clear();
  Label any_open = runner_up ? kNoLabel : 0;
  for (Index i = 0; i < count; ++i) any_open |= best[i];
  if (any_open >= 0) return;
  open_rows_.resize(count);
  Index n_open = 0;
  for (Index i = 0; i < count; ++i) {
    open_rows_[n_open] = i;
    n_open += best[i] == kNoLabel || runner_up;
  }
  open_rows_.resize(n_open);
}

void Searcher::list_candidates(Index row) {
  const Index count = codebook_.prototypes().rows;
  if (!codebook_.has_fine()) {
    for (Label k = 0; k < count; ++k) candidates_.push_back(k);
    return;
  }
  if (by_districts_) return districts_.list_candidates(row, candidates_);
  const std::size_t n_before = candidates_.size();
  for_bits(&shortlist_[row], group_words_, [&](Index group) {
    for_bits(&shortlist_[group_words_ * kBlockRows + row], place_words_, [&](Index place) {
      const Index k = group * codebook_.packed().places + place;
      if (k < count) candidates_.push_back(codebook_.at(k));
    });
  });
  if (codebook_.is_reordered()) std::sort(candidates_.begin() + n_before, candidates_.end());
}

void Searcher::recall_open_rows(const Block& block, Label* best) {
  const auto is_known = [&](Index row) {
    best[row] = recent_.find(block.values + row * block.width, block.width);
    return best[row] != kNoLabel;
  };
  open_rows_.erase(std::remove_if(open_rows_.begin(), open_rows_.end(), is_known),
                   open_rows_.end());
}

void Searcher::settle(const Block& block, Label* best, Label* second) {
  const Matrix& prototypes = codebook_.prototypes();
  if (second == nullptr) recall_open_rows(block, best);
  std::size_t ends[kBlockRows];
  // Several rows' candidates are summed in one go, which keeps the adders busy.
  for (std::size_t first = 0, last = 0; first < open_rows_.size(); first = last) {
    candidates_.clear();
    pairs_.clear();
    for (; last < open_rows_.size() && candidates_.size() < kPairsAtOnce; ++last) {
      const double* row = block.values + open_rows_[last] * block.width;
      if (!block.has_gaps || count_observed(row, block.width) > 0)
        list_candidates(open_rows_[last]);
      ends[last] = candidates_.size();
      while (pairs_.size() < ends[last])
        pairs_.push_back({row, prototypes[candidates_[pairs_.size()]]});
    }
    if (candidates_.size() >= kPairsAtOnce) codebook_.poll();
    sum_pairs(block);
    for (std::size_t open = first, begin = 0; open < last; begin = ends[open++]) {
      const Span own{static_cast<Index>(begin), static_cast<Index>(ends[open])};
      const Index row = open_rows_[open];
      best[row] = take_least(block, own);
      if (second) {
        second[row] = take_least(block, own);
      } else if (own.size() >= kLongShortlist && codebook_.has_fine()) {
        recent_.remember(block.values + row * block.width, block.width, best[row]);
      }
    }
  }
}

void Searcher::sum_pairs(const Block& block) {
  const auto count = static_cast<Index>(pairs_.size());
  sums_.resize(count);
  if (block.width < kNarrowestRough)
    return exact_sums(pairs_.data(), count, block.width, codebook_.metric(), block.has_gaps,
                      sums_.data());
  const auto rough_sum = simd::kernels<simd::DistanceKernels>().rough_sum;
  for (Index p = 0; p < count; ++p)
    sums_[p] = rough_sum(pairs_[p].row, pairs_[p].prototype, block.width, manhattan());
}

void Searcher::refine_near_ties(const Block& block, Span pairs) {
  const double least = *std::min_element(&sums_[pairs.begin], sums_.data() + pairs.end);
  const double limit = least * (1 + static_cast<double>(block.width + 2) * simd::kReorderingError) +
                       simd::kUnderflowError;
  tied_pairs_.clear();
  for (Index p = pairs.begin; least < kInfinity && p < pairs.end; ++p)
    if (sums_[p] <= limit) tied_pairs_.push_back(pairs_[p]);
  if (tied_pairs_.size() < 2) return;
  std::vector<double> exact(tied_pairs_.size());
  exact_sums(tied_pairs_.data(), static_cast<Index>(exact.size()), block.width, codebook_.metric(),
             block.has_gaps, exact.data());
  for (Index p = pairs.begin, next = 0; p < pairs.end; ++p)
    if (sums_[p] <= limit) sums_[p] = exact[next++];
}

Label Searcher::take_least(const Block& block, Span pairs) {
  if (pairs.size() == 0) return kNoLabel;
  if (block.width >= kNarrowestRough) refine_near_ties(block, pairs);
  double* const least = std::min_element(&sums_[pairs.begin], sums_.data() + pairs.end);
  return std::exchange(*least, kInfinity) < kInfinity ? candidates_[least - sums_.data()]
                                                      : kNoLabel;
}

void Searcher::measure(const Block& block, const Label* labels, double* distances) const {
  Pair pairs[kBlockRows] = {};
  for (Index i = 0; i < block.count; ++i)
    pairs[i] = {block.values + i * block.width, codebook_.prototypes()[std::max(labels[i], 0)]};
  exact_sums(pairs, block.count, block.width, codebook_.metric(), block.has_gaps, distances);
  for (Index i = 0; i < block.count; ++i) {
    const Index n_observed =
        block.has_gaps ? count_observed(pairs[i].row, block.width) : block.width;
    distances[i] = distance_from_sum(distances[i], n_observed, block.width, codebook_.metric());
  }
}

}  // namespace protosom
