#include "live/server_version.h"

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "kube/client/server_version.h"
#include "kube/json/writer.h"
#include "live/observe/log.h"

namespace stowage::live {

std::string ask_for_version(kube::Connection connection) {
  const std::string host = kube::host_of(connection.server);
  kube::EventLoop loop;
  kube::ApiClient client(loop, std::make_shared<kube::Credentials>(std::move(connection)), {});
  kube::ServerVersion server = kube::server_version_in(client.call(kube::server_version_request()));
  if (server.version.empty()) {
    throw std::runtime_error("--kubernetes-version auto: cannot get the version of " + host + ": " +
                             server.error);
  }
  return std::move(server.version);
}

void warn_if_version_differs(kube::ApiClient& client, const model::Release& release) {
  client.send(kube::server_version_request(), [own = release.version](const kube::Reply& reply) {
    const kube::ServerVersion server = kube::server_version_in(reply);
    const std::optional<model::Version> version = model::Version::parse(server.version);
    if (!version || version->minor == own.minor) return;
    log(Level::warning, "the API server is of another release; name it with --kubernetes-version",
        kube::JsonWriter().add("serverVersion", server.version).add("kubernetesVersion", own.release_name()));
  });
}

}  // namespace stowage::live
