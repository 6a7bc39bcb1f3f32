#include "common.hpp"
#include "protosom/accumulate.hpp"
#include "protosom/pca.hpp"

namespace protosom::python {
namespace {

py::tuple find_nearest(const HeldRows& rows, const Array<double>& prototypes,
                       const py::object& metric, bool runner_up, bool with_distances,
                       int n_threads) {
  const MatrixView codebook = view(prototypes);
  const NearestOptions options{metric_named(metric), runner_up, with_distances};
  Nearest found = unlocked(
      n_threads, [&](const Context& context) { return nearest(rows, codebook, options, context); });
  return py::make_tuple(adopt(std::move(found.best)), adopt(std::move(found.second)),
                        adopt(std::move(found.distances)));
}

py::array all_distances(const HeldRows& rows, const Array<double>& prototypes,
                        const py::object& metric, int n_threads) {
  const MatrixView codebook = view(prototypes);
  const Metric chosen = metric_named(metric);
  const auto fill = [&](auto zero) -> py::array {
    py::array_t<decltype(zero)> result({rows.count, codebook.rows});
    auto* out = result.mutable_data();
    unlocked(n_threads,
             [&](const Context& context) { distances(rows, codebook, chosen, out, context); });
    return result;
  };
  return rows.is_float ? fill(0.0F) : fill(0.0);
}

py::dict total_by_label(const HeldRows& rows, const Array<Label>& labels, Index n_classes,
                        const std::optional<Array<double>>& centers, bool scatter, int n_threads) {
  const Label* classes = sized(labels, rows.count, "labels");
  const TotalsOptions options{true, centers.has_value(), scatter,
                              centers ? view(*centers) : MatrixView{}};
  Totals totals = unlocked(n_threads, [&](const Context& context) {
    return accumulate(rows, classes, n_classes, options, context);
  });
  Matrix means = totals.means();
  Matrix observed(n_classes, rows.width);
  for (Index k = 0; k < n_classes; ++k)
    for (Index j = 0; j < rows.width; ++j) observed[k][j] = totals.observed_weight(k, j);
  return py::dict(
      "counts"_a = adopt(std::move(totals.counts)), "weights"_a = adopt(std::move(totals.weights)),
      "sums"_a = adopt(std::move(totals.sums)), "means"_a = adopt(std::move(means)),
      "observed"_a = adopt(std::move(observed)), "lows"_a = adopt(std::move(totals.lows)),
      "highs"_a = adopt(std::move(totals.highs)), "squares"_a = adopt(std::move(totals.squares)),
      "scatter"_a = adopt(std::move(totals.scatter)));
}

py::dict describe(const HeldRows& rows, int n_threads) {
  Columns columns =
      unlocked(n_threads, [&](const Context& context) { return describe_columns(rows, context); });
  return py::dict("means"_a = adopt(std::move(columns.means)),
                  "variances"_a = adopt(std::move(columns.variances)),
                  "lows"_a = adopt(std::move(columns.lows)),
                  "highs"_a = adopt(std::move(columns.highs)),
                  "weights"_a = adopt(std::move(columns.weights)));
}

py::tuple find_plane(const HeldRows& rows, int n_threads) {
  PrincipalPlane plane =
      unlocked(n_threads, [&](const Context& context) { return principal_plane(rows, context); });
  return py::make_tuple(adopt(std::move(plane.mean)), adopt(std::move(plane.variances)),
                        adopt(std::move(plane.axes)));
}

void bind(py::module_& m) {
  m.def("nearest", &find_nearest, "rows"_a, "prototypes"_a, "metric"_a = "euclidean", py::kw_only(),
        "runner_up"_a = false, "distances"_a = false, "n_threads"_a = 0);
  m.def("distances", &all_distances, "rows"_a, "prototypes"_a, "metric"_a = "euclidean",
        py::kw_only(), "n_threads"_a = 0);
  m.def("accumulate", &total_by_label, "rows"_a, "labels"_a, "n_classes"_a, py::kw_only(),
        "centers"_a = py::none(), "scatter"_a = false, "n_threads"_a = 0);
  m.def("describe_columns", &describe, "rows"_a, py::kw_only(), "n_threads"_a = 0);
  m.def("principal_plane", &find_plane, "rows"_a, py::kw_only(), "n_threads"_a = 0);
}

const Topic topic("quantize", bind);

}  // namespace
}  // namespace protosom::python
