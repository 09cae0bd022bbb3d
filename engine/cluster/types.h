#pragma once

#include <cstdint>

#include "model/configuration.h"
#include "model/key_writer.h"
#include "model/node.h"
#include "model/pod.h"

namespace stowage::engine {

using model::KeyWriter;
using model::Kind;
using model::Labels;
using model::LabelSelector;
using model::Node;
using model::NodeRef;
using model::ObjectRef;
using model::Pod;
using model::PodRef;
using model::Symbol;

// Indices are in the order of the nodes' names. A new node may move others, so keep names, not indices.
enum class NodeIndex : std::uint32_t {};
inline constexpr NodeIndex kNoNode{0xffff'ffff};

// Names a pod for as long as the cluster holds it. A later pod may get the same id.
enum class PodId : std::uint32_t {};

constexpr std::uint32_t raw(NodeIndex index) { return static_cast<std::uint32_t>(index); }
constexpr std::uint32_t raw(PodId id) { return static_cast<std::uint32_t>(id); }

}  // namespace stowage::engine
