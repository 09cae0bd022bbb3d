#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string_view>

#include "kube/input/value.h"

// Strict readers for the fields of a configuration. Each throws an InputError with the field's path.
namespace stowage::kube {

inline constexpr std::string_view kConfigurationVersion = "kubescheduler.config.k8s.io/v1";

// Refuses a field that is not among `known`, or that appears twice.
void allow_fields(Value object, std::initializer_list<std::string_view> known);

// The position of a string among `choices`.
std::size_t read_choice(Value value, std::initializer_list<std::string_view> choices);

struct IntegerRange {
  std::int32_t least = 0;
  std::int32_t most = std::numeric_limits<std::int32_t>::max();
};
std::int32_t read_in_range(Value value, IntegerRange range, std::int32_t fallback);

// In Go's notation, such as 1m30s, and not negative. Absent is zero.
std::chrono::milliseconds read_duration(Value value);

model::Symbol read_qualified_name(Value value);

}  // namespace stowage::kube
