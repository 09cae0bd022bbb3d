#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "frontends/cli/arguments/command.h"
#include "frontends/cli/commands/live_source.h"
#include "frontends/cli/commands/piped_inputs.h"
#include "frontends/cli/commands/release_flags.h"
#include "frontends/cli/output/output.h"
#include "frontends/cli/output/report.h"
#include "kube/json/writer.h"
#include "stowage/cluster.h"
#include "stowage/questions.h"

namespace stowage::cli {

// What place, explain, compare, capacity and what-if share: their input, and the forms of their output.
class ClusterCommand : public Command {
 protected:
  // Each form of one answer. Only the one that -o asks for is made.
  struct Answer {
    std::function<void(kube::JsonWriter&)> fields;
    std::function<Report()> report;
    std::function<Usage()> usage_after;             // For the page, if there is one outcome.
    std::function<std::string()> state_after = {};  // For --save-state, likewise.
  };

  explicit ClusterCommand(std::string_view name) : name_(name) {}

  // A command's own flags, and after them the shared ones.
  std::vector<Flag> with_shared_flags(std::vector<Flag> flags);
  // The same, with --with-pending and --preempt.
  std::vector<Flag> with_question_flags(std::vector<Flag> flags);

  // Reads every input and prints the warnings.
  void load() { load(checked_options()); }
  // The same in two steps. Each load() makes a new cluster; set `loads_again_` first if there are several.
  Options checked_options();
  void load(const Options& options);
  // What `auto` stands for. Any other version stays as it is.
  std::string resolved_version(const std::string& version);
  static void set_configuration(Options& options, const std::string& path);
  Cluster& cluster() { return *cluster_; }
  const Batch& batch() const { return batch_; }
  QuestionOptions question_options(Control control) const;

  // Runs the part that `placeSeconds` covers.
  void timed(const std::function<void()>& work);
  void warn(const std::string& warning);
  void warn_of_unknown(std::size_t pods);
  void print(const Answer& answer);
  // print() does this first. Nothing happens without --save-state.
  void save_state(const std::function<std::string()>& state) const;
  // Turns success into failure where --fail-on says so. Call it after the last warning.
  ExitCode exit_code(ExitCode verdict, std::size_t lost_pods = 0) const;

  // That of -n, else that of the kubeconfig's context, else "default".
  std::string default_namespace() const { return namespace_ ? *namespace_ : live_.default_namespace(); }

  bool is_wide() const { return output_ == "wide"; }
  bool is_html() const { return output_ == "html"; }
  std::optional<kube::JsonWriter::Format> document_format() const;

  std::vector<std::string> state_paths_;
  std::vector<std::string> applied_paths_;
  std::vector<std::string> adopt_;
  std::string config_path_;
  std::string output_ = "table";
  bool loads_again_ = false;
  ApplyOptions apply_ = {.controllers = true};

 private:
  void warn_of_extender(const std::string& warning);
  using Clock = std::chrono::steady_clock;

  bool fails_on(std::string_view event) const;
  void check_fail_on() const;
  Options cluster_options() const;
  std::vector<Input> inputs() const;
  // With the live cluster, which is read at the first call.
  const std::vector<Input>& all_inputs();

  std::string_view name_;
  LiveSource live_;
  ReleaseFlags release_;
  std::optional<std::string> namespace_;
  std::string selector_;
  std::string hpa_;
  std::string save_path_;
  std::vector<std::string> kinds_paths_;
  std::vector<std::string> ignored_kinds_;
  std::vector<std::string> admission_plugins_;
  std::vector<std::string> fail_on_;
  std::optional<std::int64_t> seed_;
  std::int64_t threads_ = 0;
  bool recursive_ = false;
  bool no_cache_ = false;
  bool with_pending_ = false;
  bool preempt_ = false;

  std::optional<std::vector<Input>> inputs_;
  kube::Snapshot snapshot_;
  PipedInputs pipes_;
  std::optional<Cluster> cluster_;
  Batch batch_;
  Usage usage_before_;
  std::vector<std::string> warnings_;
  std::mutex extender_mutex_;
  int extender_warnings_ = 0;
  Clock::time_point start_ = Clock::now();
  double load_seconds_ = 0;
  double place_seconds_ = 0;
};

}  // namespace stowage::cli
