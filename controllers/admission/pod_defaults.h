#pragma once

#include "controllers/admission/admission.h"
#include "model/pod.h"

// What the API server does to a pod's spec without reading any other object.
namespace stowage::controllers {

// Enters each resource of `defaults` that `list` does not name. An explicit zero stays.
void fill_missing(model::ResourceList& list, const model::ResourceList& defaults);

// Defaulting, which comes before admission.
void default_pod(model::Pod& pod, const model::Release& release);
// What some releases default only in the create step, after admission.
void default_admitted_pod(model::Pod& pod, const model::Release& release);

// The part of validation that a LimitRange's defaults can make a sound manifest fail: no request may pass
// its limit, and the containers may not pass what the pod as a whole asks for.
Rejection validate_resources(const model::Pod& pod);

// Refuses the operators Gt and Lt unless their feature gate is on.
Rejection validate_tolerations(const model::PodSpec& spec, const model::Release& release);

// The create step: copies the values of model::merged_label_keys() into the selectors.
void merge_label_keys(model::PodSpec& spec, const model::Labels& labels, const model::Release& release);

}  // namespace stowage::controllers
