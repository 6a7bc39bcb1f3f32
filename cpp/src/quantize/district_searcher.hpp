#pragma once
#include "quantize/codebook.hpp"
#include "quantize/rest.hpp"

namespace protosom {

/// Runs the district filter for a Searcher, and reads its shortlists.
class DistrictSearcher {
 public:
  explicit DistrictSearcher(const Codebook& codebook);

  /// Writes each row's only candidate, or kNoLabel if it has several. When too few districts can be
  /// skipped to pay, it takes a rest, and returns false meanwhile.
  bool filter(const simd::Block& block, const simd::RoundedRows& rounded,
              const simd::SearchScratch& lines, Label* winners);

  /// Appends the row's shortlist, in increasing order.
  void list_candidates(Index row, std::vector<Label>& candidates) const;

  /// About how long the row's shortlist is.
  [[nodiscard]] Index count_candidates(Index row) const;

 private:
  const Codebook& codebook_;
  Index row_stride_;
  Rest rest_;
  double credit_ = 0;  ///< Time saved lately, in blocks.
  simd::PackedDistricts packed_{};
  Buffer<std::int32_t> rows_, biases_, best_, second_, limits_, slots_;
  Buffer<float> gaps_;
  std::vector<std::uint64_t> first_visits_, visits_;
};

}  // namespace protosom
