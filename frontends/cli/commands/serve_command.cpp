#include "frontends/cli/commands/live_commands.h"
#include "frontends/cli/commands/release_flags.h"
#include "live/serve.h"

namespace stowage::cli {
namespace {

class ServeCommand final : public Command {
 public:
  Description describe() override {
    return {
        .name = "serve",
        .summary = "Run as a cluster's scheduler, for the pods that name it",
        .details =
            "It binds pods and preempts others. Replicas elect a leader through a Lease that is named after "
            "the scheduler. Without --kubeconfig or --context it uses the configuration's kubeconfig, else "
            "the "
            "service account of its pod, else $KUBECONFIG or ~/.kube/config. SIGTERM stops it cleanly, and "
            "SIGUSR2 compares its cache with the API server.",
        .flags = release_.after(
            {{.names = "--scheduler-name",
              .target = &options_.scheduler_name,
              .value = "NAME",
              .help = "Take the pods whose spec.schedulerName is this",
              .required = true},
             {"--kubeconfig", &options_.kubeconfig, "FILE", "How to reach the API server"},
             {"--context", &options_.context, "NAME",
              "The context of the kubeconfig, if not its current one"},
             {"--config", &options_.config_path, "FILE", "A KubeSchedulerConfiguration"},
             {"--listen", &options_.listen, "ADDRESS",
              "Serve /healthz, /readyz and /metrics at HOST:PORT, or :PORT for every interface"},
             {"--node-selector", &options_.node_selector, "LABELS",
              "Place pods only on the nodes that match"},
             {.names = "--threads",
              .target = &threads_,
              .value = "N",
              .help = "The most workers to use for a batch. The default is 1",
              .min = 1,
              .max = 4096},
             {"--verbose", &options_.verbose, "", "Log a line for every pod"}}),
        .examples = {
            {"From outside a cluster", "stowage serve --scheduler-name stowage --kubeconfig admin.conf"},
            {"In a pod, for one pool of nodes",
             "stowage serve --scheduler-name batch --node-selector pool=batch --listen :10251"}}};
  }

  ExitCode run() override {
    options_.threads = static_cast<int>(threads_);
    options_.kubernetes_version = release_.version;
    options_.feature_gates = release_.gates();
    live::serve(options_);
    return ExitCode::success;
  }

 private:
  live::ServeOptions options_;
  ReleaseFlags release_;
  std::int64_t threads_ = 1;  // The API server sets the pace, and idle workers spin.
};

}  // namespace

std::unique_ptr<Command> make_serve_command() { return std::make_unique<ServeCommand>(); }

}  // namespace stowage::cli
