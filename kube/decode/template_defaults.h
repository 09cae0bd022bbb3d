#pragma once

#include <string_view>

#include "kube/input/value.h"

// What the API server fills into a pod template, or leaves out of it, as it stores one.
// `parent` is the name of the field that holds the object, or the list of objects, that `field` is in.
namespace stowage::kube::decode {

// Whether the field holds keys of the user's choice, as `labels` does.
bool is_map_field(std::string_view field);
bool is_quantity_field(std::string_view parent, std::string_view field);

// Whether stating this string, number or boolean is the same as leaving `field` out of `object`.
bool is_default_value(std::string_view parent, Value object, std::string_view field, std::string_view text);
// Whether `field: {}` is the same as leaving it out. Where upstream's field is a pointer, it is not.
bool is_default_when_empty(std::string_view parent, std::string_view field);

// The field by which `kubectl apply` pairs the items of a list. Empty if it replaces the list whole.
std::string_view merge_key_of(std::string_view list);

}  // namespace stowage::kube::decode
