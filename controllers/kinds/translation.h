#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "controllers/kinds/kind_table.h"
#include "kube/decode/decoder.h"
#include "model/workload.h"

namespace stowage::controllers {

// What an operator does with running pods whose template has changed.
enum class OnChange : std::uint8_t {
  replace,    // Deletes them, and then makes the new ones.
  roll_out,   // Follows the strategy of the stand-in.
  alongside,  // Keeps them until all the new ones run.
  keep,       // Leaves them as they are.
  unknown,
};

// Some pods of a custom resource that are alike.
struct PodSet {
  // The built-in workload that would make the same pods. Its controller is the resource.
  std::shared_ptr<model::Workload> stand_in;
  model::Labels labels;  // These tell its running pods from those of the resource's other sets.
  OnChange on_change = OnChange::replace;
  std::string kueue_pod_set;  // Sets that share it go to one topology domain together.
  // If it has a name, the workload of which the stand-in still needs the template.
  model::OwnerReference template_of;
};

// A custom resource in Kubernetes' own terms.
struct Translation {
  std::string unknown;  // Why its pods cannot be told. If it is not empty, all else is.
  bool waits_for_kueue = false;
  // A running pod is the resource's if it has all these labels, or a controller that matches a "Kind/name"
  // here.
  model::Labels labels;
  std::vector<std::string> owners;
  std::vector<PodSet> pod_sets;
  std::vector<std::shared_ptr<model::Object>> objects;
};

struct ParsedResource {
  Data data;
  model::Symbol ns;
  std::shared_ptr<const model::OwnerReference> reference;  // What its pods' owners say of it.
};

// Evaluates the resource's row, and decodes the result. What goes wrong makes the resource unknown.
Translation translate(const ParsedResource& resource, const KindTable::Row& row, Scope scope,
                      kube::Decoder& decoder);

}  // namespace stowage::controllers
