#include "quantize/district_searcher.hpp"

#include "support/arithmetic.hpp"

namespace protosom {
namespace {

using simd::kBlockRows;
using simd::kDistrictUnits;

constexpr int kRest = 48;
// Beyond the pairs of values in a row, in the time that one takes.
constexpr Index kCostOfVisit = 5;

}  // namespace

DistrictSearcher::DistrictSearcher(const Codebook& codebook)
    : codebook_(codebook),
      row_stride_(round_up(divide_up(codebook.packed().width, 2), kDistrictUnits)) {
  if (!codebook.has_districts()) return;
  const auto& districts = codebook.districts();
  rows_.resize((kBlockRows + 1) * row_stride_);
  bias_.resize(districts.count * kDistrictUnits + districts.padded_count);
  center_scores_.resize(districts.padded_count * kBlockRows);
  for (auto* by_place : {&best_, &second_}) by_place->resize((kBlockRows + 1) * kDistrictUnits);
  for (auto* by_row : {&limits_, &slots_}) by_row->resize(kBlockRows);
  for (auto* by_district : {&first_visits_, &visits_}) by_district->resize(districts.count);
}

bool DistrictSearcher::filter(const simd::Block& block, const simd::RoundedRows& rounded,
                              const simd::SearchScratch& lines, Label* winners) {
  if (!codebook_.has_districts() || rest_-- > 0) return false;
  const auto& districts = codebook_.districts();
  const Index depth = divide_up(block.width, 2);
  const Index most_visits =
      block.count * districts.count * depth * 4 / (5 * (depth + kCostOfVisit));
  const simd::DistrictScratch scratch{
      rows_.data(),   row_stride_,  bias_.data(),   center_scores_.data(), first_visits_.data(),
      visits_.data(), best_.data(), second_.data(), limits_.data(),        slots_.data()};
  const bool paid = simd::kernels<simd::DistrictKernels>().filter(
      block, codebook_.packed(), districts, rounded, lines, scratch, most_visits);
  rest_ = paid ? 0 : kRest;
  for (Index i = 0; paid && i < block.count; ++i)
    winners[i] = slots_[i] < 0 ? kNoLabel : codebook_.in_slot(slots_[i]);
  return paid;
}

void DistrictSearcher::list_candidates(Index row, std::vector<Label>& candidates) const {
  const auto& districts = codebook_.districts();
  const auto first = static_cast<Index>(candidates.size());
  const std::int32_t* best = &best_[row * kDistrictUnits];
  std::uint32_t places = 0;
  for (int place = 0; place < kDistrictUnits; ++place)
    places |= (best[place] <= limits_[row] ? 1U : 0U) << place;
  for (; places != 0; places &= places - 1) {
    const int place = __builtin_ctz(places);
    if (second_[row * kDistrictUnits + place] > limits_[row]) {
      candidates.push_back(codebook_.in_slot(best[place] & districts.slot_mask));
      continue;
    }
    // Two at one place may hide a third: take that place in every district visited.
    for (Index d = 0; d < districts.count; ++d) {
      const Index slot = d * kDistrictUnits + place;
      if ((visits_[d] >> row & 1) != 0 && slot < codebook_.prototypes().rows)
        candidates.push_back(codebook_.in_slot(slot));
    }
  }
  std::sort(candidates.begin() + first, candidates.end());
}

Index DistrictSearcher::count_candidates(Index row) const {
  std::int32_t n_best = 0;
  std::int32_t n_second = 0;
  for (Index at = row * kDistrictUnits; at < (row + 1) * kDistrictUnits; ++at) {
    n_best += best_[at] <= limits_[row];
    n_second += second_[at] <= limits_[row];
  }
  return n_best + n_second * codebook_.districts().count / 4;
}

}  // namespace protosom
