#pragma once
#include "superclasses/units.hpp"

// How many classes there are, and whether they are more than slices of one cloud.

namespace protosom {

inline constexpr Index kMostAutoClasses = 15;

/// For each partition, into 1, 2, ... classes: the share of the rows' inertia between them.
[[nodiscard]] std::vector<double> explained_inertias(const Units& units,
                                                     const std::vector<Partition>& partitions);

/// For each of the first kMostAutoClasses partitions: the rows' mean silhouette, taking two rows to
/// be sqrt(d^2 + v + v') apart, where d is the distance between their units and v a unit's
/// variance.
[[nodiscard]] std::vector<double> silhouettes(const Units& units,
                                              const std::vector<Partition>& partitions,
                                              const Context& context);

/// See SuperClassOptions::n_classes.
[[nodiscard]] Index choose_class_count(const std::vector<double>& silhouettes,
                                       const std::vector<double>& explained);

/// Judges by Ward's cuts, since other linkages reach high silhouettes by peeling off outliers.
/// `other_silhouette` is the best of any other cuts that can be trusted likewise.
[[nodiscard]] bool has_natural_groups(const Units& units, double other_silhouette,
                                      const Context& context);

}  // namespace protosom
