#pragma once

#include "frontends/live/elector.h"
#include "frontends/live/metrics.h"
#include "frontends/live/mirror.h"
#include "frontends/live/queue.h"
#include "frontends/live/settings.h"
#include "kube/client/api_client.h"

namespace stowage::live {

// What the parts of the scheduler share. All of them run on the thread of the client's loop.
struct Context {
  const Settings& settings;
  kube::ApiClient& client;
  Metrics& metrics;
  Mirror& mirror;
  Queue& queue;
  Fence fence;  // Of the current term.

  kube::EventLoop& loop() const { return client.loop(); }

  // A request that changes the cluster, and so is withdrawn once this replica may no longer lead.
  kube::Request write(std::string method, std::string path, const kube::JsonBuilder& body) const {
    return {.method = std::move(method), .url = std::move(path), .body = body.str(), .allowed = fence};
  }
  kube::Request patch(std::string path, const kube::JsonBuilder& body) const {
    kube::Request request = write("PATCH", std::move(path), body);
    request.content_type = "application/strategic-merge-patch+json";
    return request;
  }
};

}  // namespace stowage::live
