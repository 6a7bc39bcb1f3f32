#pragma once
#include "simd/search.hpp"

// A coarse filter that leaves most prototypes unscored, where the data has structure.
//
// Prototypes that lie close together form a district, with a centre and a radius. A row scores the
// centres, then the district of the nearest one, then only the districts that reach nearer than the
// best prototype found. Here the prototypes are in the lanes, so each row can go its own way.

namespace protosom::simd {

inline constexpr Index kDistrictUnits = 16;

/// In the frame and the 16-bit scale of PackedPrototypes. A slot is district * kDistrictUnits +
/// place.
struct PackedDistricts {
  Index count;
  Index padded_count;      ///< To a multiple of kTileUnits.
  std::int32_t slot_mask;  ///< The low bits of a score, which give way to its slot.

  const std::int32_t* units;    ///< A tile of pairs x kDistrictUnits per district.
  const float* half_squares;    ///< Per slot, then per centre; infinity for padding.
  const std::int32_t* centers;  ///< Tiles of pairs x kTileUnits.
  const float* radii;
};

/// One thread's working memory, and the result. Arrays by row have one spare row.
struct DistrictScratch {
  std::int32_t* rows;           ///< The rounded rows, one after another.
  Index row_stride;             ///< A multiple of the widest vector.
  std::int32_t* bias;           ///< As half_squares.
  std::int32_t* center_scores;  ///< A line per centre.
  std::uint64_t* first_visits;  ///< Per district, a bit for each row that scores it first,
  std::uint64_t* visits;        ///< and for each that scores it at all.
  std::int32_t* best;           ///< Per row and place: the least score, its slot in the low bits,
  std::int32_t* second;         ///< and the second least.
  std::int32_t* limits;         ///< Per row: the highest score that could truly be the best.
  std::int32_t* slots;  ///< Per row: the only slot within that limit, or -1 if there are several.
};

struct DistrictKernels {
  /// Takes rows that SearchKernels::round has prepared. Returns false, with no result, if the rows
  /// would visit more than `most_visits` districts in all.
  bool (*filter)(const Block&, const PackedPrototypes&, const PackedDistricts&, const RoundedRows&,
                 const SearchScratch&, const DistrictScratch&, Index most_visits);
};

}  // namespace protosom::simd
