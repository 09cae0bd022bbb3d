#pragma once

#include <cstddef>
#include <stdexcept>

namespace stowage::cel {

// The API server would refuse the expression.
class Refused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Kubernetes may have an answer, but it lies outside what is implemented here, or past a bound. Unlike an
// error of the language, nothing absorbs it. The text continues "the expression ...".
class NotModelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr std::size_t kLongestExpression = 10 * 1024;  // The API server's limit.
inline constexpr int kDeepestBrackets = 60;
inline constexpr int kDeepestTree = 200;

// What one evaluation may still use. Memory is counted when it is taken, and never given back.
class Budget {
 public:
  void spend_steps(std::size_t steps) {
    if (steps > steps_) throw NotModelled("takes too many steps");
    steps_ -= steps;
  }
  void spend_bytes(std::size_t bytes) {
    if (bytes > bytes_) throw NotModelled("takes too much memory");
    bytes_ -= bytes;
  }

 private:
  std::size_t steps_ = 200'000;
  std::size_t bytes_ = 4 << 20;
};

}  // namespace stowage::cel
