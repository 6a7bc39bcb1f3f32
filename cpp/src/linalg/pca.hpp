#pragma once
#include "protosom/pca.hpp"
#include "protosom/remote_rows.hpp"

namespace protosom {

/// principal_plane() for a caller that has already described the columns.
[[nodiscard]] PrincipalPlane principal_plane(const Rows& rows, const Columns& columns,
                                             const Context& context);

/// Likewise. Rows too wide for their covariance matrix are represented by their sample.
[[nodiscard]] PrincipalPlane principal_plane(const RemoteRows& rows, Metric metric,
                                             const Columns& columns, const Context& context);

}  // namespace protosom
