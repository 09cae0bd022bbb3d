#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontends/cli/arguments/command.h"
#include "kube/client/snapshot.h"

namespace stowage::cli {

// The flags that name a running cluster to read from.
class LiveSource {
 public:
  std::vector<Flag> flags() {
    return {{"--kubeconfig", &kubeconfig_, "FILE", "Read what exists from the cluster that this file names"},
            {"--context", &context_, "NAME",
             "Read what exists from this context of --kubeconfig, $KUBECONFIG or ~/.kube/config"}};
  }
  bool is_given() const { return !kubeconfig_.empty() || !context_.empty(); }
  // What leads kubectl to the same cluster.
  std::vector<std::string> kubectl_flags() const {
    if (!is_given()) return {};
    std::vector<std::string> flags = {"--context=" + kube::read_kubeconfig(kubeconfig_, context_).context};
    if (!kubeconfig_.empty()) flags.push_back("--kubeconfig=" + kubeconfig_);
    return flags;
  }
  std::string default_namespace() const {
    return is_given() ? kube::read_kubeconfig(kubeconfig_, context_).default_namespace : "default";
  }
  kube::Snapshot read(const std::optional<kube::SnapshotRedaction>& redaction = {}) const {
    return kube::take_snapshot(kube::read_kubeconfig(kubeconfig_, context_), redaction);
  }

 private:
  std::string kubeconfig_;
  std::string context_;
};

}  // namespace stowage::cli
