#pragma once

#include "kube/decode/context.h"
#include "model/job_failure.h"

namespace stowage::kube::decode {

model::JobFailurePolicy read_job_failure_policy(DecodeContext& context, Value spec, Value status);

}  // namespace stowage::kube::decode
