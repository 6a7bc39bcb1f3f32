#include "divisive/sorted_table.hpp"

#include <cmath>

#include "divisive/threshold.hpp"
#include "divisive/tree.hpp"
#include "quantize/row_reader.hpp"
#include "support/check.hpp"

namespace protosom {
namespace {

void copy_orders(const Pages<Ranked>& from, Pages<Ranked>& to, const Context& context) {
  to.resize(from.size());
  for_chunks(context, Chunks(static_cast<Index>(from.size()), 2),
             [&](Span span) { std::copy_n(&from[span.begin], span.size(), &to[span.begin]); });
}

}  // namespace

std::vector<std::vector<Index>> ordinal_orders(Index count, bool last_is_missing) {
  std::vector<std::vector<Index>> orders(last_is_missing ? 2 : 1, std::vector<Index>(count));
  for (Index l = 0; l < count; ++l) {
    orders[0][l] = l;
    if (last_is_missing) orders[1][(l + 1) % count] = l;
  }
  return orders;
}

double fill_with_mean(double* values, const std::vector<double>& weights) {
  double* const end = values + weights.size();
  const double* first = std::find_if(values, end, [](double x) { return !std::isnan(x); });
  const double origin = first == end ? 0 : *first;  // Equal values have themselves as mean.
  double sum = 0;
  double weight = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (std::isnan(values[i])) continue;
    sum += weights[i] * (values[i] - origin);
    weight += weights[i];
  }
  const double mean = weight > 0 ? origin + sum / weight : 0;
  std::replace_if(values, end, [](double x) { return std::isnan(x); }, mean);
  return mean;
}

SortedTable::SortedTable(const Rows& rows, std::vector<Variable> variables,
                         const std::vector<bool>& kept, const SizeFloor& floor,
                         const Context& context)
    : variables_(variables.empty() ? numeric_variables(rows.width) : std::move(variables)),
      least_size_(floor.least * (1 - 1e-12)),  // A class at the floor passes, however sums round.
      weighted_(rows.weights != nullptr) {
  check_variables(variables_, rows.width);
  const Index n_kept = std::count(kept.begin(), kept.end(), true);
  require(n_kept > 0, "there is no row of positive weight");
  require(n_kept * rows.width <= kMostTreeCells, "a tree on ", n_kept, " rows by ", rows.width,
          " columns is over the limit of ", kMostTreeCells, " cells");
  sources_.reserve(n_kept);
  weights_.reserve(n_kept);
  for (Index i = 0; i < rows.count; ++i) {
    if (!kept[i]) continue;
    sources_.push_back(i);
    weights_.push_back(rows.weight(i));
    if (floor.sizes) sizes_.push_back(floor.sizes[i]);
  }
  const int magnitude = std::ilogb(*std::max_element(weights_.begin(), weights_.end()));
  const double to_unit = std::ldexp(1.0, -magnitude);
  for (double& weight : weights_) total_weight_ += weight *= to_unit;

  read_values(rows, context);
  means_.resize(n_variables());
  has_gaps_.resize(n_variables());
  orders_.resize(values_.size() + count());
  for (Index i = 0; i < count(); ++i)
    orders_[values_.size() + i] = {static_cast<std::uint32_t>(i), 0};
  answers_.resize(count());
  for_chunks(
      context, Chunks(n_variables(), 40.0 * count()), [&] { return Pages<Ranked>(count()); },
      [&](Span span, Pages<Ranked>& scratch) {
        for (Index v = span.begin; v < span.end; ++v) fill_and_sort(v, scratch.data());
      });
}

void SortedTable::read_values(const Rows& rows, const Context& context) {
  values_.resize(n_variables() * count());
  for_chunks(
      context, Chunks(count(), 5.0 * rows.width, kBlockRows), [&] { return RowReader(rows); },
      [&](Span span, RowReader& reader) {
        for (Index first = span.begin; first < span.end; first += kBlockRows) {
          const Block block =
              reader.gather(&sources_[first], std::min(kBlockRows, span.end - first));
          for (Index v = 0; v < n_variables(); ++v)
            for (Index i = 0; i < block.count; ++i)
              values_[v * count() + first + i] = variables_[v].read(block.values + i * block.width);
        }
      });
}

void SortedTable::fill_and_sort(Index variable, Ranked* scratch) {
  double* column = &values_[variable * count()];
  has_gaps_[variable] =
      std::any_of(column, column + count(), [](double x) { return std::isnan(x); });
  means_[variable] = fill_with_mean(column, weights_);
  rank_values(column, count(), means_[variable], &orders_[variable * count()], scratch);
}

