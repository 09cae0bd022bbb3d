#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/answers/answer.h"
#include "api/answers/placing.h"
#include "api/session/origin.h"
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

// What the commands that ask about a cluster share: their input, and the forms of their output.
class ClusterCommand : public Command {
 protected:
  // The forms of an answer besides its JSON. Only what -o asks for is made.
  struct Forms {
    std::function<Report()> report;
    std::function<Usage()> usage_after = {};        // For the page, if there is one outcome.
    std::function<std::string()> state_after = {};  // For --save-state, likewise.
    std::function<void()> write_script = {};
  };

  explicit ClusterCommand(std::string_view name) : name_(name) {}

  // A command's own flags, and after them the shared ones, but for those that it has itself or names in
  // `without`.
  std::vector<Flag> with_shared_flags(std::vector<Flag> flags,
                                      std::initializer_list<std::string_view> without = {});
  // The same, with --with-pending and --preempt.
  std::vector<Flag> with_question_flags(std::vector<Flag> flags,
                                        std::initializer_list<std::string_view> without = {});
  Flag fixes_flag();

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

  api::Placing placing(Control control) const {
    return {batch_, !applied_paths_.empty(), std::move(control)};
  }

  void warn(const std::string& warning);
  // Prints the answer and its warnings, and gives the exit code.
  ExitCode conclude(const api::Answer& answer, const Forms& forms);
  // conclude() does these two itself. The first does nothing without --save-state. The second turns success
  // into failure where --fail-on says so.
  void save_state(const std::function<std::string()>& state) const;
  ExitCode exit_code(ExitCode verdict, std::size_t lost_pods = 0) const;

  // That of -n, else that of the kubeconfig's context, else "default".
  std::string default_namespace() const { return namespace_ ? *namespace_ : live_.default_namespace(); }

  bool is_wide() const { return output_ == "wide"; }
  bool is_html() const { return output_ == "html"; }
  Detail detail() const { return is_html() ? Detail::page : is_wide() ? Detail::wide : Detail::brief; }
  std::optional<kube::JsonWriter::Format> document_format() const;

  std::vector<std::string> state_paths_;
  std::vector<std::string> applied_paths_;
  std::vector<std::string> adopt_;
  std::string config_path_;
  std::string output_ = "table";
  LiveSource live_;
  std::optional<std::string> namespace_;
  std::string selector_;
  bool recursive_ = false;
  bool loads_again_ = false;
  bool needs_input_ = true;
  bool seeks_fixes_ = false;
  ApplyOptions apply_ = {.controllers = true};

 private:
  void warn_of_extender(const std::string& warning);
  void write_page(const Forms& forms);
  Options cluster_options() const;
  std::vector<Input> inputs() const;
  // With the live cluster, which is read at the first call.
  const std::vector<Input>& all_inputs();

  std::string_view name_;
  ReleaseFlags release_;
  std::string hpa_;
  std::string save_path_;
  std::vector<std::string> kinds_paths_;
  std::vector<std::string> ignored_kinds_;
  std::vector<std::string> admission_plugins_;
  std::vector<std::string> fail_on_lists_;
  api::FailOn fail_on_;
  std::optional<std::int64_t> seed_;
  std::int64_t threads_ = 0;
  bool no_cache_ = false;
  bool with_pending_ = false;
  bool preempt_ = false;

  std::optional<std::vector<Input>> inputs_;
  kube::Snapshot snapshot_;
  PipedInputs pipes_;
  std::optional<Cluster> cluster_;
  Batch batch_;
  Usage usage_before_;
  api::StateOrigin origin_;
  std::vector<std::string> warnings_;
  std::mutex extender_mutex_;
  int extender_warnings_ = 0;
  api::Clock::time_point start_ = api::Clock::now();
};

}  // namespace stowage::cli
