#include "kube/client/credentials.h"

#include <doctest/doctest.h>

#include <csignal>

#include "kube/client/subprocess.h"
#include "tests/live/scratch.h"

namespace stowage::live {
namespace {

std::string kubeconfig_text(const std::string& cluster, const std::string& user) {
  return "current-context: main\ncontexts: [{name: main, context: {cluster: c, user: u}}]\n"
         "clusters: [{name: c, cluster: {" +
         cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n";
}

kube::Connection plugin_that_runs(const std::string& script) {
  return {.server = "https://cluster.example",
          .exec = kube::ExecPlugin{.command = "sh",
                                   .arguments = {"-c", script},
                                   .api_version = "client.authentication.k8s.io/v1",
                                   .interactive_mode = "Never"}};
}

std::string printing_status(const std::string& status) {
  return R"(echo '{"apiVersion": "client.authentication.k8s.io/v1", "status": )" + status + "}'";
}

TEST_CASE("A kubeconfig's paths are relative to its own folder") {
  ScratchFolder folder;
  const std::string path = folder.write(
      "config",
      kubeconfig_text("server: 'https://cluster.example:6443/prefix/', certificate-authority: ca.crt",
                      "client-certificate: /keys/me.crt, client-key-data: a2V5, as: ann, as-groups: [dev], "
                      "exec: {command: ./login, apiVersion: client.authentication.k8s.io/v1beta1}"));
  const kube::Connection connection = kube::read_kubeconfig(path, "");
  CHECK(connection.server == "https://cluster.example:6443/prefix");
  CHECK(connection.tls.ca_file == folder.path() + "/ca.crt");
  CHECK(connection.tls.cert_file == "/keys/me.crt");
  CHECK(connection.tls.key_data == "key");
  CHECK_FALSE(connection.tls.insecure);
  CHECK(connection.exec->command == folder.path() + "/./login");
  CHECK(connection.impersonation ==
        std::vector<std::string>{"Impersonate-User: ann", "Impersonate-Group: dev"});
}

TEST_CASE("Of the files in $KUBECONFIG, the first to give a name wins") {
  ScratchFolder folder;
  const std::string first = folder.write("first",
                                         "users: [{name: u, user: {token: first}}]\n"
                                         "contexts: [{name: other, context: {cluster: c}}]");
  const std::string second =
      folder.write("second", kubeconfig_text("server: cluster.example", "token: second"));
  const ScratchVariable variable("KUBECONFIG", folder.path() + "/missing:" + first + ':' + second);
  CHECK(kube::read_kubeconfig("", "").authorization == "Bearer first");
  CHECK(kube::read_kubeconfig("", "").server == "https://cluster.example");
  CHECK(kube::read_kubeconfig("", "other").authorization.empty());
  CHECK(mentions(error_from([] { kube::read_kubeconfig("", "third"); }), "no context named \"third\""));
}

TEST_CASE("A faulty kubeconfig is refused, and its secrets are not repeated") {
  struct Row {
    std::string cluster, user, error;
  };
  const Row rows[] = {
      {"tls-server-name: a", "", "server: is required"},
      {"server: 'ftp://a'", "", "must start with https://"},
      {"server: a, insecure-skip-tls-verify: true, certificate-authority: ca", "", "cannot be set together"},
      {"server: a", "client-key-data: 'hunter2!'", "client-key-data: is not base64"},
      {"server: a", "token: [hunter2]", "token"},
      {"server: a", "auth-provider: {name: oidc}", "use an exec plugin"},
      {"server: a", "exec: {command: login, apiVersion: v1}", "apiVersion: must be"},
      {"server: a", R"(as: "ann\nHost: b")", "must be one line"},
  };
  ScratchFolder folder;
  for (const Row& row : rows) {
    const std::string path = folder.write("config", kubeconfig_text(row.cluster, row.user));
    const std::string error = error_from([&] { kube::read_kubeconfig(path, ""); });
    CAPTURE(error);
    CHECK(mentions(error, row.error));
    CHECK_FALSE(mentions(error, "hunter2"));
  }
}

TEST_CASE("In a pod, the service account's token is read again once it is refused") {
  ScratchFolder folder;
  folder.write("token", "old\n");
  const ScratchVariable host("KUBERNETES_SERVICE_HOST", "2001:db8::1");
  const ScratchVariable port("KUBERNETES_SERVICE_PORT", "443");
  kube::Credentials credentials(*kube::in_cluster_connection(folder.path()));
  CHECK(credentials.connection().server == "https://[2001:db8::1]:443");
  CHECK(credentials.connection().tls.ca_file == folder.path() + "/ca.crt");
  const auto old = credentials.identity();
  folder.write("token", "new");
  CHECK(old->authorization == "Bearer old");
  CHECK(old->expiry <= std::chrono::system_clock::now() + std::chrono::minutes(1));
  CHECK(credentials.refuse(old));
  CHECK(credentials.identity()->authorization == "Bearer new");
}

TEST_CASE("A token is sent in the clear only to this machine") {
  const auto sent_to = [](const std::string& server) {
    return kube::Credentials({.server = server, .authorization = "Bearer t"}).identity()->authorization;
  };
  CHECK(sent_to("https://cluster.example") == "Bearer t");
  CHECK(sent_to("http://127.0.0.1:8001") == "Bearer t");
  CHECK(sent_to("http://[::1]") == "Bearer t");
  CHECK(sent_to("http://cluster.example").empty());
  CHECK(sent_to("http://127.0.0.1:1@cluster.example").empty());
  CHECK(kube::host_of("https://ann:hunter2@cluster.example:6443/a@b") == "cluster.example:6443");
}

TEST_CASE("An exec plugin's token is kept until it expires") {
  kube::Credentials lasting(plugin_that_runs(printing_status(R"({"token": "t"})")));
  CHECK(lasting.identity()->authorization == "Bearer t");
  const auto first = lasting.identity();
  CHECK(lasting.identity() == first);

  kube::Credentials expired(
      plugin_that_runs(printing_status(R"({"token": "t", "expirationTimestamp": "2020-01-01T00:00:00Z"})")));
  const auto stale = expired.identity();
  CHECK(expired.identity() != stale);
}

TEST_CASE("A failing exec plugin is named, and its output is not repeated") {
  const std::pair<std::string, std::string> rows[] = {
      {"echo hunter2; exit 3", "exit code 3"},
      {"echo hunter2", "not an ExecCredential"},
      {"yes hunter2", "more than 1 MiB"},
      {printing_status("{}"), "neither a token nor a certificate"},
      {printing_status(R"({"clientKeyData": "hunter2"})"), "only one of"},
      {printing_status(R"({"token": "hunter2", "expirationTimestamp": "soon"})"), "not a time"},
  };
  for (const auto& row : rows) {
    const std::string error = error_from([&] { kube::Credentials(plugin_that_runs(row.first)).identity(); });
    CAPTURE(error);
    CHECK(mentions(error, "exec plugin \"sh\""));
    CHECK(mentions(error, row.second));
    CHECK_FALSE(mentions(error, "hunter2"));
  }
  kube::Connection missing = plugin_that_runs("");
  missing.exec->command = "/no/such/plugin";
  missing.exec->install_hint = "Install it first.";
  CHECK(mentions(error_from([&] { kube::Credentials(missing).identity(); }), "Install it first."));
  CHECK(mentions(error_from([] {
                   kube::output_of({.arguments = {"sleep", "600"}, .timeout = {}});
                 }),
                 "in time"));
}

TEST_CASE("A program whose exit code is lost has not succeeded") {
  const auto handler = std::signal(SIGCHLD, SIG_IGN);
  const std::string error = error_from([] {
    kube::output_of({.arguments = {"sh", "-c", "echo half; exit 3"}});
  });
  std::signal(SIGCHLD, handler);
  CHECK(mentions(error, "its exit code cannot be read"));
}

}  // namespace
}  // namespace stowage::live