double SortedTable::size(Index variable, Span span) const {
  if (sizes_.empty()) return static_cast<double>(span.size());
  double sum = 0;
  for (Index t = span.begin; t < span.end; ++t) sum += sizes_[order(variable)[t].row];
  return sum;
}

double SortedTable::weight(Index variable, Span span) const {
  if (!weighted_) return static_cast<double>(span.size());
  double sum = 0;
  for (Index t = span.begin; t < span.end; ++t) sum += weights_[order(variable)[t].row];
  return sum;
}

std::vector<Level> SortedTable::levels(Index variable, Span node) const {
  const Ranked* ranked = order(variable);
  std::vector<Level> found;
  for (Index t = node.begin; t < node.end; ++t) {
    if (t == node.begin || ranked[t].rank != ranked[t - 1].rank)
      found.push_back({static_cast<Index>(values(variable)[ranked[t].row]), {t, t}});
    ++found.back().span.end;
  }
  return found;
}

Question SortedTable::number_question(Index variable, Index position) const {
  const double low = values(variable)[order(variable)[position - 1].row];
  const double high = values(variable)[order(variable)[position].row];
  const double threshold = threshold_between(low, high);
  return {variable, threshold, means_[variable] <= threshold, {}};
}

Question SortedTable::category_question(Index variable, const std::vector<Level>& levels,
                                        const std::vector<bool>& yes) const {
  const Index n_levels = variables_[variable].n_levels;
  double lead = 0;  // Of "yes" over "no".
  Index last_yes = -1;
  Index first_no = n_levels;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    lead += (yes[l] ? 1 : -1) * weight(variable, levels[l].span);
    if (levels[l].code >= n_levels) continue;
    if (yes[l]) last_yes = levels[l].code;
    if (!yes[l]) first_no = std::min(first_no, levels[l].code);
  }
  std::vector<bool> codes(n_levels + 2, lead >= -1e-12 * total_weight_);
  if (variables_[variable].kind == VariableKind::ordinal) {
    std::fill(codes.begin(), codes.begin() + last_yes + 1, true);
    std::fill(codes.begin() + first_no, codes.begin() + n_levels, false);
  }
  for (std::size_t l = 0; l < levels.size(); ++l) codes[levels[l].code] = yes[l];
  return {variable, 0, false, codes};
}

std::pair<Span, Span> SortedTable::split(Span node, const Question& question,
                                         const Context& context) {
  const double* asked = values(question.variable);
  const auto answer = [&](Index row) { return question.answer(asked[row]); };
  if (!question.yes_codes.empty()) return split_by(node, answer, context);
  // A number's "yes" rows come first, so few values need to be fetched.
  const Ranked* rows = order(question.variable) + node.begin;
  const Index n_yes =
      std::partition_point(rows, rows + node.size(), [&](Ranked r) { return answer(r.row); }) -
      rows;
  for (Index t = 0; t < node.size(); ++t) answers_[rows[t].row] = t < n_yes;
  return partition(node, n_yes, context);
}

Pages<Ranked> SortedTable::save_orders(const Context& context) const {
  Pages<Ranked> saved;
  copy_orders(orders_, saved, context);
  return saved;
}

void SortedTable::restore_orders(const Pages<Ranked>& saved, const Context& context) {
  copy_orders(saved, orders_, context);
}

std::pair<Span, Span> SortedTable::partition(Span node, Index n_yes, const Context& context) {
  for_chunks(
      context, Chunks(n_variables() + 1, 4.0 * node.size()),
      [&] { return Pages<Ranked>(node.size() - n_yes + 1); },
      [&](Span span, Pages<Ranked>& set_aside) {
        const unsigned char* answers = answers_.data();
        for (Index v = span.begin; v < span.end; ++v) {
          Ranked* const begin = &orders_[v * count() + node.begin];
          Ranked* yes = begin;
          Ranked* no = set_aside.data();
          for (const Ranked* next = begin; next != begin + node.size(); ++next) {
            const Ranked entry = *next;
            // Written to both, so that there is no branch to mispredict.
            *yes = *no = entry;
            const Index answer = answers[entry.row];
            yes += answer;
            no += 1 - answer;
          }
          std::copy(set_aside.data(), no, yes);
        }
      });
  return {{node.begin, node.begin + n_yes}, {node.begin + n_yes, node.end}};
}

}  // namespace protosom
