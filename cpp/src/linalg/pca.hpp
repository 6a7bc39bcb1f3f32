#pragma once
#include "protosom/accumulate.hpp"
#include "protosom/pca.hpp"

namespace protosom {

/// principal_plane() for a caller that has already described the columns.
[[nodiscard]] PrincipalPlane principal_plane(const Rows& rows, const Columns& columns,
                                             const Context& context);

}  // namespace protosom
