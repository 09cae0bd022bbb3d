#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/decode/warnings.h"
#include "kube/input/value.h"
#include "model/node.h"
#include "model/object.h"
#include "model/pod.h"
#include "model/release.h"

namespace stowage::kube {

struct DecodeOptions {
  std::string default_namespace = "default";
  // About to be applied, so checked as a manifest even if it has a UID.
  bool applied = false;
  // Fill Object::json of pods and nodes, without environment values and last-applied annotations.
  bool keep_json = false;
  // Keep every annotation but the last-applied one, not only those that the built-in plugins read.
  bool keep_annotations = false;
  // For templates: an object with neither `name` nor `generateName` comes back with an empty name.
  bool allow_unnamed = false;
  // If not set, an object with only `generateName` comes back with an empty name, for the caller to give.
  bool generate_names = true;
  // For many pods in a row: those with equal specs share one, which saves time and memory.
  bool share_between_pods = false;
  // Fields that its API server would not keep are dropped, with a warning.
  model::Release release = model::default_release();
  // Decode only the kinds that show a cluster's version: nodes and namespaces.
  bool versions_only = false;
  // Asked, on any thread, whether a Reader is to keep an object of a kind that the model lacks.
  std::function<bool(Value object)> keeps_other_kind = {};
  // With `keep_json`: fill Object::json of every other kind too.
  bool keep_manifests = false;
};

// A snapshot records the API server's version in this annotation of the namespace kube-system.
inline constexpr std::string_view kServerVersionAnnotation = "stowage.io/kubernetes-version";
// Beside it: the name of the context, and when the snapshot was taken.
inline constexpr std::string_view kClusterNameAnnotation = "stowage.io/cluster-name";
inline constexpr std::string_view kTakenAtAnnotation = "stowage.io/taken-at";

// The kind that stowage models under these names, told by group and kind.
std::optional<model::Kind> find_kind(std::string_view api_version, std::string_view kind);

// Turns Kubernetes objects into the model's, with the defaults that need no other object.
// It is for one thread. Keep it between objects, so that they share their strings.
class Decoder {
 public:
  explicit Decoder(DecodeOptions options = {});
  Decoder(Decoder&&) noexcept;
  ~Decoder();

  // The result is of the struct that models its kind, or null if none does. `assumed` is the kind of an
  // object that states none, such as an item of a typed list. Throws InputError.
  std::shared_ptr<model::Object> decode(Value object, std::optional<model::Kind> assumed = {});
  std::shared_ptr<model::Object> decode_json(std::string_view json, std::string_view file,
                                             std::optional<model::Kind> assumed = {});

  Warnings take_warnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Parts of objects that other documents hold too. They are checked as in a manifest.
model::Quantity decode_quantity(Value value);
std::optional<model::LabelSelector> decode_label_selector(Value value);
model::NodeAffinity decode_node_affinity(Value value);
model::TopologySpreadConstraint decode_spread_constraint(Value value);

}  // namespace stowage::kube
