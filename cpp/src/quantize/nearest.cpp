#include "protosom/nearest.hpp"

#include "quantize/packing.hpp"
#include "quantize/searcher.hpp"
#include "support/borrowed.hpp"

namespace protosom {

Nearest nearest(const Rows& rows, MatrixView prototypes, const NearestOptions& options,
                const Context& context) {
  const Codebook codebook(prototypes, options.metric, rows, context, {!options.runner_up, {}});
  Nearest found;
  found.best.resize(rows.count);
  if (options.runner_up) found.second.resize(rows.count);
  if (options.distances) found.distances.resize(rows.count);

  for_chunks(
      context, Chunks(rows.count, codebook.cycles_per_row(), kBlockRows),
      [&] { return std::pair(RowReader(as_compared(rows, options.metric)), Searcher(codebook)); },
      [&](Span span, std::pair<RowReader, Searcher>& scratch) {
        Searcher& searcher = scratch.second;
        scratch.first.for_blocks(span, [&](const Block& block, Index first) {
          Label* best = &found.best[first];
          searcher.search(block, best, options.runner_up ? &found.second[first] : nullptr);
          if (options.distances) searcher.measure(block, best, &found.distances[first]);
        });
      });
  return found;
}

template <class Real>
void distances(const Rows& rows, MatrixView prototypes, Metric metric, Real* out,
               const Context& context) {
  require_table(rows);
  require_values(out, rows.count, "out");
  const Index count = prototypes.rows;
  const Index width = rows.width;
  const auto tiles = in_tiles(as_compared(prototypes, width, metric), simd::kMostDoubleLanes);
  const auto scan = simd::kernels<simd::SearchKernels>().scan;

  for_chunks(
      context, Chunks(rows.count, static_cast<double>(count) * (5 + width / 4.0)),
      [&] { return RowReader(as_compared(rows, metric)); },
      [&](Span span, RowReader& reader) {
        Buffer<double> sums(round_up(count, simd::kMostDoubleLanes));
        reader.for_blocks(span, [&](const Block& block, Index first) {
          for (Index i = 0; i < block.count; ++i) {
            const double* row = block.values + i * width;
            scan(row, tiles.data(), count, width, metric == Metric::manhattan, sums.data());
            const Index n_observed = count_observed(row, width);
            for (Index k = 0; k < count; ++k)
              out[(first + i) * count + k] =
                  static_cast<Real>(distance_from_sum(sums[k], n_observed, width, metric));
          }
        });
      });
}

template void distances(const Rows&, MatrixView, Metric, float*, const Context&);
template void distances(const Rows&, MatrixView, Metric, double*, const Context&);

}  // namespace protosom
