#include "api/answers/ask.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "api/answers/placing.h"
#include "api/answers/plans.h"
#include "api/answers/questions.h"
#include "api/session/access.h"
#include "api/session/loading.h"
#include "api/session/scratch.h"
#include "kube/input/document.h"

// A question has the command line's flags as its fields, in lowerCamelCase.
namespace stowage {
namespace api {
namespace {

// Each reader takes the fields of one question, and returns what answers it once its input is loaded.
using Answerer = std::function<std::unique_ptr<Answer>(Session&, QuestionOptions)>;

bool applies(Request& request) {
  const kube::Value applied = request["apply"];
  return applied && (!applied.is_array() || applied.size() > 0);
}

Answerer read_place(Request& request) {
  return [has_applied = applies(request), fixes = request.flag("fixes")](Session& cluster,
                                                                         const QuestionOptions& options) {
    return std::make_unique<PlaceAnswer>(cluster, Placing{options.batch, has_applied, options.control},
                                         fixes);
  };
}

Answerer read_explain(Request& request) {
  ExplainAnswer::Question question = {.pod = request.required_text("pod"), .node = request.text("node")};
  if (question.pod.find('/') == std::string::npos)
    question.pod = std::string(request["namespace"].string("default")) + "/" + question.pod;
  return [question, has_applied = applies(request)](Session& cluster, const QuestionOptions& options) {
    return std::make_unique<ExplainAnswer>(cluster, Placing{options.batch, has_applied, options.control},
                                           question);
  };
}

Answerer read_usage(Request& request) {
  if (applies(request)) request.fail("apply", "is not for this question, which places nothing");
  return [](Session& cluster, const QuestionOptions& /*options*/) {
    return std::make_unique<UsageAnswer>(cluster);
  };
}

// Has `answerer` get the fields `withPending` and `preempt` among its options.
Answerer with_question_fields(Request& request, const Answerer& answerer) {
  return [answerer, with_pending = request.flag("withPending"), preempt = request.flag("preempt")](
             Session& cluster, QuestionOptions options) {
    options.with_pending = with_pending;
    options.preempt = preempt;
    return answerer(cluster, std::move(options));
  };
}

Answerer read_capacity(Request& request) {
  if (!applies(request)) request.fail("apply", "must hold what to copy");
  CapacityQuestion question = {.excluded_nodes = request.texts("excludeNodes"),
                               .group_by = request.text("groupBy")};
  const std::int64_t least = request.count("min").value_or(0);
  if (const auto limit = request.count("maxLimit"); limit > 0) question.limit = limit;
  if (question.limit && least > *question.limit) request.fail("min", "cannot be reached below maxLimit");
  return with_question_fields(request, [=](Session& cluster, QuestionOptions options) mutable {
    question.options = std::move(options);
    return std::make_unique<CapacityAnswer>(cluster, question, least);
  });
}

std::vector<WhatIfQuestion::Like> read_likes(Request& request) {
  std::vector<WhatIfQuestion::Like> likes;
  const auto add = [&](kube::Value like) {
    if (!like.is_object()) return likes.push_back({.node = std::string(like.string())});
    likes.push_back({.input = request.inputs(like, like["metadata"]["name"].string("addNodesLike")).front()});
  };
  if (const kube::Value given = request["addNodesLike"]; given.is_array()) {
    for (const kube::Value like : given.items()) add(like);
  } else if (given) {
    add(given);
  }
  return likes;
}

Answerer read_what_if(Request& request) {
  constexpr std::int64_t kMostNodes = 1'000'000;
  WhatIfQuestion question = {
      .drained = {request.texts("drain"), request.texts("drainSelector")},
      .deleted = {request.texts("delete"), request.texts("deleteSelector")},
      .more_likes = read_likes(request),
      .failed = {request.texts("fail"), request.texts("failSelector")},
      .fail_as = static_cast<FailAs>(request.choice("failAs", {"both", "delete", "outage"}))};
  if (const kube::Value count = request["count"]) {
    if (question.more_likes.empty()) request.fail("count", "needs addNodesLike");
    const bool is_auto = count.is_string() && count.string() == "auto";
    question.count = is_auto ? std::nullopt : request.count("count", kMostNodes);
  }
  const std::string label = request.text("failEach");
  const bool fixes = request.flag("fixes");
  if (label.empty() && request["failAs"]) request.fail("failAs", "needs failEach");
  if (!label.empty() && fixes) request.fail("fixes", "needs a question that has one outcome");
  return with_question_fields(
      request, [=](Session& cluster, QuestionOptions options) mutable -> std::unique_ptr<Answer> {
        question.options = std::move(options);
        if (label.empty()) return std::make_unique<WhatIfAnswer>(cluster, question, fixes);
        return std::make_unique<FailuresAnswer>(cluster, question, label);
      });
}

template <class Kind>
Answerer read_plan(Request& request, bool is_about_pending,
                   const std::function<Kind(const Session&, const PlanOptions&)>& make_plan) {
  constexpr std::int64_t kMostEffort = 1000;
  PlanOptions plan = {.effort = static_cast<int>(request.count("effort", kMostEffort).value_or(1))};
  const std::vector<Input> catalogues = request.inputs(request["catalogue"], "catalogue");
  if (catalogues.size() > 1) request.fail("catalogue", "takes one file or text, or a list of manifests");
  if (!catalogues.empty()) plan.catalogue = catalogues.front();
  const bool with_pending = request.flag("withPending") || is_about_pending;
  return [=](Session& cluster, QuestionOptions options) mutable {
    plan.question = std::move(options);
    plan.question.with_pending = with_pending;
    return std::make_unique<PlanAnswer<Kind>>([&] { return make_plan(cluster, plan); });
  };
}

Answerer read_consolidation(Request& request) {
  ConsolidateQuestion question = {.max_evictions = request.count("maxEvictions"),
                                  .free_resource = request.text("free"),
                                  .may_steer = !request.flag("noSteering")};
  return read_plan<Consolidation>(request, false,
                                  [=](const Session& cluster, const PlanOptions& options) mutable {
                                    question.options = options;
                                    return plan_consolidate(cluster, question);
                                  });
}

Answerer read_provision(Request& request) {
  return read_plan<Provision>(request, !applies(request), plan_provision);
}

Answerer read_drain_plan(Request& request) {
  DrainQuestion question = {.nodes = {request.texts("node"), request.texts("selector")},
                            .surge = request.count("surge").value_or(0),
                            .force = request.flag("force")};
  return read_plan<DrainPlan>(request, false,
                              [=](const Session& cluster, const PlanOptions& options) mutable {
                                question.options = options;
                                return plan_drain(cluster, question);
                              });
}

struct QuestionKind {
  std::string_view name;
  Answerer (*read)(Request&);
};
constexpr QuestionKind kQuestionKinds[] = {{"place", read_place},
                                           {"explain", read_explain},
                                           {"usage", read_usage},
                                           {"capacity", read_capacity},
                                           {"what-if", read_what_if},
                                           {"plan consolidate", read_consolidation},
                                           {"plan provision", read_provision},
                                           {"plan drain", read_drain_plan}};

const QuestionKind& kind_of(Request& request) {
  std::vector<std::string_view> names;
  for (const QuestionKind& kind : kQuestionKinds) names.push_back(kind.name);
  request.required_text("question");
  return kQuestionKinds[request.choice("question", names)];
}

}  // namespace

std::string answer_request(const Session& cluster, Request& request, const Control& control) {
  const Clock::time_point start = Clock::now();
  const QuestionKind& kind = kind_of(request);
  const Answerer answerer = kind.read(request);
  const std::vector<Input> inputs = request.inputs_to_load(kind.read != read_drain_plan);
  const ApplyOptions applying = {.controllers = true,
                                 .replace = request.flag("replace"),
                                 .hpa_max = request.choice("hpa", {"min", "max"}) == 1,
                                 .as_one_set = kind.read == read_capacity};
  FailOn fail_on;
  for (const std::string& events : request.texts("failOn")) {
    if (!fail_on.add(events)) request.fail("failOn", "takes lost and warning, not " + kube::quote(events));
  }
  request.refuse_unread_fields();

  kube::JsonWriter json;
  in_scratch(cluster, [&](Session& scratch) {
    const Batch batch =
        with_every_waiting_pod(scratch, inputs.empty() ? Batch() : load(scratch, inputs, applying));
    const std::unique_ptr<Answer> answer = answerer(scratch, {.batch = batch, .control = control});
    std::vector<std::string> warnings;
    for (const auto* list :
         {&Access::setup(scratch).warnings, &batch.warnings(), &std::as_const(answer->warnings)}) {
      for (const std::string& warning : *list) {
        if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
      }
    }
    const ExitCode code = fail_on.exit_code(answer->verdict, answer->lost_pods, !warnings.empty());
    add_whole_answer(json, *answer, {scratch.kubernetes_version(), warnings, code, start});
  });
  return json.str();
}

}  // namespace api

std::string ask(const Session& cluster, std::string_view question, const Control& control) {
  return api::refusing_bad_input([&] {
    const kube::Document document = kube::Document::parse_json(question, "the question");
    api::Request request(document.root());
    return api::answer_request(cluster, request, control);
  });
}

}  // namespace stowage
