#include "frontends/cli/commands/cluster_command.h"

#include <absl/time/time.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "frontends/cli/output/state_file.h"

namespace stowage::cli {
namespace {

std::string read_configuration_file(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{16} << 20;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), path);
  std::string text;
  std::array<char, 4096> block;
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file)) {
    text.append(block.data(), size);
    if (text.size() > kMostBytes)
      throw std::runtime_error(path + ": past the limit of 16 MiB for one object");
  }
  if (std::ferror(file) != 0) throw std::system_error(errno, std::generic_category(), path);
  if (text.empty()) throw std::runtime_error(path + ": is empty, not a KubeSchedulerConfiguration");
  return text;
}

}  // namespace

std::vector<Flag> ClusterCommand::with_shared_flags(std::vector<Flag> flags,
                                                    std::initializer_list<std::string_view> without) {
  const std::vector<Flag> shared = {
      {"--state", &state_paths_, "FILE",
       "What exists, as from 'kubectl get -A -o json'. A file, a folder or -; may be repeated"},
      {"-f,--filename", &applied_paths_, "FILE",
       "What is about to be applied. A file, a folder or -; may be repeated"},
      {"-R,--recursive", &recursive_, "", "Read the folders inside a folder too"},
      {"-n,--namespace", &namespace_, "NAME",
       "The namespace of the objects in -f that name none. The default is that of the context"},
      {"-l,--selector", &selector_, "LABELS", "Take only the objects in -f whose labels match"},
      {"-o,--output", &output_, "FORMAT", "The format", {"table", "wide", "json", "yaml", "html"}},
      {"--replace", &apply_.replace, "",
       "Roll nothing out: a workload's old pods vanish, and all its pods are placed afresh"},
      {"--hpa",
       &hpa_,
       "BOUND",
       "With max, autoscalers ask for their maximum. By default a count only stays within their bounds",
       {"min", "max"}},
      {"--fail-on", &fail_on_lists_, "EVENTS",
       "Exit with 1 on these too: lost (a pod that nothing makes again), warning"},
      {"--kinds", &kinds_paths_, "FILE",
       "More rows for the table of custom kinds that make pods; may be repeated"},
      {"--ignore-kind", &ignored_kinds_, "KIND",
       "This custom kind, or KIND.GROUP, makes no pods; may be repeated"},
      {"--admission-plugins", &admission_plugins_, "NAMES",
       "Admission plugins to turn on, such as ExtendedResourceToleration, or with a '-' off"},
      {"--save-state", &save_path_, "FILE",
       "Write the cluster as it is after the answer, as a snapshot for --state"},
      {"--config", &config_path_, "FILE", "A KubeSchedulerConfiguration"},
      {"--adopt", &adopt_, "NAME", "Hand the pods of this scheduler to the first profile; may be repeated"},
      {"--seed", &seed_, "N", "Break ties at random, repeatably, and not by node name"},
      {.names = "--threads",
       .target = &threads_,
       .value = "N",
       .help = "The most workers to use. The default is every core",
       .min = 1,
       .max = 4096},
      {"--no-cache", &no_cache_, "", "Reuse no results. The answers are the same, but come later"},
  };
  for (const Flag& flag : shared) {
    const bool is_own = std::ranges::count(flags, flag.names, &Flag::names) > 0;
    if (!is_own && std::ranges::count(without, flag.spellings().back()) == 0) flags.push_back(flag);
  }
  for (Flag& flag : live_.flags()) flags.push_back(std::move(flag));
  return release_.after(std::move(flags));
}

std::vector<Flag> ClusterCommand::with_question_flags(std::vector<Flag> flags,
                                                      std::initializer_list<std::string_view> without) {
  flags.push_back({"--with-pending", &with_pending_, "", "Place the state's own pending pods too"});
  if (std::ranges::count(without, "--preempt") == 0)
    flags.push_back({"--preempt", &preempt_, "", "Let pods evict those of lower priority"});
  return with_shared_flags(std::move(flags), without);
}

Flag ClusterCommand::fixes_flag() {
  return {"--fixes", &seeks_fixes_, "", "Find the smallest changes that help what is left over or stuck"};
}

Options ClusterCommand::cluster_options() const {
  Options options = {.threads = static_cast<int>(threads_), .cache = !no_cache_, .adopt = adopt_};
  if (seed_) options.seed = *seed_;
  options.admission_plugins = admission_plugins_;
  for (const std::string& path : kinds_paths_) options.kinds.push_back({.path = path});
  options.ignored_kinds = ignored_kinds_;
  options.keep_manifests = !save_path_.empty();
  options.apply = apply_;
  options.apply.hpa_max = hpa_ == "max";
  if (!config_path_.empty()) set_configuration(options, config_path_);
  return options;
}

void ClusterCommand::set_configuration(Options& options, const std::string& path) {
  options.configuration = read_configuration_file(path);
  options.configuration_name = path;
}

std::vector<Input> ClusterCommand::inputs() const {
  std::vector<Input> inputs;
  inputs.reserve(state_paths_.size() + applied_paths_.size());
  for (const std::string& path : state_paths_) inputs.push_back({.path = path, .recursive = recursive_});
  for (const std::string& path : applied_paths_) {
    inputs.push_back({.role = Input::Role::apply,
                      .path = path,
                      .recursive = recursive_,
                      .default_namespace = default_namespace(),
                      .selector = selector_});
  }
  return inputs;
}

