#include "frontends/cli/pipe/conversation.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "api/answers/answer.h"
#include "api/answers/ask.h"
#include "api/answers/deadline.h"
#include "api/json/library_results.h"
#include "api/json/workloads.h"
#include "api/session/loading.h"
#include "kube/input/document.h"

namespace stowage::cli {
namespace {

using api::Request;
using kube::JsonWriter;
using kube::RawJson;

std::string_view code_name(Error::Code code) {
  constexpr std::array<std::string_view, 5> kNames = {"invalidInput", "notFound", "rejected", "conflict",
                                                      "unanswerable"};
  return kNames[static_cast<std::size_t>(code) - 1];
}

Options read_cluster_options(Request& request) {
  constexpr std::int64_t kMostThreads = 4096;
  Options options = {.configuration = request.text("configuration"),
                     .threads = static_cast<int>(request.count("threads", kMostThreads).value_or(0)),
                     .cache = !request.flag("noCache"),
                     .adopt = request.texts("adopt"),
                     .apply = {.controllers = request.flag("controllers"),
                               .replace = request.flag("replace"),
                               .hpa_max = request.flag("hpaMax")},
                     .kubernetes_version = request.text("kubernetesVersion"),
                     .feature_gates = request.text("featureGates"),
                     .admission_plugins = request.texts("admissionPlugins"),
                     .kinds = request.inputs(request["kinds"], "kinds"),
                     .ignored_kinds = request.texts("ignoredKinds")};
  if (const kube::Value seed = request["seed"]) options.seed = static_cast<std::uint64_t>(seed.integer());
  return options;
}

std::string_view bytes_of_objects(Request& request) {
  const std::vector<Input> inputs = request.inputs(request["objects"], "input");
  if (inputs.empty()) return {};
  if (inputs.size() > 1 || !inputs.front().bytes)
    request.fail("objects",
                 "takes one text or a list of manifests; the call load takes files, and several inputs");
  return *inputs.front().bytes;
}

}  // namespace

std::string Conversation::reply_to(std::string_view line) {
  JsonWriter reply;
  const auto refuse = [&](std::string_view code, std::string_view message) {
    reply.add("error", JsonWriter().add("code", code).add("message", message));
  };
  try {
    api::refusing_bad_input([&] {
      const kube::Document document = kube::Document::parse_json(line, "the request");
      Request request(document.root());
      if (const kube::Value id = request["id"]) reply.add("id", id);
      std::vector<std::int64_t> released;
      for (const kube::Value batch : request["release"].items()) released.push_back(batch.integer());
      const std::string result = result_of(request);
      for (const std::int64_t batch : released) batches_.erase(batch);
      reply.add("result", RawJson{result});
    });
  } catch (const Error& error) {
    refuse(code_name(error.code()), error.what());
  } catch (const std::runtime_error& error) {
    refuse("internal", error.what());
  }
  return reply.str();
}

std::string Conversation::result_of(Request& request) {
  const std::string call = request.text("call");
  if (call.empty()) {
    if (!request["question"]) request.fail("question", "is required, unless there is a call");
    return api::answer_request(session_of(request), request, control_of(request));
  }
  const Action action = read_call(call, request);
  request.refuse_unread_fields();
  JsonWriter result;
  action(result);
  return result.str();
}

Conversation::Action Conversation::read_call(const std::string& call, Request& request) {
  for (const auto read : {&Conversation::read_session_call, &Conversation::read_object_call,
                          &Conversation::read_placing_call, &Conversation::read_lookup}) {
    if (Action action = (this->*read)(call, request)) return action;
  }
  request.fail("call", "there is no call " + kube::quote(call));
}

Session& Conversation::session_of(Request& request) {
  if (request["session"].integer() == 0) return cluster_;
  return transaction_of(request);
}

Transaction& Conversation::transaction_of(Request& request) {
  const std::int64_t number = request["session"].integer();
  if (number == 0) request.fail("session", "must name a transaction");
  const auto found = transactions_.find(number);
  if (found == transactions_.end()) throw Error(Error::Code::conflict, "the transaction has ended");
  return found->second;
}

Control Conversation::control_of(Request& request) {
  Control control = {.deadline = api::deadline_after(request["timeoutSeconds"].number())};
  if (!request.flag("watch")) return control;
  std::stop_source stop;
  control.stop = stop.get_token();
  control.progress = [this, stop, next = std::make_shared<api::Clock::time_point>()](
                         std::size_t done, std::size_t total) mutable {
    if (stop.stop_requested() || api::Clock::now() < *next) return;
    if (!report_(done, total)) stop.request_stop();
    *next = api::Clock::now() + std::chrono::milliseconds(5);
  };
  return control;
}

void Conversation::add_batch(JsonWriter& result, const Batch& batch) {
  batches_[++last_number_] = batch;
  result.add("batch", last_number_).add("size", batch.size()).add_list("warnings", batch.warnings());
}

Conversation::Action Conversation::read_session_call(const std::string& call, Request& request) {
  const std::int64_t number = request["session"].integer();
  if (call == "open") {
    return [this, options = read_cluster_options(request)](JsonWriter& result) {
      Cluster opened(options);
      transactions_.clear();
      batches_.clear();
      cluster_ = std::move(opened);
      result.add("version", version()).add_list("warnings", cluster_.warnings());
    };
  }
  if (call == "begin" || call == "trial") {
    return [this, call](JsonWriter& result) {
      transactions_.emplace(++last_number_, call == "begin" ? cluster_.begin() : cluster_.trial());
      result.add("session", last_number_);
    };
  }
  if (call == "close") return [this, number](JsonWriter&) { transactions_.erase(number); };
  if (call == "commit" || call == "rollback") {
    return [this, call, &open = transaction_of(request), number](JsonWriter&) {
      call == "commit" ? open.commit() : open.rollback();
      transactions_.erase(number);
    };
  }
  if (call == "savepoint") {
    return [&open = transaction_of(request)](JsonWriter& result) {
      result.add("savepoint", static_cast<std::uint64_t>(open.savepoint()));
    };
  }
  if (call != "rollbackTo") return {};
  const auto savepoint = static_cast<Transaction::Savepoint>(request["savepoint"].integer());
  return [&open = transaction_of(request), savepoint](JsonWriter&) { open.rollback_to(savepoint); };
}

Conversation::Action Conversation::read_object_call(const std::string& call, Request& request) {
  Session& session = session_of(request);
  const auto giving_batch = [this](const std::function<Batch()>& change) -> Action {
    return [this, change](JsonWriter& result) { add_batch(result, change()); };
  };
  const auto for_each = [&](std::string_view field,
                            const std::function<bool(const std::string&)>& change) -> Action {
    return [names = request.texts(field), change](JsonWriter& result) {
      result.add("found", std::count_if(names.begin(), names.end(), change));
    };
  };
  if (call == "load")
    return giving_batch([&session, inputs = request.inputs_to_load()] { return session.load(inputs); });
  if (call == "put")
    return giving_batch([&session, bytes = bytes_of_objects(request)] { return session.put(bytes); });
  if (call == "apply") {
    Input input = Input::from_bytes(bytes_of_objects(request), Input::Role::apply);
    if (const std::string ns = request.text("namespace"); !ns.empty()) input.default_namespace = ns;
    return giving_batch([&session, input] { return session.load(input); });
  }
  if (call == "displace")
    return giving_batch([&session, node = request.text("node")] { return session.displace(node); });
  if (call == "remove") {
    return for_each("names", [&session, kind = request.text("kind"), ns = request.text("namespace")](
                                 const std::string& name) { return session.remove(kind, ns, name); });
  }
  if (call == "removePods")
    return for_each("pods", [&session](const std::string& pod) { return session.remove_pod(pod); });
  if (call == "confirm")
    return for_each("pods", [&session](const std::string& pod) { return session.confirm(pod); });
  if (call == "forget")
    return for_each("pods", [&session](const std::string& pod) { return session.forget(pod); });
  return {};
}

Conversation::Action Conversation::read_placing_call(const std::string& call, Request& request) {
  Session& session = session_of(request);
  if (call == "assume" || call == "nominate") {
    return [&session, call, pod = request.text("pod"), node = request.text("node")](JsonWriter&) {
      call == "assume" ? session.assume(pod, node) : session.nominate(pod, node);
    };
  }
  if (call != "place" && call != "placePods") return {};
  const PlaceOptions options = {
      .preemption = static_cast<Preemption>(request.choice("preemption", {"evict", "nominate", "report"})),
      .retry = !request.flag("noRetry"),
      .messages = !request.flag("noMessages"),
      .control = control_of(request)};
  std::function<Placements()> place = [&session, options] { return session.place(options); };
  if (call == "placePods") {
    place = [&session, options, pods = request.texts("pods")] { return session.place(pods, options); };
  } else if (const kube::Value number = request["batch"]) {
    const auto batch = batches_.find(number.integer());
    if (batch == batches_.end()) request.fail("batch", "there is none of that number, or it was released");
    place = [&session, options, &batch = batch->second] { return session.place(batch, options); };
  }
  return [place](JsonWriter& result) {
    const Placements rows = place();
    result.add("pods", RawJson{api::to_json(rows)});
    api::add_workload_rows(result, rows.workloads());
    result.add_list("warnings", rows.warnings()).add("stopped", rows.stopped());
  };
}

Conversation::Action Conversation::read_lookup(const std::string& call, Request& request) {
  const Session& session = session_of(request);
  if (call == "nodes") return [&session](JsonWriter& result) { result.add_list("names", session.nodes()); };
  if (call == "selfCheck")
    return [&session](JsonWriter& result) { result.add_list("names", session.self_check()); };
  if (call == "pods")
    return [&session](JsonWriter& result) { result.add("pods", RawJson{api::to_json(session.pods())}); };
  if (call == "podsOn") {
    return [&session, node = request.text("node")](JsonWriter& result) {
      result.add("pods", RawJson{api::to_json(session.pods_on(node))});
    };
  }
  const std::string pod = request.text("pod");
  if (call == "findPod")
    return [&session, pod](JsonWriter& result) {
      result.add("pod", RawJson{api::to_json(session.find_pod(pod))});
    };
  if (call == "feasibleNodes")
    return [&session, pod](JsonWriter& result) { result.add_list("names", session.feasible_nodes(pod)); };
  if (call == "explain")
    return [&session, pod](JsonWriter& result) {
      result.add("explanation", RawJson{api::to_json(session.explain(pod))});
    };
  if (call != "countCopies") return {};
  return [&session, pod, limit = request.count("limit").value_or(0), control = control_of(request)](
             JsonWriter& result) { result.add("copies", session.count_copies(pod, limit, control)); };
}

}  // namespace stowage::cli
