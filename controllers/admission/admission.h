#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controllers/admission/admission_plugins.h"
#include "model/object_store.h"
#include "model/pod.h"

namespace stowage::controllers {

// Where an object comes from, which decides how much of the API server's work it still needs.
enum class Arrival : std::uint8_t {
  state,    // It exists. With a uid it is taken as it stands; without, it keeps its status.
  applied,  // It is about to be created.
};

// The API server's words for refusing an object. Empty if it accepts it.
using Rejection = std::optional<std::string>;

// Defaults an object that is not a pod, and gives a claim the default class among `objects`.
// So StorageClasses go into `objects` before claims are admitted; no other order matters.
// One that is applied over an object of `objects` keeps what controllers wrote there: its status, its
// binding, and `replicas` if it states none.
void admit_object(model::Object& object, Arrival arrival, const model::ObjectStore& objects);

// The API server's defaulting, admission and create step for pods, but for ResourceQuota (see quota.h).
//
// It is cheap to make and is for one thread. Pods that come with one shared spec leave with one, which
// is worked out once. The classes, namespaces and LimitRanges of `objects` must not change while it lives.
class PodAdmission {
 public:
  PodAdmission(const model::ObjectStore& objects, const AdmissionPlugins& plugins);
  ~PodAdmission();
  PodAdmission(const PodAdmission&) = delete;
  PodAdmission& operator=(const PodAdmission&) = delete;

  // A pod of the state that is on a node exists whatever admission thinks of it, and is never rejected.
  // A pod of the state keeps a `priority` or `overhead` that it states, if the class is not in `objects`.
  Rejection admit(model::Pod& pod, Arrival arrival);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Whether admit() would leave this pod alone, so that a caller need not copy a const one.
inline bool is_already_admitted(const model::Object& object, Arrival arrival) {
  return arrival == Arrival::state && !object.uid.empty();
}

}  // namespace stowage::controllers
