#include "frontends/cli/plan/plan_script.h"

#include <absl/strings/str_replace.h>

#include <set>

#include "api/json/plans.h"
#include "frontends/cli/plan/script_functions.h"

namespace stowage::cli {
namespace {

class Script {
 public:
  Script(const ScriptFacts& facts, std::initializer_list<std::string_view> functions) {
    out_ << "#!/usr/bin/env bash\n";
    comment(facts.report.verdict.text);
    for (const std::string& line : facts.report.summary) comment(line);
    comment("It stops at the first step that fails, or that takes longer than $STOWAGE_WAIT_SECONDS.");
    out_ << "set -euo pipefail\n\nkube() { \"${KUBECTL:-kubectl}\"";
    for (const std::string& flag : facts.kubectl_flags) out_ << ' ' << quoted(flag);
    out_ << " \"$@\"; }\n";
    for (const std::string_view text : functions) out_ << text;
    out_ << '\n';
  }

  void comment(std::string_view text) { out_.print("# {}\n", printable(text)); }
  void line(std::string_view code) { out_ << code << '\n'; }
  // `code`, the words, and `end`.
  template <class Words>
  void line(std::string_view code, const Words& words, std::string_view end = "") {
    constexpr std::size_t kWidth = 100;
    out_ << code;
    std::size_t column = code.size();
    for (const std::string& word : words) {
      if (column + word.size() > kWidth) {
        out_ << " \\\n ";
        column = 1;
      }
      out_ << ' ' << quoted(word);
      column += word.size() + 3;
    }
    out_ << end << '\n';
  }
  void wait_for_nodes(std::string_view what, std::size_t count) {
    out_.print("wait_for '{}' has_ready_nodes {}\n", what, count);
  }
  void finish() {
    out_ << "echo 'The plan is carried out.'\n";
    out_.flush();
  }

 private:
  static std::string quoted(std::string_view word) {
    return "'" + absl::StrReplaceAll(printable(word), {{"'", "'\\''"}}) + "'";
  }

  Output out_;
};

}  // namespace

void write_script(const Consolidation& plan, const ScriptFacts& facts) {
  using Action = Consolidation::Step::Action;
  Script script(facts, {kScriptBasics, kScriptCordons, kScriptEvictions});
  std::set<std::string> cordoned;
  for (const Consolidation::Step& step : plan.steps) {
    if (step.action == Action::cordon) cordoned.insert(step.names.begin(), step.names.end());
  }
  script.line("to_reopen=(", cordoned, " )");
  for (const Consolidation::Step& step : plan.steps) {
    if (step.action == Action::remove)
      script.comment(
          "This removes the Node objects. Shut the machines down too, unless a node controller does.");
    if (step.action != Action::evict) script.line(api::key_of(step.action), step.names);
    if (step.action != Action::evict) continue;
    for (const std::string& pod : step.names) script.line("evict", std::span(&pod, 1));
  }
  script.line("to_reopen=()");
  script.finish();
}

void write_script(const Provision& plan, const ScriptFacts& facts) {
  Script script(facts, {kScriptBasics});
  std::size_t nodes = facts.nodes;
  if (!plan.nodes.empty()) script.comment("kubectl cannot start machines. Have your provider add these:");
  for (const Provision::Purchase& purchase : plan.nodes) {
    script.comment(fmt::format("  {} like {}", purchase.count, purchase.name));
    nodes += purchase.count;
  }
  if (!plan.nodes.empty()) script.wait_for_nodes("the new nodes", nodes);
  if (!facts.apply_flags.empty()) script.line("kube apply", facts.apply_flags);
  script.finish();
}

void write_script(const DrainPlan& plan, const ScriptFacts& facts) {
  Script script(facts, {kScriptBasics, kScriptCordons, kScriptWaves});
  script.line(facts.force ? R"(drain_flags=("--timeout=${patience}s" --force))"
                          : R"(drain_flags=("--timeout=${patience}s"))");
  for (const Plan::Obstacle& node : plan.blocked)
    script.comment(fmt::format("Left out: {}, as {}", node.name, node.message));
  for (const std::string& node : plan.surge_like)
    script.comment("Have your provider add a spare node like " + node);
  if (!plan.surge_like.empty())
    script.wait_for_nodes("the spare nodes", facts.nodes + plan.surge_like.size());
  for (const DrainPlan::Wave& wave : plan.waves) script.line("wave", wave.nodes);
  script.finish();
}

}  // namespace stowage::cli
