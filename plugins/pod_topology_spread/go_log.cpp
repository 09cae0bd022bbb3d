#include "plugins/pod_topology_spread/go_log.h"

#include <bit>
#include <cstdint>
#include <numbers>

namespace stowage::plugins {

double go_log(double x) {
  constexpr auto bits = [](std::uint64_t pattern) { return std::bit_cast<double>(pattern); };
  constexpr double kHi = bits(0x3FE62E42FEE00000);
  constexpr double kLo = bits(0x3DEA39EF35793C76);
  constexpr double kL[] = {bits(0x3FE5555555555593), bits(0x3FD999999997FA04), bits(0x3FD2492494229359),
                           bits(0x3FCC71C51D8E78AF), bits(0x3FC7466496CB03DE), bits(0x3FC39A09D078C69F),
                           bits(0x3FC2F112DF3E5244)};
  // std::frexp for a positive normal number, without the call.
  const auto pattern = std::bit_cast<std::uint64_t>(x);
  int exponent = static_cast<int>(pattern >> 52) - 1022;
  double mantissa = bits((pattern & 0x000F'FFFF'FFFF'FFFF) | 0x3FE0'0000'0000'0000);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  const double f = mantissa - 1;
  const double k = exponent;
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double r =
      z * (kL[0] + w * (kL[2] + w * (kL[4] + w * kL[6]))) + w * (kL[1] + w * (kL[3] + w * kL[5]));
  const double h = 0.5 * f * f;
  return k * kHi - ((h - (s * (h + r) + k * kLo)) - f);
}

}  // namespace stowage::plugins
