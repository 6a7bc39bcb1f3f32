#pragma once
#include "quantize/searcher.hpp"

namespace protosom {

/// Finer bounds for large searches (after Ding et al., 2015). Similar centres are put in the same
/// band of the codebook, and each row has an expiry per band. A block of similar rows then leaves
/// out the bands that have expired for none of them.
class Bands {
 public:
  /// Whether a search is long enough to repay the bookkeeping.
  [[nodiscard]] static bool pay_for(MatrixView centers);

  Bands(Index n_rows, MatrixView centers, const Context& context);

  /// The order in which the codebook must hold the centres.
  [[nodiscard]] const std::vector<Label>& order() const { return order_; }

  /// Adds each centre's move to the clocks.
  void advance(const std::vector<double>& moves, const Codebook& codebook);
  /// Brings together the rows whose centres are alike, and otherwise keeps their order.
  void gather_alike(Index* rows, Index count, const Label* labels) const;
  /// A bit for each band that these rows need not search.
  [[nodiscard]] std::uint32_t safe_to_skip(const Index* rows, Index count,
                                           const Label* labels) const;
  /// Records what a search found for the row at `place` in its block. Returns the row's least lead
  /// over any band.
  double renew(Index row, Label previous, Label best, const Leads& leads, Index place);
  void expire(Index row) { std::fill_n(expiries_[row], simd::kBands, 0); }

 private:
  std::vector<Label> regions_;  ///< Per centre: alike centres share one.
  std::vector<Label> order_;
  std::vector<Index> band_of_;
  std::vector<double> own_clocks_;   ///< Per centre: its moves, added up.
  std::vector<double> band_clocks_;  ///< Per band: its largest moves, added up.
  Matrix expiries_;                  ///< Rows x bands, against the sum of the two clocks.
};

/// Adds to a clock, with a margin far above the rounding error of a distance.
[[nodiscard]] inline double later(double clock, double wear) { return (clock + wear) * (1 + 1e-7); }

}  // namespace protosom
