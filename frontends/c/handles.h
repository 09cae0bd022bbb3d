#pragma once

#include <array>
#include <mutex>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "stowage/c.h"
#include "stowage/cluster.h"

struct stowage_error {
  stowage_code code;
  std::string text;
};

struct stowage_session {
  std::variant<stowage::Cluster, stowage::Transaction> held;
};

struct stowage_strings {
  std::vector<std::string> texts;
};

struct stowage_batch {
  stowage::Batch batch;
  stowage_strings warnings;
};

struct stowage_placements {
  enum Field { pod, status, node, message, kFields };

  stowage::Placements rows;
  // With the zero bytes that C needs. Made when the first is asked for.
  mutable std::once_flag made;
  mutable std::vector<std::array<std::string, kFields>> texts;
};

struct stowage_stop {
  std::stop_source source;
};

namespace stowage::c {

// For the exception that is being handled.
stowage_error* current_error() noexcept;
char* copy_for_c(const std::string& json);

// Runs a call that has no output.
template <class Call>
stowage_error* guard(Call call) noexcept {
  try {
    call();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

inline void store(char** output, const std::string& json) { *output = copy_for_c(json); }
inline void store(stowage_strings** output, std::vector<std::string> texts) {
  *output = new stowage_strings{std::move(texts)};
}
inline void store(stowage_batch** output, const Batch& batch) {
  *output = new stowage_batch{batch, {batch.warnings()}};
}
inline void store(stowage_placements** output, Placements rows) {
  *output = new stowage_placements{.rows = std::move(rows)};
}
inline void store(stowage_session** output, Transaction transaction) {
  *output = new stowage_session{std::move(transaction)};
}
template <class Plain>
void store(Plain* output, Plain value) {
  *output = value;
}

// Runs a call, and hands its result over if the caller wants it.
template <class Output, class Call>
stowage_error* guard(Output* output, Call call) noexcept {
  if (output != nullptr) *output = {};
  return guard([&] {
    auto result = call();
    if (output != nullptr) store(output, std::move(result));
  });
}

}  // namespace stowage::c
