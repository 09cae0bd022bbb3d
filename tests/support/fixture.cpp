#include "tests/support/fixture.h"

#include <stdexcept>

#include "plugins/registry.h"

namespace stowage::testing {
namespace {

void append_word(std::string& text, std::string_view word, std::string_view separator = " ") {
  if (!text.empty()) text += separator;
  text += word;
}

// Runs `question` on a pod that is in the cluster only meanwhile.
template <class Question>
auto with_pod(engine::Scheduler& scheduler, const TestPod& pod, Question question) {
  const engine::Scheduler::Savepoint before = scheduler.savepoint();
  auto answer = question(scheduler.cluster().put_pod(pod.build()));
  scheduler.rollback(before);
  return answer;
}

}  // namespace

model::Configuration default_configuration() { return plugins::built_in().default_configuration(); }

Outcome::Outcome(const engine::Decision& made) : status(made.status), node(made.node.str()), decision(made) {
  if (!made.details) return;
  message = made.details->message;
  nominated_node = made.details->nominated_node.str();
  for (const model::PodRef& victim : made.details->victims) append_word(victims, victim->name.view());
}

Fixture::Fixture(const model::Configuration& configuration, engine::SchedulerOptions options)
    : registry_(plugins::built_in(configuration.release)),
      scheduler_(configuration, registry_, std::move(options)) {}

Fixture::Fixture(engine::PluginInfo plugin, engine::SchedulerOptions options)
    : registry_([&] {
        engine::Registry registry = plugins::built_in();
        registry.add(std::move(plugin), true);
        return registry;
      }()),
      scheduler_(registry_.default_configuration(), registry_, std::move(options)) {}

Fixture& Fixture::add(model::ObjectRef object) {
  cluster().put(std::move(object));
  return *this;
}

Outcome Fixture::place(const TestPod& pod, const engine::PlaceOptions& options) {
  return place_all({pod}, options).front();
}

std::vector<Outcome> Fixture::place_all(const std::vector<TestPod>& pods,
                                        const engine::PlaceOptions& options) {
  std::vector<engine::PodId> ids;
  ids.reserve(pods.size());
  for (const TestPod& pod : pods) ids.push_back(cluster().put_pod(pod.build()));
  const std::vector<engine::Decision> decisions = scheduler_.place(ids, options);
  return std::vector<Outcome>(decisions.begin(), decisions.end());
}

Outcome Fixture::retry(const Symbol& name, const engine::PlaceOptions& options, const Symbol& ns) {
  const engine::PodRecord* record = cluster().find_pod(ns, name);
  if (record == nullptr) throw std::invalid_argument("no pod is named " + name.str());
  const engine::PodId id = record->id;
  return Outcome(scheduler_.place({&id, 1}, options).front());
}

Outcome Fixture::trial(const TestPod& pod, const engine::PlaceOptions& options) {
  return with_pod(scheduler_, pod, [&](engine::PodId id) {
    return Outcome(scheduler_.place({&id, 1}, options).front());
  });
}

engine::Explanation Fixture::explain(const TestPod& pod) {
  return with_pod(scheduler_, pod, [&](engine::PodId id) {
    engine::Explanation explanation;
    scheduler_.place({&id, 1}, {.explanation = &explanation, .explained = id});
    return explanation;
  });
}

std::string Fixture::feasible(const TestPod& pod) {
  return with_pod(scheduler_, pod, [&](engine::PodId id) {
    std::string names;
    for (const Symbol& node : scheduler_.feasible_nodes(id).nodes) append_word(names, node.view());
    return names;
  });
}

std::string Fixture::reasons(const TestPod& pod, const Symbol& node) {
  for (const engine::Explanation::NodeReport& report : explain(pod).nodes) {
    if (report.name() != node) continue;
    std::string text;
    if (report.failures.empty()) return text;
    for (const std::string& reason : report.failures.front().reasons) append_word(text, reason, ", ");
    return text;
  }
  throw std::invalid_argument("the explanation lacks the node " + node.str());
}

std::string Fixture::scores(const TestPod& pod, std::string_view plugin) {
  std::string text;
  const engine::Explanation explanation = explain(pod);
  for (const engine::Explanation::NodeReport& report : explanation.nodes) {
    for (const engine::Explanation::ScoreRow& row : explanation.scores) {
      if (row.plugin == plugin && report.scored_at)
        append_word(text, report.name().str() + "=" + std::to_string(row.normalised[*report.scored_at]));
    }
  }
  return text;
}

}  // namespace stowage::testing
