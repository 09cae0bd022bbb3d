#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/http/easy_handle.h"

namespace stowage::kube {

// A program that prints an ExecCredential.
struct ExecPlugin {
  std::string command;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // Each as NAME=value.
  std::string api_version;
  std::string install_hint;
  std::string interactive_mode;
  std::string cluster_json;  // Empty without `provideClusterInfo`.
};

// How to reach an API server, and as whom.
struct Connection {
  std::string server;  // Without a slash at the end.
  TlsOptions tls;
  std::string proxy_url;
  std::string authorization;  // The header's value, if it is fixed.
  std::string token_file;
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation;     // Headers.
  std::string default_namespace = "default";  // The context's.
  std::string context = {};
};

// Reads a kubeconfig as kubectl does. Without a path, it merges the files of $KUBECONFIG, or else reads
// ~/.kube/config. Without a context, it takes the current one. Throws InputError.
Connection read_kubeconfig(const std::string& path, const std::string& context);

// The connection of a pod's service account, if this process runs in a pod.
std::optional<Connection> in_cluster_connection(
    const std::string& folder = "/var/run/secrets/kubernetes.io/serviceaccount");

// "host:port" of a URL, without any user or password.
std::string host_of(std::string_view url);

}  // namespace stowage::kube
