#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/decode/decoder.h"
#include "kube/input/custom_resource.h"
#include "kube/input/error.h"
#include "kube/input/limits.h"
#include "model/object.h"
#include "parallel/workers.h"

namespace stowage::kube {

struct ReadRequest {
  std::string path;  // A file, a folder, or "-" for standard input. With `bytes`, their name in errors.
  std::optional<std::string_view> bytes;
  bool recursive = false;
  std::string selector;  // Take only the objects whose labels match, as with `kubectl -l`.
  DecodeOptions decode;
};

// The objects of one input, in its order. Kinds that placement does not read are left out.
struct Manifest {
  struct Entry {
    std::shared_ptr<model::Object> object;  // Of the struct that models its kind. Nothing else holds it.
    std::uint32_t file = 0;
    std::uint32_t line = 0;
  };
  std::vector<Entry> entries;
  std::vector<CustomResource> custom;  // Those that DecodeOptions::keeps_other_kind asks for.
  std::vector<std::string> files;

  Origin origin(const Entry& entry) const { return {files[entry.file], entry.line}; }
};

// Reads Kubernetes objects from JSON or YAML, a piece at a time and on several threads.
//
// Use one Reader for inputs that belong together: the limits cover them all, and each warning comes once.
// It counts the pods that it reads; whoever expands workloads adds their replicas.
class Reader {
 public:
  explicit Reader(const parallel::Workers& workers, Limits limits = {});
  ~Reader();
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  // Throws InputError. Of several faults it names the same one at any thread count.
  Manifest read(const ReadRequest& request);

  // Ask after the last input, as only then is it known which kinds a dump lacks.
  std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage::kube
