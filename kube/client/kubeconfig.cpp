#include "kube/client/kubeconfig.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <unistd.h>

#include <cstdlib>

#include "kube/client/paths.h"
#include "kube/http/proxy.h"
#include "kube/input/document.h"
#include "kube/json/writer.h"

namespace stowage::kube {
namespace {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> default_kubeconfig_paths() {
  std::vector<std::string> paths = absl::StrSplit(environment_variable("KUBECONFIG"), ':', absl::SkipEmpty());
  if (paths.empty()) return {environment_variable("HOME") + "/.kube/config"};
  const std::string first = paths.front();
  std::erase_if(paths, [](const std::string& path) { return access(path.c_str(), F_OK) != 0; });
  return paths.empty() ? std::vector{first} : paths;
}

// A cluster, user or context. Its paths are relative to the file that it stands in.
struct KubeconfigEntry {
  Value value;
  std::string folder;

  std::string text(std::string_view key) const { return std::string(value[key].string()); }
  std::string resolve(const std::string& path) const {
    return path.empty() || path.starts_with('/') ? path : folder + path;
  }
  std::string path(std::string_view key) const { return resolve(text(key)); }
  std::string data(std::string_view key) const {
    std::string decoded;
    if (!absl::Base64Unescape(text(key), &decoded)) value[key].fail("is not base64");
    return decoded;
  }
};

// Several files as one: the first to give a name or a value wins.
class KubeconfigFiles {
 public:
  explicit KubeconfigFiles(std::vector<std::string> paths) : paths_(std::move(paths)) {
    for (const std::string& path : paths_) documents_.push_back(Document::parse(read_file(path), path));
  }

  std::string current_context() const {
    for (const Document& document : documents_) {
      const std::string_view name = document.root()["current-context"].string();
      if (!name.empty()) return std::string(name);
    }
    throw InputError({paths_.front()}, "there is no current-context; name one with --context");
  }

  KubeconfigEntry find(const std::string& type, const std::string& name) const {
    for (std::size_t i = 0; i < documents_.size(); ++i) {
      for (const Value item : documents_[i].root()[type + "s"].items()) {
        if (item["name"].string() == name) return {item[type], paths_[i].substr(0, paths_[i].rfind('/') + 1)};
      }
    }
    throw InputError({paths_.front()}, "there is no " + type + " named " + quote(name));
  }

