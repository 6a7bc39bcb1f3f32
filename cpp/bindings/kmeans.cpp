#include "protosom/kmeans.hpp"

#include "common.hpp"

namespace protosom::python {
namespace {

py::dict fit(const HeldRows& rows, Index n_clusters, const py::object& init, Index n_starts,
             Index max_iter, double tol, std::uint64_t seed, int n_threads,
             const Progress& progress) {
  KMeansOptions options{n_clusters, KMeansStart::given, {}, n_starts, max_iter, tol, seed};
  Array<double> given;
  if (py::isinstance<py::array>(init)) {
    given = init.cast<Array<double>>();
    options.given = view(given);
  } else {
    options.start = choose<KMeansStart>("init", init, {"k-means++", "random"});
  }
  KMeans found = unlocked(
      n_threads, [&](const Context& context) { return kmeans(rows, options, context); }, progress);
  return py::dict("centers"_a = adopt(std::move(found.centers)),
                  "labels"_a = adopt(std::move(found.labels)),
                  "weights"_a = adopt(std::move(found.weights)), "inertia"_a = found.inertia,
                  "n_iter"_a = found.n_iter);
}

py::tuple summarise_rows(const HeldRows& rows, const Array<double>& centers, int n_threads) {
  const MatrixView codebook = view(centers);
  std::vector<Label> labels(rows.count, kNoLabel);
  Summary summary = unlocked(n_threads, [&](const Context& context) {
    return summarise(rows, codebook, Metric::euclidean, labels.data(), context);
  });
  return py::make_tuple(adopt(std::move(labels)), adopt(std::move(summary.totals.weights)),
                        adopt(std::move(summary.totals.sums)));
}

py::tuple update(const Array<double>& centers, const Array<double>& weights,
                 const Array<double>& sums, bool as_float) {
  Matrix moved(view(centers));
  Totals totals;
  totals.weights.resize(moved.rows);
  std::copy_n(sized(weights, moved.rows, "weights"), moved.rows, totals.weights.begin());
  totals.sums = Matrix(view(sums));
  const double squared_move = update_kmeans(moved, totals, as_float);
  return py::make_tuple(adopt(std::move(moved)), squared_move);
}

py::tuple condense_rows(const HeldRows& rows, const Array<double>& centers, Index size,
                        std::uint64_t seed, int n_threads) {
  const MatrixView codebook = view(centers);
  Totals cells = unlocked(n_threads, [&](const Context& context) {
    return condense(rows, codebook, size, seed, context);
  });
  Matrix means = cells.means();
  return py::make_tuple(adopt(std::move(means)), adopt(std::move(cells.weights)));
}

void bind(py::module_& m) {
  m.def("fit", &fit, "rows"_a, "n_clusters"_a, py::kw_only(), "init"_a, "n_starts"_a, "max_iter"_a,
        "tol"_a, "seed"_a, "n_threads"_a, "progress"_a);
  m.def("summarise", &summarise_rows, "rows"_a, "centers"_a, py::kw_only(), "n_threads"_a = 0);
  m.def("update", &update, "centers"_a, "weights"_a, "sums"_a, py::kw_only(), "as_float"_a = false);
  m.def("condense", &condense_rows, "rows"_a, "centers"_a, "size"_a, py::kw_only(), "seed"_a,
        "n_threads"_a = 0);
}

const Topic topic("kmeans", bind);

}  // namespace
}  // namespace protosom::python
