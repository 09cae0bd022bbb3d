#pragma once

#include <cstddef>
#include <cstdint>

namespace stowage::kube {

// So many bytes after JSON text must be readable, for simdjson and for measure_container().
inline constexpr std::size_t kJsonPadding = 64;

struct JsonExtent {
  enum class End : std::uint8_t { closed, out_of_text, too_deep, line_break_in_string };
  End end = End::out_of_text;
  std::size_t size = 0;
  std::uint64_t line_breaks = 0;
};

// Finds the end of the object or array at the start of `text`, without parsing it.
JsonExtent measure_container(const char* text, std::size_t size);

}  // namespace stowage::kube
