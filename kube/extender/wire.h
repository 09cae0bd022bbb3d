#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/framework/extender.h"

// The bodies of an extender's requests and replies. `by_name` is its nodeCacheCapable.
// A reply that cannot be used throws InputError.
namespace stowage::kube {

using NodeList = std::span<const model::Node* const>;
using Candidates = std::vector<engine::Extender::Victims>;

// For filter and prioritize.
std::string write_nodes_request(const model::Pod& pod, NodeList nodes, bool by_name);
std::string write_preempt_request(const model::Pod& pod, const Candidates& candidates, bool by_name);

engine::Extender::Filtered read_filter_reply(std::string_view body, NodeList nodes, bool by_name);
std::vector<std::int64_t> read_prioritize_reply(std::string_view body, NodeList nodes);
Candidates read_preempt_reply(std::string_view body, const Candidates& candidates);

}  // namespace stowage::kube
