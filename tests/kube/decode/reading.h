#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kube/decode/reader.h"

namespace stowage::testing {

// What a Reader makes of some bytes, which it knows as "in.yaml".
struct Reading {
  explicit Reading(std::string_view bytes, kube::DecodeOptions options = {}, int threads = 1,
                   kube::Limits limits = {});

  template <class T>
  const T& at(std::size_t index) const {
    return static_cast<const T&>(*manifest.entries.at(index).object);
  }
  // "Pod default/a, Node b", or the error.
  std::string summary() const;

  kube::Manifest manifest;
  std::vector<std::string> warnings;
  std::string error;
};

// Of tests/fuzz/seeds/objects, which has every kind.
std::string sample_objects(const std::string& file);

// One line of JSON.
std::string sample_pod_json(const std::string& name, const std::string& more_spec = "");

std::string repeated(std::string_view text, std::size_t times);

}  // namespace stowage::testing
