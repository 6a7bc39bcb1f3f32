#include "kmeans/partition.hpp"

#include <algorithm>

#include "kmeans/empty_clusters.hpp"
#include "kmeans/row_picker.hpp"
#include "quantize/totals.hpp"

namespace protosom {
namespace {

// Late iterations read few rows, so chunks must be large for their totals to be worth folding.
constexpr Index kFewestChunkRows = 1024;
constexpr Index kFewestRowsPerCluster = 4;
constexpr Index kChunkRowsWanted = 8192;
constexpr double kRoundUp = 1 + 1e-7;  // Far above the rounding error of a distance.
constexpr double kMostLost = 1024;     // Times what remains: ten bits of a sum.

double magnitude(const double* values, Index width) {
  double sum = 0;
  for (Index j = 0; j < width; ++j) sum += std::abs(values[j]);
  return sum;
}

}  // namespace

struct Partition::Changes {
  Totals net;
  Sums lost;
  Index count = 0;

  Changes& operator+=(const Changes& other) {
    if (other.count == 0) return *this;
    net += other.net;
    lost += other.lost;
    count += other.count;
    return *this;
  }

  void clear() {
    if (std::exchange(count, 0) == 0) return;
    net.clear();
    lost.clear();
  }

  void move(const double* row, double weight, Label from, Label to) {
    const Index width = net.sums.cols;
    double* source = net.sums[from];
    double* target = net.sums[to];
    for (Index j = 0; j < width; ++j) {
      source[j] -= weight * row[j];
      target[j] += weight * row[j];
    }
    --net.counts[from];
    ++net.counts[to];
    net.weights[from] -= weight;
    net.weights[to] += weight;
    lost.values[2 * from] += weight;
    lost.values[2 * from + 1] += weight * magnitude(row, width);
    ++count;
  }
};

struct Partition::Scratch {
  RowReader reader;
  RowPicker picker;
  Searcher searcher;
  std::vector<Index> due;
};

Partition::Partition(const Rows& rows, Index n_clusters, const Context& context)
    : rows_(rows),
      context_(context),
      labels_(rows.count),
      expiries_(rows.count),
      clocks_(n_clusters),
      totals_(n_clusters, rows.width),
      lost_(2 * n_clusters) {}

Index Partition::assign(const Matrix& centers) {
  const bool first = centers_.empty();
  if (!first) advance_clocks(centers);
  centers_ = centers;
  const Codebook codebook(centers, Metric::euclidean, rows_);
  const Index fewest = std::max(kFewestRowsPerCluster * centers.rows,
                                std::clamp(rows_.count / 16, kFewestChunkRows, kChunkRowsWanted));
  Changes changes = fold_chunks(
      context_, Chunks(rows_.count, codebook.cycles_per_row(), fewest),
      [&] { return Changes{Totals(centers.rows, rows_.width), Sums(2 * centers.rows)}; },
      [&] { return Scratch{RowReader(rows_), RowPicker(rows_), Searcher(codebook), {}}; },
      [&](Span span, Scratch& scratch, Changes& part) {
        if (!first) return assign_span(span, scratch, part);
        scratch.reader.for_blocks(span, [&](const Block& block, Index at) {
          scratch.searcher.search_with_leads(block, &labels_[at], &expiries_[at]);
          add_block(part.net, block, &labels_[at], rows_.weights ? rows_.weights + at : nullptr);
        });
        part.count = span.size();
      });
  totals_ += changes.net;
  lost_ += changes.lost;
  if (totals_are_worn()) recount();
  return changes.count;
}

void Partition::advance_clocks(const Matrix& centers) {
  std::vector<double> moves(centers.rows);
  double largest = 0;
  double second = 0;
  for (Index k = 0; k < centers.rows; ++k) {
    moves[k] = distance_between(centers_[k], centers[k], centers.cols, Metric::euclidean);
    second = std::max(second, std::min(largest, moves[k]));
    largest = std::max(largest, moves[k]);
  }
  for (Index k = 0; k < centers.rows; ++k)
    clocks_[k] = (clocks_[k] + moves[k] + (moves[k] == largest ? second : largest)) * kRoundUp;
}

void Partition::assign_span(Span span, Scratch& scratch, Changes& changes) {
  scratch.due.resize(std::max<Index>(scratch.due.size(), span.size()));
  Index* const due = scratch.due.data();
  Index n_due = 0;
  for (Index i = span.begin; i < span.end; ++i) {
    due[n_due] = i;
    n_due += expiries_[i] <= clocks_[labels_[i]];
  }

  for (Index first = 0; first < n_due; first += kBlockRows) {
    const Index last = std::min(n_due, first + kBlockRows);
    const Block block = scratch.picker.pick(due + first, last - first);
    Label best[kBlockRows];
    double leads[kBlockRows];
    scratch.searcher.search_with_leads(
        block, best, leads,
        scratch.picker.upcoming(due + last, std::min(kBlockRows, n_due - last)));
    for (Index i = 0; i < block.count; ++i) {
      const Index row = due[first + i];
      expiries_[row] = clocks_[best[i]] + leads[i];
      const Label previous = std::exchange(labels_[row], best[i]);
      if (previous != best[i] && rows_.weight(row) > 0)
        changes.move(block.values + i * block.width, rows_.weight(row), previous, best[i]);
    }
  }
}

bool Partition::totals_are_worn() const {
  for (Index k = 0; k < centers_.rows; ++k)
    if (lost_.values[2 * k] > kMostLost * totals_.weights[k] ||
        lost_.values[2 * k + 1] > kMostLost * magnitude(totals_.sums[k], rows_.width))
      return true;
  return false;
}

void Partition::recount() {
  totals_ = accumulate(rows_, labels_.data(), centers_.rows, {}, context_);
  lost_.clear();
}

void Partition::fill_empty() {
  if (std::count(totals_.counts.begin(), totals_.counts.end(), 0) == 0) return;
  const auto moved = fill_empty_clusters(rows_, centers_, totals_.counts, labels_.data(), context_);
  for (const Index row : moved) expiries_[row] = 0;
  recount();
}

}  // namespace protosom
