#pragma once
#include <array>

#include "quantize/district_searcher.hpp"
#include "quantize/metric.hpp"
#include "quantize/row_reader.hpp"
#include "quantize/settler.hpp"

namespace protosom {

/// For a block of rows: lower bounds on how much farther than the best the other prototypes are.
/// They are 0 where nothing is known.
struct Leads {
  bool by_band = false;       ///< Set it to have over_band() too.
  std::uint32_t skipped = 0;  ///< Set a bit for each band that is known to hold no winner.

  /// Over the prototypes that were not skipped.
  [[nodiscard]] double over_all(Index row) const { return scaled[row] * unit; }
  [[nodiscard]] double over_band(Index band, Index row) const {
    return scaled[(1 + band) * kBlockRows + row] * unit;
  }

  std::array<float, (1 + simd::kBands) * kBlockRows> scaled{};
  double unit = 0;
};

/// Finds the nearest prototypes of one block of rows after another: a filter shortlists, and exact
/// sums settle what it leaves open. Each thread needs its own.
class Searcher {
 public:
  explicit Searcher(const Codebook& codebook);

  /// Writes block.count labels to `best`, and to `second` unless it is null.
  void search(const Block& block, Label* best, Label* second = nullptr);

  /// Like search(), and fills in `leads`.
  void search(const Block& block, Label* best, Leads& leads, const simd::Upcoming& upcoming = {});

  /// Writes each row's distance to the prototype that `labels` gives it; NaN for kNoLabel.
  void measure(const Block& block, const Label* labels, double* distances) const;

 private:
  /// Fills `best` and `open_rows_` as read_clear_winners() does.
  void filter(const Block& block, const simd::FilterOptions& options, Label* best);
  /// Labels the rows whose shortlist has one entry, and lists the others in `open_rows_`.
  void read_clear_winners(Index count, bool runner_up, Label* best);
  /// Appends the row's shortlist, in increasing order.
  void list_candidates(Index row, std::vector<Label>& candidates) const;
  bool try_coarse(const Block& block, const simd::FilterOptions& options, Label* best);
  [[nodiscard]] Index count_candidates();
  void settle(const Block& block, Label* best, Label* second);
  [[nodiscard]] simd::SearchScratch scratch();
  [[nodiscard]] bool manhattan() const { return codebook_.metric() == Metric::manhattan; }

  const Codebook& codebook_;
  const simd::SearchKernels& kernels_;
  Index group_words_;
  Index place_words_;
  DistrictSearcher districts_;
  Settler settler_;
  bool by_districts_ = false;  ///< Which filter made the present shortlists.
  int coarse_pause_ = 0;       ///< Blocks to go before the coarse filter gets another try.

  Buffer<float> fine_rows_;
  Buffer<std::int32_t> coarse_rows_, coarse_bias_, minima_, shortlist_, winners_;
  std::vector<Index> open_rows_;
};

}  // namespace protosom