 private:
  std::vector<std::string> paths_;
  std::vector<Document> documents_;
};

void read_kubeconfig_cluster(const KubeconfigEntry& cluster, Connection& connection) {
  std::string& server = connection.server = cluster.text("server");
  while (server.ends_with('/')) server.pop_back();
  if (server.empty()) cluster.value.fail_at("server", "is required");
  if (server.find("://") == std::string::npos) server = "https://" + server;
  if (!server.starts_with("https://") && !server.starts_with("http://"))
    cluster.value["server"].fail("must start with https:// or http://");

  TlsOptions& tls = connection.tls;
  tls.ca_file = cluster.path("certificate-authority");
  tls.ca_data = cluster.data("certificate-authority-data");
  tls.server_name = cluster.text("tls-server-name");
  tls.insecure = cluster.value["insecure-skip-tls-verify"].boolean();
  if (tls.insecure && !(tls.ca_file.empty() && tls.ca_data.empty()))
    cluster.value["insecure-skip-tls-verify"].fail("cannot be set together with a certificate authority");
  connection.proxy_url = cluster.text("proxy-url");
  try {
    if (!connection.proxy_url.empty()) proxy_for_libcurl(connection.proxy_url);
  } catch (const HttpError& error) {
    cluster.value["proxy-url"].fail(error.what());
  }
}

std::string cluster_for_plugin(const KubeconfigEntry& cluster, const Connection& connection) {
  const TlsOptions& tls = connection.tls;
  const std::string authority =
      tls.ca_data.empty() && !tls.ca_file.empty() ? read_file(tls.ca_file) : tls.ca_data;
  JsonWriter json;
  json.add_all(cluster.value, {"certificate-authority", "certificate-authority-data", "extensions"});
  if (!authority.empty()) json.add("certificate-authority-data", absl::Base64Escape(authority));
  for (const Value extension : cluster.value["extensions"].items()) {
    if (extension["name"].string() == "client.authentication.k8s.io/exec")
      json.add("config", extension["extension"]);
  }
  return json.str();
}

ExecPlugin read_exec_plugin(const KubeconfigEntry& exec) {
  ExecPlugin plugin{.command = std::string(exec.value.required("command").string()),
                    .api_version = exec.text("apiVersion"),
                    .install_hint = exec.text("installHint"),
                    .interactive_mode = exec.text("interactiveMode")};
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.resolve(plugin.command);
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1")
    exec.value.fail_at("apiVersion", "must be client.authentication.k8s.io/v1 or v1beta1");
  for (const Value argument : exec.value["args"].items()) plugin.arguments.emplace_back(argument.string());
  for (const Value variable : exec.value["env"].items()) {
    plugin.environment.push_back(std::string(variable.required("name").string()) + '=' +
                                 std::string(variable["value"].string()));
  }
  return plugin;
}

std::vector<std::string> read_impersonation(Value user) {
  std::vector<std::string> headers;
  const auto add = [&](const std::string& name, Value value) {
    if (value.string().find_first_of("\r\n") != std::string_view::npos) value.fail("must be one line");
    if (!value.string().empty())
      headers.push_back("Impersonate-" + name + ": " + std::string(value.string()));
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const Value group : user["as-groups"].items()) add("Group", group);
  for (const auto [key, values] : user["as-user-extra"].members()) {
    for (const Value value : values.items()) add("Extra-" + url_escape(key), value);
  }
  return headers;
}

void read_kubeconfig_user(const KubeconfigEntry& user, const KubeconfigEntry& cluster,
                          Connection& connection) {
  if (user.value["auth-provider"]) user.value["auth-provider"].fail("is not supported; use an exec plugin");
  TlsOptions& tls = connection.tls;
  tls.cert_file = user.path("client-certificate");
  tls.cert_data = user.data("client-certificate-data");
  tls.key_file = user.path("client-key");
  tls.key_data = user.data("client-key-data");
  connection.token_file = user.path("tokenFile");
  if (!user.text("token").empty()) {
    connection.authorization = "Bearer " + user.text("token");
  } else if (!user.text("username").empty()) {
    connection.authorization =
        "Basic " + absl::Base64Escape(user.text("username") + ':' + user.text("password"));
  }
  if (const Value exec = user.value["exec"]) {
    connection.exec = read_exec_plugin({exec, user.folder});
    if (exec["provideClusterInfo"].boolean())
      connection.exec->cluster_json = cluster_for_plugin(cluster, connection);
  }
  connection.impersonation = read_impersonation(user.value);
}

}  // namespace

Connection read_kubeconfig(const std::string& path, const std::string& context_name) {
  const KubeconfigFiles files(path.empty() ? default_kubeconfig_paths() : std::vector{path});
  Connection connection;
  connection.context = context_name.empty() ? files.current_context() : context_name;
  const KubeconfigEntry context = files.find("context", connection.context);
  const KubeconfigEntry cluster = files.find("cluster", context.text("cluster"));
  if (!context.text("namespace").empty()) connection.default_namespace = context.text("namespace");
  read_kubeconfig_cluster(cluster, connection);
  if (!context.text("user").empty())
    read_kubeconfig_user(files.find("user", context.text("user")), cluster, connection);
  return connection;
}

std::optional<Connection> in_cluster_connection(const std::string& folder) {
  std::string host = environment_variable("KUBERNETES_SERVICE_HOST");
  const std::string port = environment_variable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) return std::nullopt;
  if (host.find(':') != std::string::npos) host = '[' + host + ']';
  return Connection{.server = absl::StrCat("https://", host, ":", port),
                    .tls = {.ca_file = folder + "/ca.crt"},
                    .token_file = folder + "/token"};
}

std::string host_of(std::string_view url) {
  if (const std::size_t scheme = url.find("://"); scheme != std::string_view::npos)
    url.remove_prefix(scheme + 3);
  url = url.substr(0, url.find_first_of("/?#"));
  return std::string(url.substr(url.rfind('@') + 1));
}

}  // namespace stowage::kube