Options ClusterCommand::checked_options() {
  const std::vector<Input> all = inputs();
  if (needs_input_ && all.empty() && !live_.is_given())
    throw UsageError("give a cluster with --state or --kubeconfig, and what to place with -f");
  if (std::ranges::count(all, "-", &Input::path) + std::ranges::count(kinds_paths_, "-") +
          (config_path_ == "-" ? 1 : 0) >
      1) {
    throw UsageError("standard input can be read only once");
  }
  for (const std::string& list : fail_on_lists_) {
    if (!fail_on_.add(list))
      throw UsageError(fmt::format("--fail-on takes lost, warning or lost,warning, not \"{}\"", list));
  }
  if (save_path_ == "-") throw UsageError("--save-state needs a file, as the answer goes to standard output");
  if (!selector_.empty() && applied_paths_.empty()) throw UsageError("--selector needs -f");
  if (namespace_ && namespace_->empty()) throw UsageError("--namespace needs a name");

  Options options = cluster_options();
  options.warn = [this](const std::string& warning) { warn_of_extender(warning); };
  options.kubernetes_version = resolved_version(release_.version);
  options.feature_gates = release_.gates();
  return options;
}

std::string ClusterCommand::resolved_version(const std::string& version) {
  if (version != kAutoVersion) return version;
  loads_again_ = true;
  std::string shown = version_of(all_inputs(), static_cast<int>(threads_));
  if (shown.empty()) warn("--kubernetes-version auto: the state shows no version, so the default is taken");
  return shown;
}

const std::vector<Input>& ClusterCommand::all_inputs() {
  if (inputs_) return *inputs_;
  std::vector<Input>& all = inputs_.emplace(inputs());
  for (Input& input : all) {
    if (loads_again_ && !pipes_.make_rereadable(input)) warn(input.path + ": there are no objects in it");
  }
  if (live_.is_given()) {
    snapshot_ = live_.read();
    for (const std::string& warning : snapshot_.warnings) warn(warning);
    all.insert(all.begin(), Input{.path = "the live cluster", .bytes = snapshot_.json});
  }
  return all;
}

void ClusterCommand::load(const Options& options) {
  cluster_.emplace(options);
  for (const std::string& warning : cluster_->warnings()) warn(warning);
  batch_ = cluster_->load(all_inputs());
  if (!loads_again_) snapshot_ = {};
  for (const std::string& warning : batch_.warnings()) warn(warning);
  if (!is_html()) return;
  usage_before_ = usage(*cluster_);
  origin_ = api::origin_of(*cluster_);
}

ExitCode ClusterCommand::exit_code(ExitCode verdict, std::size_t lost_pods) const {
  return fail_on_.exit_code(verdict, lost_pods, !warnings_.empty());
}

QuestionOptions ClusterCommand::question_options(Control control) const {
  return {.batch = batch_,
          .with_pending = with_pending_,
          .preempt = preempt_,
          .usage = is_html(),
          .control = std::move(control),
          .save_state = !save_path_.empty()};
}

void ClusterCommand::warn(const std::string& warning) {
  if (std::ranges::count(warnings_, warning) != 0) return;
  print_warning(warning);
  warnings_.push_back(warning);
}

// An extender that is down fails for every pod, so only the first few different errors are shown.
void ClusterCommand::warn_of_extender(const std::string& warning) {
  constexpr int kMostShown = 5;
  const std::lock_guard lock(extender_mutex_);
  if (extender_warnings_ == kMostShown || std::ranges::count(warnings_, warning) != 0) return;
  ++extender_warnings_;
  warn(warning);
}

std::optional<kube::JsonWriter::Format> ClusterCommand::document_format() const {
  if (output_ == "json") return kube::JsonWriter::Format::indented;
  if (output_ == "yaml") return kube::JsonWriter::Format::yaml;
  return std::nullopt;
}

void ClusterCommand::save_state(const std::function<std::string()>& state) const {
  if (save_path_.empty()) return;
  if (!state) throw UsageError("--save-state needs a question that has one outcome");
  write_state_file(save_path_, state());
}

void ClusterCommand::write_page(const Forms& forms) {
  std::string name = origin_.cluster_name;
  if (name.empty() && !state_paths_.empty() && state_paths_.front() != "-")
    name = std::filesystem::path(state_paths_.front()).filename();
  std::string date = origin_.taken_at.empty() ? "not dated" : origin_.taken_at;
  if (origin_.taken_at.empty() && origin_.newest_object != model::kNoTime) {
    date = absl::FormatTime("%Y-%m-%dT%H:%M:%SZ or later", absl::FromUnixSeconds(origin_.newest_object),
                            absl::UTCTimeZone());
  }
  const Usage after = forms.usage_after ? forms.usage_after() : Usage{};
  write_html(forms.report(), {.command = name_,
                              .cluster_name = name.empty() ? "not named" : name,
                              .date = date,
                              .kubernetes_version = cluster_->kubernetes_version(),
                              .warnings = warnings_,
                              .before = usage_before_,
                              .after = forms.usage_after ? &after : nullptr});
}

ExitCode ClusterCommand::conclude(const api::Answer& answer, const Forms& forms) {
  for (const std::string& warning : answer.warnings) warn(warning);
  const ExitCode code = exit_code(answer.verdict, answer.lost_pods);
  save_state(forms.state_after);
  if (document_format()) {
    kube::JsonWriter json({.format = *document_format(), .sink = write_standard_output});
    add_whole_answer(json, answer, {cluster_->kubernetes_version(), warnings_, code, start_});
    json.finish();
  } else if (is_html()) {
    write_page(forms);
  } else if (output_ == "script") {
    forms.write_script();
  } else {
    write_text(forms.report());
  }
  return code;
}

}  // namespace stowage::cli
