#pragma once

// Each header in this folder declares a table of kernels, as function pointers over plain data.
// The file of the same name in kernels/ fills it in, and is compiled once per instruction set.

namespace protosom::simd {

enum class Isa { baseline, avx2, avx512 };

/// No kernel's vector is wider, in bytes. Buffers are padded to it.
inline constexpr int kWidestVector = 64;
inline constexpr int kMostDoubleLanes = kWidestVector / sizeof(double);

[[nodiscard]] Isa active_isa();

template <class Table, Isa isa>
const Table& compiled_table();

/// The table for the instruction set in use.
template <class Table>
const Table& kernels() {
#ifdef __x86_64__
  const Isa isa = active_isa();
  if (isa == Isa::avx512) return compiled_table<Table, Isa::avx512>();
  if (isa == Isa::avx2) return compiled_table<Table, Isa::avx2>();
#endif
  return compiled_table<Table, Isa::baseline>();
}

}  // namespace protosom::simd
