#include "kube/client/credentials.h"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>

#include "kube/client/backoff.h"
#include "kube/client/subprocess.h"
#include "kube/input/document.h"
#include "kube/json/writer.h"

namespace stowage::kube {
namespace {

// The kubelet replaces a service account's token well before it expires.
constexpr std::chrono::minutes kTokenFileLife{1};
constexpr std::chrono::seconds kPauseAfterFailedFetch{1};

// Over plain HTTP, anybody on the way could read a token.
bool is_private_channel(const std::string& server) {
  if (server.starts_with("https://")) return true;
  const std::string host = host_of(server);
  const std::string name = host.substr(0, host.ends_with(']') ? std::string::npos : host.rfind(':'));
  return name == "127.0.0.1" || name == "localhost" || name == "[::1]";
}

bool has_client_certificate(const TlsOptions& tls) {
  return !(tls.cert_data.empty() && tls.cert_file.empty()) && !(tls.key_data.empty() && tls.key_file.empty());
}

Identity parse_exec_credential(const std::string& output, const ExecPlugin& plugin) {
  const Document document = Document::parse(output, plugin.command);
  if (document.root()["apiVersion"].string() != plugin.api_version)
    throw std::runtime_error("its output is not of version " + plugin.api_version);
  const Value status = document.root()["status"];
  Identity identity{.certificate = std::string(status["clientCertificateData"].string()),
                    .key = std::string(status["clientKeyData"].string())};
  if (!status["token"].string().empty())
    identity.authorization = "Bearer " + std::string(status["token"].string());
  if (identity.certificate.empty() != identity.key.empty())
    throw std::runtime_error("it gave only one of a certificate and a key");
  if (identity.authorization.empty() && identity.key.empty())
    throw std::runtime_error("it gave neither a token nor a certificate");
  if (const Value stamp = status["expirationTimestamp"]) {
    absl::Time expiry;
    if (!absl::ParseTime(absl::RFC3339_full, std::string(stamp.string()), &expiry, nullptr))
      throw std::runtime_error("its expirationTimestamp is not a time");
    identity.expiry = absl::ToChronoTime(expiry);
  }
  return identity;
}

Identity run_exec_plugin(const ExecPlugin& plugin) {
  Subprocess program{.arguments = plugin.arguments,
                     .environment = plugin.environment,
                     .interactive = plugin.interactive_mode != "Never" && isatty(STDIN_FILENO) == 1};
  program.arguments.insert(program.arguments.begin(), plugin.command);
  JsonWriter spec;
  spec.add("interactive", program.interactive);
  if (!plugin.cluster_json.empty()) spec.add("cluster", RawJson{plugin.cluster_json});
  program.environment.push_back("KUBERNETES_EXEC_INFO=" + JsonWriter()
                                                              .add("apiVersion", plugin.api_version)
                                                              .add("kind", "ExecCredential")
                                                              .add("spec", spec)
                                                              .str());

  const std::string name = "exec plugin " + quote(plugin.command) + ": ";
  if (plugin.interactive_mode == "Always" && !program.interactive)
    throw std::runtime_error(name + "it needs a terminal");
  try {
    return parse_exec_credential(output_of(program), plugin);
  } catch (const InputError&) {  // Its text may quote the credential.
    throw std::runtime_error(name + "its output is not an ExecCredential");
  } catch (const std::system_error& error) {
    throw std::runtime_error(name + error.what() +
                             (plugin.install_hint.empty() ? "" : ". " + plugin.install_hint));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(name + error.what());
  }
}

}  // namespace

Identity Credentials::fetch() const {
  if (!is_private_channel(connection_.server)) return {};
  Identity identity{.authorization = connection_.authorization};
  if (!connection_.token_file.empty()) {
    const std::string token(absl::StripAsciiWhitespace(read_file(connection_.token_file)));
    if (token.empty()) throw InputError({connection_.token_file}, "holds no token");
    identity = {.authorization = "Bearer " + token,
                .expiry = std::chrono::system_clock::now() + kTokenFileLife};
  } else if (connection_.exec && identity.authorization.empty() && !has_client_certificate(connection_.tls)) {
    identity = run_exec_plugin(*connection_.exec);
  }
  if (std::ranges::any_of(identity.authorization, absl::ascii_iscntrl))
    throw std::runtime_error("the token holds a control character");
  return identity;
}

std::shared_ptr<const Identity> Credentials::identity() {
  const std::lock_guard lock(mutex_);
  if (identity_ && std::chrono::system_clock::now() < identity_->expiry) return identity_;
  if (Clock::now() >= next_fetch_) {
    try {
      return identity_ = std::make_shared<const Identity>(fetch());
    } catch (const std::runtime_error& error) {
      failure_ = error.what();
      next_fetch_ = Clock::now() + kPauseAfterFailedFetch;
    }
  }
  // A token file can be missing for a moment while it is replaced, and the last token still holds.
  if (identity_ && !connection_.token_file.empty()) return identity_;
  throw std::runtime_error(failure_);
}

bool Credentials::refuse(const std::shared_ptr<const Identity>& refused) {
  const std::lock_guard lock(mutex_);
  if (identity_ == refused) identity_.reset();
  return connection_.exec || !connection_.token_file.empty();
}

}  // namespace stowage::kube
