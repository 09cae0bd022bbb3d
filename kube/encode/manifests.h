#pragma once

#include <string>

#include "model/object.h"
#include "model/pod.h"

// Whole manifests of the model's objects: `Object::json`, where DecodeOptions::keep_manifests kept it,
// brought up to date with what controllers and the scheduler change. Reading one gives the same object again.
namespace stowage::kube {

// `node_name` is where the pod is now, or empty. One that was placed there runs and is ready.
std::string pod_manifest(const model::Pod& pod, const model::Symbol& node_name);

// For any other kind. Empty if it was not read, and the model keeps too little of its kind to write it.
std::string object_manifest(const model::Object& object);

}  // namespace stowage::kube
