#include "protosom/accumulate.hpp"

#include "quantize/searcher.hpp"
#include "quantize/totals.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

// Clearing and folding a chunk's totals costs about as much as searching 32 rows, or adding one
// row per class.
constexpr Index kFewestRowsSearched = 1024;
constexpr Index kFewestRowsPerClass = 8;

const double* weights_from(const Rows& rows, Index first) {
  return rows.weights ? rows.weights + first : nullptr;
}

}  // namespace

Totals accumulate(const Rows& rows, const Label* labels, Index n_classes,
                  const TotalsOptions& options, const Context& context) {
  require(n_classes > 0, "n_classes must be positive, got ", n_classes);
  if (options.squares || options.scatter)
    require(options.centers.rows == n_classes && options.centers.cols == rows.width,
            "centers must be ", n_classes, " x ", rows.width);
  const double cycles = 10 + static_cast<double>(rows.width) * (options.scatter ? rows.width : 2);
  constexpr Label first_class[kBlockRows] = {};

  return fold_chunks(
      context, Chunks(rows.count, cycles, std::max(kBlockRows, kFewestRowsPerClass * n_classes)),
      Totals(n_classes, rows.width, options), [&] { return RowReader(rows); },
      [&](Span span, RowReader& reader, Totals& part) {
        for (Index i = span.begin; labels && i < span.end; ++i)
          if (labels[i] < kNoLabel || labels[i] >= n_classes)
            refuse("row ", i, " has label ", labels[i], ", outside -1 to ", n_classes - 1);
        reader.for_blocks(span, [&](const Block& block, Index first) {
          add_block(part, block, labels ? labels + first : first_class, weights_from(rows, first),
                    options.centers.data);
        });
      });
}

Summary& Summary::operator+=(const Summary& other) {
  totals += other.totals;
  error += other.error;
  squared_error += other.squared_error;
  n_changed += other.n_changed;
  return *this;
}

void Summary::clear() {
  totals.clear();
  error = squared_error = 0;
  n_changed = 0;
}

Summary summarise(const Rows& rows, MatrixView prototypes, Metric metric, Label* labels,
                  const Context& context) {
  const Codebook codebook(prototypes, metric, rows);
  return fold_chunks(
      context, Chunks(rows.count, codebook.cycles_per_row(), kFewestRowsSearched),
      Summary{Totals(prototypes.rows, rows.width)},
      [&] { return std::pair(RowReader(as_compared(rows, metric)), Searcher(codebook)); },
      [&](Span span, std::pair<RowReader, Searcher>& scratch, Summary& part) {
        Searcher& searcher = scratch.second;
        double error = 0;
        double squared_error = 0;
        Index n_changed = 0;
        scratch.first.for_blocks(span, [&](const Block& block, Index first) {
          Label best[kBlockRows];
          double distance[kBlockRows];
          searcher.search(block, best);
          searcher.measure(block, best, distance);
          add_block(part.totals, block, best, weights_from(rows, first));
          for (Index i = 0; i < block.count; ++i) {
            const double weight = rows.weight(first + i);
            if (weight == 0 || best[i] == kNoLabel) continue;
            error += weight * distance[i];
            squared_error += weight * square(distance[i]);
            n_changed += best[i] != labels[first + i];
          }
          std::copy_n(best, block.count, labels + first);
        });
        part.error = error;
        part.squared_error = squared_error;
        part.n_changed = n_changed;
      });
}

Columns describe_columns(const Rows& rows, const Context& context) {
  TotalsOptions first_pass;
  first_pass.range = true;
  const Totals totals = accumulate(rows, nullptr, 1, first_pass, context);
  const Matrix means = totals.means();

  TotalsOptions second_pass;
  second_pass.squares = true;
  second_pass.centers = means;
  Columns columns{means.values, accumulate(rows, nullptr, 1, second_pass, context).squares.values,
                  totals.lows.values, totals.highs.values, std::vector<double>(rows.width)};
  for (Index j = 0; j < rows.width; ++j) {
    columns.weights[j] = totals.observed_weight(0, j);
    columns.variances[j] /= columns.weights[j];
    if (columns.weights[j] == 0) columns.lows[j] = columns.highs[j] = kNaN;
  }
  return columns;
}

}  // namespace protosom
