#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/object.h"

namespace stowage::kube {

// Where something was read.
struct Origin {
  std::string file;
  std::uint64_t line = 0;  // From 1. Zero if there is none.
};

// Input that cannot be used. Any part but the problem may be empty. what() joins them:
//
//   pods.yaml:12: Pod shop/cart: spec.overhead.cpu: "2 cores" is not a quantity; try 2 or 500m
class InputError : public std::runtime_error {
 public:
  InputError(Origin origin, std::string object, std::string field, std::string problem);
  InputError(Origin origin, std::string problem)
      : InputError(std::move(origin), {}, {}, std::move(problem)) {}

  const Origin& origin() const { return origin_; }
  const std::string& object() const { return object_; }
  const std::string& field() const { return field_; }
  const std::string& problem() const { return problem_; }

 private:
  Origin origin_;
  std::string object_;
  std::string field_;
  std::string problem_;
};

// "Pod shop/cart"
std::string describe(const model::Object& object);

// Users' text for a message: in quotes, cut if it is long, and with control characters escaped.
std::string quote(std::string_view text);

// Spells out control characters and replaces stray bytes, so that text from a file cannot drive a terminal.
std::string printable(std::string_view text);

}  // namespace stowage::kube
