#include <array>

#include "common.hpp"
#include "protosom/likelihood_ratio.hpp"

namespace protosom::python {
namespace {

using Edges = std::optional<Array<Index>>;

Connectivity connectivity_from(const Edges& edges) {
  if (!edges) return std::nullopt;
  require(edges->ndim() == 2 && edges->shape(1) == 2, "edges must have two columns");
  std::vector<Edge> list(edges->shape(0));
  const Index* ends = edges->data();
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = {ends[2 * i], ends[2 * i + 1]};
  return list;
}

// `method` is a name, or a tuple of four coefficients.
LinkageOptions options_from(const py::object& method, std::optional<double> beta,
                            const Edges& edges) {
  LinkageOptions options;
  if (py::isinstance<py::tuple>(method)) {
    const auto given = method.cast<std::array<double, 4>>();
    options.method = LinkageMethod::custom;
    options.coefficients = {given[0], given[1], given[2], given[3]};
  } else {
    options.method = choose<LinkageMethod>(
        "method", method,
        {"single", "complete", "average", "weighted", "centroid", "median", "ward", "flexible"});
  }
  options.beta = beta;
  options.connectivity = connectivity_from(edges);
  return options;
}

template <class Input>
py::array_t<double> link(const Input& input, const LinkageOptions& options, int n_threads,
                         const Progress& progress) {
  return adopt(unlocked(
      n_threads, [&](const Context& context) { return linkage(input, options, context); },
      progress));
}

py::array_t<double> link_rows(const HeldRows& rows, const py::object& metric,
                              const py::object& method, std::optional<double> beta,
                              const Edges& edges, int n_threads, const Progress& progress) {
  LinkageOptions options = options_from(method, beta, edges);
  options.metric = choose<LinkageMetric>(
      "metric", metric, {"euclidean", "sqeuclidean", "cityblock", "chebyshev", "cosine"});
  return link<Rows>(rows, options, n_threads, progress);
}

py::array_t<double> link_condensed(Array<double> distances, Index count,
                                   const std::optional<Array<double>>& weights, bool overwrite,
                                   const py::object& method, std::optional<double> beta,
                                   const Edges& edges, int n_threads, const Progress& progress) {
  const Condensed condensed{sized(distances, count * (count - 1) / 2, "distances"), count,
                            sized(weights, count, "weights"),
                            overwrite ? distances.mutable_data() : nullptr};
  return link(condensed, options_from(method, beta, edges), n_threads, progress);
}

py::array_t<double> link_gaussians(const Array<double>& sizes, const Array<double>& means,
                                   const Array<double>& scatter, std::optional<double> shrinkage,
                                   const Edges& edges, int n_threads) {
  const GaussianClasses classes{sized(sizes, view(means).rows, "sizes"), view(means),
                                view(scatter)};
  const LikelihoodRatioOptions options{shrinkage, connectivity_from(edges)};
  return adopt(unlocked(n_threads, [&](const Context& context) {
    return likelihood_ratio_linkage(classes, options, context);
  }));
}

void bind(py::module_& m) {
  m.def("link_rows", &link_rows);
  m.def("link_condensed", &link_condensed);
  m.def("link_gaussians", &link_gaussians);
  m.def("condensed_size", &condensed_size);
  m.def("cut", [](const Array<double>& tree, Index n_clusters) {
    return adopt(cut(view(tree), n_clusters));
  });
}

const Topic topic("agglomerative", bind);

}  // namespace
}  // namespace protosom::python
