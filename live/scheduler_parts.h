#pragma once

#include "kube/client/api_client.h"
#include "live/observe/metrics.h"
#include "live/pending_pods.h"
#include "live/settings.h"
#include "live/watch/mirror.h"
#include "live/write/elector.h"

namespace stowage::live {

// What the parts of the scheduler share. All of them run on the thread of the client's loop.
struct SchedulerParts {
  const Settings& settings;
  kube::ApiClient& client;
  Metrics& metrics;
  Mirror& mirror;
  PendingPods& pending;
  Fence fence;  // Of the current term.

  kube::EventLoop& loop() const { return client.loop(); }

  // A request that changes the cluster, and so is withdrawn once this replica may no longer lead.
  kube::Request write(std::string method, std::string path, const kube::JsonWriter& body) const {
    return {.method = std::move(method), .url = std::move(path), .body = body.str(), .allowed = fence};
  }
  kube::Request patch(std::string path, const kube::JsonWriter& body) const {
    kube::Request request = write("PATCH", std::move(path), body);
    request.content_type = "application/strategic-merge-patch+json";
    return request;
  }
};

}  // namespace stowage::live
