#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/session/setup.h"
#include "controllers/apply/unread_objects.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/kinds/custom_resources.h"
#include "kube/decode/reader.h"
#include "parallel/prefetch.h"
#include "stowage/cluster.h"

namespace stowage::api {

// Inputs that are read, but neither admitted nor in a cluster.
struct Manifests {
  std::vector<kube::Manifest> state;
  std::vector<kube::Manifest> applied;
  std::vector<std::string> warnings;
  ApplyOptions options;
  std::vector<controllers::UnreadObject> unread;
  controllers::CustomResources custom;  // Their stand-ins are among `applied`.
};

// `role` is the state's manifests or the applied ones. It passes over entries whose object has been taken
// out.
template <class Role, class Visit>
void for_each_entry_in(Role& role, Visit visit) {
  for (auto& manifest : role) {
    auto& entries = manifest.entries;
    parallel::pipeline(
        entries.size(), 16, [&](std::size_t i) { parallel::prefetch_line(entries[i].object.get()); },
        [&](std::size_t i) {
          if (entries[i].object) visit(manifest, entries[i]);
        });
  }
}

template <class Visit>
void for_each_entry(const Manifests& manifests, Visit visit) {
  for_each_entry_in(manifests.state, visit);
  for_each_entry_in(manifests.applied, visit);
}

// Throws Error.
Manifests read_inputs(const Setup& setup, std::span<const Input> inputs, const ApplyOptions& applying);

// Adds the state, then applies the rest to it. Past a limit it throws Error, before any change.
Batch add_objects(ClusterReplica& replica, Manifests manifests, const kube::Limits& limits = {});

// As Session::load(), with options for applying in place of the cluster's own.
Batch load(Session& session, std::span<const Input> inputs, const ApplyOptions& applying);
// The batch as if the cluster's other waiting pods had been loaded with it.
Batch with_every_waiting_pod(const Session& session, const Batch& batch);

// Calls `read`, and turns what it says of bad input into the public Error.
template <class Read>
auto refusing_bad_input(Read read) {
  try {
    return read();
  } catch (const kube::InputError& error) {
    throw Error(Error::Code::invalid_input, error.what());
  }
}

}  // namespace stowage::api
