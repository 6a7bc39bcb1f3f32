#include "kmeans/partition.hpp"

#include <algorithm>

#include "kmeans/empty_clusters.hpp"
#include "quantize/totals.hpp"

namespace protosom {
namespace {

// Late iterations read few rows, so chunks must be large for their totals to be worth folding.
constexpr Index kFewestChunkRows = 1024;
constexpr Index kFewestRowsPerCluster = 4;
constexpr Index kChunkRowsWanted = 8192;
constexpr double kMostLost = 1024;  // Times what remains: ten bits of a sum.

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
  Spares<RowReader>::Loan reader;
  Searcher searcher;
  Leads leads;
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

template <class Body>
Partition::Changes Partition::over_rows(const Codebook& codebook, Body body) {
  const Index k = codebook.prototypes().rows;
  const Index fewest = std::max(kFewestRowsPerCluster * k,
                                std::clamp(rows_.count / 16, kFewestChunkRows, kChunkRowsWanted));
  return fold_chunks(
      context_, Chunks(rows_.count, codebook.cycles_per_row(), fewest),
      [&] { return Changes{Totals(k, rows_.width), Sums(2 * k)}; },
      [&] { return Scratch{readers_.borrow(rows_), Searcher(codebook), {}, {}}; },
      [&](Span span, Scratch& scratch, Changes& part) { (this->*body)(span, scratch, part); });
}

Index Partition::assign(const Matrix& centers) {
  const bool first = centers_.empty();
  if (!first && !bands_ && Bands::pay_for(centers)) bands_.emplace(rows_.count, centers, context_);
  const Codebook codebook(centers, Metric::euclidean, rows_, context_,
                          {false, bands_ ? bands_->order() : std::vector<Label>()});
  if (!first) advance_clocks(codebook);
  centers_ = centers;
  const Changes changes =
      over_rows(codebook, first ? &Partition::label_all : &Partition::relabel_due);
  totals_ += changes.net;
  lost_ += changes.lost;
  if (totals_are_worn()) recount();
  return changes.count;
}

void Partition::advance_clocks(const Codebook& codebook) {
  const Matrix& centers = codebook.prototypes();
  std::vector<double> moves(centers.rows);
  double largest = 0;
  double second = 0;
  for (Index k = 0; k < centers.rows; ++k) {
    moves[k] = distance_between(centers_[k], centers[k], centers.cols, Metric::euclidean);
    second = std::max(second, std::min(largest, moves[k]));
    largest = std::max(largest, moves[k]);
  }
  for (Index k = 0; k < centers.rows; ++k)
    clocks_[k] = later(clocks_[k], moves[k] + (moves[k] == largest ? second : largest));
  if (bands_) bands_->advance(moves, codebook);
}

void Partition::label_all(Span span, Scratch& scratch, Changes& changes) {
  scratch.reader->for_blocks(span, [&](const Block& block, Index at) {
    scratch.searcher.search(block, &labels_[at], scratch.leads);
    for (Index i = 0; i < block.count; ++i) expiries_[at + i] = scratch.leads.over_all(i);
    add_block(changes.net, block, &labels_[at], rows_.weights ? rows_.weights + at : nullptr);
  });
  changes.count = span.size();
}

void Partition::relabel_due(Span span, Scratch& scratch, Changes& changes) {
  scratch.due.resize(std::max<Index>(scratch.due.size(), span.size()));
  Index* const due = scratch.due.data();
  Index n_due = 0;
  for (Index i = span.begin; i < span.end; ++i) {
    due[n_due] = i;
    n_due += expiries_[i] <= clocks_[labels_[i]];
  }
  Leads& leads = scratch.leads;
  leads.by_band = bands_.has_value();
  if (bands_) bands_->gather_alike(due, n_due, labels_.data());

  for (Index first = 0; first < n_due; first += kBlockRows) {
    const Index last = std::min(n_due, first + kBlockRows);
    const Block block = scratch.reader->gather(due + first, last - first);
    if (bands_) leads.skipped = bands_->safe_to_skip(due + first, block.count, labels_.data());
    Label best[kBlockRows];
    scratch.searcher.search(
        block, best, leads,
        scratch.reader->upcoming(due + last, std::min(kBlockRows, n_due - last)));
    for (Index i = 0; i < block.count; ++i) {
      const Index row = due[first + i];
      const Label previous = std::exchange(labels_[row], best[i]);
      expiries_[row] = clocks_[best[i]] + (bands_ ? bands_->renew(row, previous, best[i], leads, i)
                                                  : leads.over_all(i));
      if (previous != best[i] && rows_.weight(row) > 0)
        changes.move(block.values + i * block.width, rows_.weight(row), previous, best[i]);
    }
  }
}

bool Partition::totals_are_worn() const {
  for (Index k = 0; k < centers_.rows; ++k) {
    const double* lost = &lost_.values[2 * k];
    if (lost[0] > kMostLost * totals_.weights[k] ||
        (lost[1] > 0 && lost[1] > kMostLost * magnitude(totals_.sums[k], rows_.width)))
      return true;
  }
  return false;
}

void Partition::recount() {
  totals_ = accumulate(rows_, labels_.data(), centers_.rows, {}, context_);
  lost_.clear();
}

void Partition::fill_empty() {
  if (std::count(totals_.counts.begin(), totals_.counts.end(), 0) == 0) return;
  const auto moved = fill_empty_clusters(rows_, centers_, totals_.counts, labels_.data(), context_);
  for (const Index row : moved) {
    expiries_[row] = 0;
    if (bands_) bands_->expire(row);
  }
  recount();
}

}  // namespace protosom
