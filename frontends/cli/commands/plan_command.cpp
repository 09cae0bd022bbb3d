#include <algorithm>

#include "api/answers/plans.h"
#include "frontends/cli/commands/cluster_command.h"
#include "frontends/cli/commands/cluster_commands.h"
#include "frontends/cli/output/progress.h"
#include "frontends/cli/plan/plan_report.h"
#include "frontends/cli/plan/plan_script.h"

namespace stowage::cli {
namespace {

class PlanCommand final : public ClusterCommand {
 public:
  PlanCommand() : ClusterCommand("plan") {}

  Description describe() override {
    return {
        .name = "plan",
        .summary = "Find the nodes to free or to buy, or the waves in which to drain them",
        .details =
            "consolidate finds the evictions that free the most cost. provision finds the cheapest new nodes "
            "for the "
            "pods from -f or, without -f, the pending ones. drain finds the fewest waves for an upgrade.\n"
            "No cluster is changed. Every plan has been carried out on the engine, also with random ties and "
            "sampling. Exits with 0 with a plan, 1 if some pod can get no node or some node cannot be "
            "drained, and "
            "3 if some answer is unknown.",
        .flags = with_question_flags(own_flags(), {"--preempt"}),
        .examples = {
            {"Which nodes can go?", "stowage plan consolidate --state dump.json"},
            {"What should we buy for this release?",
             "stowage plan provision --state dump.json -f release.yaml --catalogue catalogue.yaml"},
            {"Make a script that drains a pool for an upgrade",
             "stowage plan drain --context production --selector pool=general -o script > upgrade.sh"}}};
  }

  ExitCode run() override {
    check_flags();
    if (kind_ == "drain" && !selector_.empty()) drain_.nodes.selectors = {std::exchange(selector_, {})};
    load();
    if (kind_ == "consolidate") {
      consolidate_.may_steer = !no_steering_;
      return present<Consolidation>(
          [&](const PlanOptions& options) {
            consolidate_.options = options;
            return plan_consolidate(cluster(), consolidate_);
          },
          [&](const Consolidation& plan) { return plan_report(plan, consolidate_.free_resource, detail()); });
    }
    if (kind_ == "provision") {
      return present<Provision>(
          [&](const PlanOptions& options) { return plan_provision(cluster(), options); },
          [&](const Provision& plan) { return plan_report(plan, detail()); });
    }
    return present<DrainPlan>(
        [&](const PlanOptions& options) {
          drain_.options = options;
          return plan_drain(cluster(), drain_);
        },
        [&](const DrainPlan& plan) { return plan_report(plan, detail()); });
  }

 private:
  std::vector<Flag> own_flags() {
    return {
        {.names = "kind",
         .target = &kind_,
         .value = "KIND",
         .help = "The plan",
         .choices = {"consolidate", "provision", "drain"},
         .required = true},
        {"--catalogue", &catalogue_, "FILE",
         "Node templates with prices, by instance type. provision buys from them"},
        {.names = "--effort",
         .target = &effort_,
         .value = "N",
         .help = "Search up to this many times as long. The default is 1",
         .min = 1,
         .max = 1000},
        {"--max-evictions", &consolidate_.max_evictions, "N", "consolidate: evict at most this many pods"},
        {"--free", &consolidate_.free_resource, "RESOURCE",
         "consolidate: empty the nodes that have this resource, such as nvidia.com/gpu, and keep them"},
        {"--no-steering", &no_steering_, "", "consolidate: cordon only the nodes that go. It may save less"},
        {"-l,--selector", &selector_, "LABELS",
         "drain: the nodes to drain. Otherwise: take only the objects in -f whose labels match"},
        {"--node", &drain_.nodes.names, "NODE", "drain: a node to drain; may be repeated"},
        {.names = "--surge",
         .target = &drain_.surge,
         .value = "N",
         .help = "drain: count on this many spare nodes",
         .max = 1'000'000},
        {"--force", &drain_.force, "",
         "drain: evict the pods that nothing makes again, and those that ask to stay"},
        {"-o,--output",
         &output_,
         "FORMAT",
         "The format",
         {"table", "wide", "json", "yaml", "html", "script"}}};
  }

  void check_flags() const {
    const auto only_for = [&](std::string_view kind, std::string_view flag, bool is_given) {
      if (is_given && kind_ != kind) throw UsageError(fmt::format("{} is only for plan {}", flag, kind));
    };
    only_for("consolidate", "--max-evictions", consolidate_.max_evictions.has_value());
    only_for("consolidate", "--free", !consolidate_.free_resource.empty());
    only_for("consolidate", "--no-steering", no_steering_);
    only_for("drain", "--node", !drain_.nodes.names.empty());
    only_for("drain", "--surge", drain_.surge > 0);
    only_for("drain", "--force", drain_.force);
    if (kind_ == "provision" && catalogue_.empty()) throw UsageError("plan provision needs --catalogue");
    if (kind_ == "drain" && selector_.empty() && drain_.nodes.names.empty())
      throw UsageError("name the nodes to drain with --selector or --node");
    if (catalogue_ == "-" &&
        std::ranges::count(state_paths_, "-") + std::ranges::count(applied_paths_, "-") > 0)
      throw UsageError("standard input can be read only once");
  }

  std::vector<std::string> apply_flags() const {
    std::vector<std::string> flags;
    if (applied_paths_.empty() || std::ranges::count(applied_paths_, "-") > 0) return flags;
    for (const std::string& path : applied_paths_) flags.push_back("--filename=" + path);
    if (recursive_) flags.emplace_back("--recursive");
    if (namespace_) flags.push_back("--namespace=" + *namespace_);
    if (!selector_.empty()) flags.push_back("--selector=" + selector_);
    return flags;
  }

  template <class Kind>
  ExitCode present(const std::function<Kind(const PlanOptions&)>& make_plan,
                   const std::function<Report(const Kind&)>& report) {
    ProgressBar bar("percent");
    PlanOptions options = {.question = question_options(bar.control()), .effort = static_cast<int>(effort_)};
    options.question.with_pending |= kind_ == "provision" && applied_paths_.empty();
    if (!catalogue_.empty()) options.catalogue = Input::from_path(catalogue_);
    const api::PlanAnswer<Kind> answer([&] { return make_plan(options); });
    bar.wipe();
    const Kind& plan = answer.plan;
    return conclude(
        answer, {.report = [&] { return report(plan); },
                 .usage_after = [&] { return plan.usage; },
                 .state_after = [&] { return plan.state; },
                 .write_script =
                     [&] {
                       write_script(plan, {report(plan), live_.kubectl_flags(),
                                           api::count_ready_nodes(cluster()), apply_flags(), drain_.force});
                     }});
  }

  std::string kind_;
  std::string catalogue_;
  std::int64_t effort_ = 1;
  bool no_steering_ = false;
  ConsolidateQuestion consolidate_;
  DrainQuestion drain_;
};

}  // namespace

std::unique_ptr<Command> make_plan_command() { return std::make_unique<PlanCommand>(); }

}  // namespace stowage::cli
