// What kernel files share. Highway includes it once for each instruction set, hence the unusual guard.
#if defined(STOWAGE_PARALLEL_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef STOWAGE_PARALLEL_SIMD_INL_H
#undef STOWAGE_PARALLEL_SIMD_INL_H
#else
#define STOWAGE_PARALLEL_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include "parallel/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace stowage::parallel::HWY_NAMESPACE {

// A vector of at most one block's lanes.
template <class T>
using Tag = hwy::HWY_NAMESPACE::CappedTag<T, kWordBits>;

// One bit for each lane.
template <class D, class Mask>
HWY_INLINE Word lane_bits(D d, Mask mask) {
  Word bits = 0;
  hwy::HWY_NAMESPACE::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

}  // namespace stowage::parallel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
