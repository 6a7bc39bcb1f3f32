#pragma once
#include "kmeans/bounds.hpp"
#include "support/pages.hpp"

namespace protosom {

/// Finer bounds for long searches (after Ding et al., 2015). Similar centres are put in one band of
/// the codebook, and a row has a lead over each band. Rows whose leads have run out over the same
/// bands are searched together, in those bands alone.
class Bands final : public Bounds {
 public:
  /// Whether a search is long enough to repay the bookkeeping.
  [[nodiscard]] static bool pay_for(MatrixView centers);

  /// No row has a lead yet.
  Bands(Index n_rows, MatrixView centers, const Context& context);

  [[nodiscard]] Layout layout() const override { return {false, order_}; }
  void advance(const std::vector<double>& moves) override;
  void list_due(Span span, const Label* labels, DueRows& due) override;
  void renew(const Index* rows, Index count, const Label* best, const Leads& leads) override;
  void expire(Index row) override;

 private:
  static constexpr Index kRun = 256;

  /// Of the row's lead over the first band.
  [[nodiscard]] Index place_of(Index row) const {
    return (row & -kRun) * n_bands_ + (row & (kRun - 1));
  }
  /// Wears down the leads of a run of rows, and writes the bands that each must search.
  void wear(Span run, const Label* labels, std::uint16_t* wanted);

  Index band_size_;
  Index n_bands_;
  std::vector<Label> order_;
  std::vector<simd::BandSet> own_band_;  ///< Per centre.

  // Leads are small integers, for every update goes through them all.
  using Steps = std::int16_t;
  double step_;
  std::vector<Steps> own_wear_;
  std::vector<Steps> band_wear_;
  Pages<Steps> leads_;  ///< For each run of rows, bands x kRun.
};

}  // namespace protosom
