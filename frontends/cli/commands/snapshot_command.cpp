#include <tuple>
#include "frontends/cli/commands/live_commands.h"
#include "frontends/cli/commands/live_source.h"
#include "frontends/cli/commands/release_flags.h"
#include "frontends/cli/output/output.h"
#include "model/release.h"

namespace stowage::cli {
namespace {

class SnapshotCommand final : public Command {
 public:
  Description describe() override {
    std::vector<Flag> flags = source_.flags();
    flags.push_back({"--keep-annotation", &redaction_.kept_annotations, "KEY",
                     "Keep this annotation, whatever it holds; may be repeated"});
    flags.push_back({"-o,--output", &format_, "FORMAT", "The format", {"json"}});
    return {
        .name = "snapshot",
        .summary = "Print all that placement reads from a running cluster, for use with --state",
        .details =
            "It only reads. The values of environment variables are left out, and so are annotations that "
            "stowage does not read, unless they are short and plain. Nothing is printed unless every list "
            "has arrived.",
        .flags = release_.after(std::move(flags)),
        .examples = {
            {"Save a cluster", "stowage snapshot --context production > cluster.json"},
            {"Save it compressed", "stowage snapshot --kubeconfig admin.conf | gzip > cluster.json.gz"}}};
  }

  ExitCode run() override {
    // A script can give every command the same flags. They are checked, but a snapshot records the server's
    // version.
    if (release_.version != kAutoVersion) std::ignore = model::Release(release_.version, release_.gates());
    if (!source_.is_given()) throw UsageError("name a cluster with --kubeconfig or --context");
    const kube::Snapshot snapshot = source_.read(redaction_);
    for (const std::string& warning : snapshot.warnings) print_warning(warning);
    Output out;
    out << snapshot.json;
    out.flush();
    return ExitCode::success;
  }

 private:
  LiveSource source_;
  ReleaseFlags release_;
  kube::SnapshotRedaction redaction_;
  std::string format_ = "json";
};

}  // namespace

std::unique_ptr<Command> make_snapshot_command() { return std::make_unique<SnapshotCommand>(); }

}  // namespace stowage::cli
