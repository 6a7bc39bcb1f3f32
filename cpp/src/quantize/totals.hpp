#pragma once
#include "protosom/accumulate.hpp"
#include "quantize/row_reader.hpp"

namespace protosom {

/// Adds a block's rows to whatever `totals` holds. `labels` and `weights` (null means all 1) start
/// at the block's first row. `centers` is needed for squares and scatter.
void add_block(Totals& totals, const Block& block, const Label* labels, const double* weights,
               const double* centers = nullptr);

}  // namespace protosom
