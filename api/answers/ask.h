#pragma once

#include <string>

#include "api/answers/request.h"
#include "stowage/cluster.h"

namespace stowage::api {

// As stowage::ask(), for a question that is parsed already. The caller may have read fields of its own.
std::string answer_request(const Session& cluster, Request& request, const Control& control);

}  // namespace stowage::api
