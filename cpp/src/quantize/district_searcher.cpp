#include "quantize/district_searcher.hpp"

#include "support/arithmetic.hpp"

namespace protosom {
namespace {

using simd::kBlockRows;
using simd::kDistrictPlaces;
using simd::kDistrictUnits;

constexpr int kRest = 64;
constexpr double kBlocksOfCredit = 0.25;  // Of a full scoring: one unlucky block ends nothing.

// The time that a block took, as a share of scoring every prototype. The unit is one multiply-add
// of a vector of pairs.
double share_of_full_cost(const Codebook& codebook, Index n_rows, Index n_visits) {
  const auto depth = static_cast<double>(divide_up(codebook.packed().width, 2));
  const auto n_districts = static_cast<double>(codebook.districts()->count());
  const double per_row = 15 + n_districts * (1 + depth / 4);
  const double full = 8 + static_cast<double>(codebook.prototypes().rows) * depth / 16;
  return (per_row + (2.2 * depth + 3) * n_visits / n_rows) / full;
}

}  // namespace

DistrictSearcher::DistrictSearcher(const Codebook& codebook)
    : codebook_(codebook),
      row_stride_(round_up(divide_up(codebook.packed().width, 2), kDistrictPlaces)) {
  if (!codebook.districts()) return;
  packed_ = codebook.districts()->packed();
  rows_.resize((kBlockRows + 1) * row_stride_);
  biases_.resize(packed_.count * (kDistrictUnits + simd::kTileUnits));
  gaps_.resize(packed_.count * kBlockRows);
  for (auto* by_place : {&best_, &second_}) by_place->resize((kBlockRows + 1) * kDistrictPlaces);
  for (auto* by_row : {&limits_, &slots_}) by_row->resize(kBlockRows);
  for (auto* by_district : {&first_visits_, &visits_}) by_district->resize(packed_.count);
}

bool DistrictSearcher::filter(const simd::Block& block, const simd::RoundedRows& rounded,
                              const simd::SearchScratch& lines, Label* winners) {
  const Districts* districts = codebook_.districts();
  if (districts == nullptr || rest_.goes_on()) return false;
  const simd::DistrictScratch scratch{
      rows_.data(),   row_stride_,  biases_.data(), gaps_.data(),   first_visits_.data(),
      visits_.data(), best_.data(), second_.data(), limits_.data(), slots_.data()};
  const Index n_visits = simd::kernels<simd::DistrictKernels>().filter(
      block, codebook_.packed(), packed_, rounded, lines, scratch);
  credit_ += 1 - share_of_full_cost(codebook_, block.count, n_visits);
  if (credit_ < 0) rest_.take(kRest);
  credit_ = std::clamp(credit_, 0.0, kBlocksOfCredit);
  for (Index i = 0; i < block.count; ++i) winners[i] = districts->in_slot(slots_[i]);
  return true;
}

void DistrictSearcher::list_candidates(Index row, std::vector<Label>& candidates) const {
  const Districts& districts = *codebook_.districts();
  const auto first = static_cast<Index>(candidates.size());
  const std::int32_t* best = &best_[row * kDistrictPlaces];
  std::uint32_t places = 0;
  for (int place = 0; place < kDistrictPlaces; ++place)
    places |= (best[place] <= limits_[row] ? 1U : 0U) << place;
  for (; places != 0; places &= places - 1) {
    const int place = __builtin_ctz(places);
    if (second_[row * kDistrictPlaces + place] > limits_[row]) {
      candidates.push_back(districts.in_slot(best[place] & packed_.slot_mask));
      continue;
    }
    // Two at one place may hide a third: take that place in every district visited.
    for (Index slot = place; slot < codebook_.prototypes().rows; slot += kDistrictPlaces)
      if ((visits_[slot / kDistrictUnits] >> row & 1) != 0)
        candidates.push_back(districts.in_slot(slot));
  }
  std::sort(candidates.begin() + first, candidates.end());
}

Index DistrictSearcher::count_candidates(Index row) const {
  std::int32_t n_best = 0;
  std::int32_t n_second = 0;
  for (Index at = row * kDistrictPlaces; at < (row + 1) * kDistrictPlaces; ++at) {
    n_best += best_[at] <= limits_[row];
    n_second += second_[at] <= limits_[row];
  }
  return n_best + n_second * packed_.count / 2;
}

}  // namespace protosom
