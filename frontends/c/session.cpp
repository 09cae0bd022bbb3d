#include <algorithm>
#include <cstring>

#include "api/answers/deadline.h"
#include "api/answers/request.h"
#include "api/json/library_results.h"
#include "api/session/loading.h"
#include "frontends/c/handles.h"
#include "kube/input/document.h"
#include "stowage/questions.h"

// The functions on clusters and transactions.
namespace stowage::c {
namespace {

[[noreturn]] void refuse_argument(const std::string& problem) {
  throw Error(Error::Code::invalid_input, problem);
}

// `Handle` is a stowage_session, const or not.
template <class Handle>
auto& session_of(Handle* handle) {
  if (handle == nullptr) refuse_argument("the session is NULL");
  using Base = std::conditional_t<std::is_const_v<Handle>, const Session, Session>;
  return std::visit([](auto& held) -> Base& { return held; }, handle->held);
}

template <class Wanted, class Handle>
auto& held_as(Handle* handle) {
  auto* held = handle != nullptr ? std::get_if<Wanted>(&handle->held) : nullptr;
  if (held != nullptr) return *held;
  refuse_argument(std::is_same_v<Wanted, Cluster> ? "this call needs a cluster"
                                                  : "this call needs a transaction");
}

std::string_view text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string_view bytes_of(const char* bytes, std::size_t size) {
  if (bytes == nullptr && size > 0) refuse_argument("the input is NULL");
  return {bytes != nullptr ? bytes : "", size};
}

std::vector<std::string> list_of(const char* const* texts, std::size_t count) {
  if (texts == nullptr && count > 0) refuse_argument("the list is NULL");
  std::vector<std::string> list;
  for (const char* text : std::span(texts, count)) list.emplace_back(text_or_empty(text));
  return list;
}

// The first release's structs had 48 bytes, of which the last two were padding. Its callers leave anything in
// those, so a field that is added later must start at byte 48. Give it the same guard if it leaves padding.
static_assert(offsetof(stowage_options, no_cache) == 45 && offsetof(stowage_options, unused) == 46);
static_assert(offsetof(stowage_options, kubernetes_version) == 48);
static_assert(offsetof(stowage_place_options, no_messages) == 45 &&
              offsetof(stowage_place_options, unused) == 46);
static_assert(sizeof(stowage_options::unused) == 2 && sizeof(stowage_place_options::unused) == 2);

// The fields that the caller's header lacked are zero.
template <class Struct>
Struct completed(const Struct* given) {
  Struct whole{};
  if (given == nullptr) return whole;
  if (given->size < sizeof given->size)
    refuse_argument("set `size` of the options to the size of the struct");
  std::memcpy(&whole, given, std::min(given->size, sizeof whole));
  return whole;
}

ApplyOptions apply_options_of(std::uint64_t bits) {
  if (bits > (STOWAGE_CONTROLLERS | STOWAGE_REPLACE | STOWAGE_HPA_MAX)) {
    refuse_argument("`applying` has a bit that is no stowage_applying");
  }
  return {.controllers = bits != 0,
          .replace = (bits & STOWAGE_REPLACE) != 0,
          .hpa_max = (bits & STOWAGE_HPA_MAX) != 0};
}

Options options_of(const stowage_options& given) {
  Options options = {.configuration = std::string(text_or_empty(given.configuration)),
                     .threads = given.threads,
                     .cache = !given.no_cache,
                     .seed = given.use_seed ? std::optional(given.seed) : std::nullopt,
                     .adopt = list_of(given.adopt, given.adopt_count),
                     .apply = apply_options_of(given.applying),
                     .kubernetes_version = std::string(text_or_empty(given.kubernetes_version)),
                     .feature_gates = std::string(text_or_empty(given.feature_gates))};
  if (given.admission_plugins != nullptr) options.admission_plugins.emplace_back(given.admission_plugins);
  if (given.kinds != nullptr) options.kinds.push_back({.bytes = given.kinds});
  if (given.ignored_kinds != nullptr) options.ignored_kinds.emplace_back(given.ignored_kinds);
  return options;
}

PlaceOptions options_of(const stowage_place_options& given) {
  constexpr Preemption kPreemptions[] = {Preemption::evict, Preemption::nominate, Preemption::report};
  if (given.preemption < STOWAGE_EVICT || given.preemption > STOWAGE_REPORT) {
    refuse_argument("`preemption` is not a stowage_preemption");
  }
  if (!(given.timeout_seconds >= 0)) refuse_argument("`timeout_seconds` must be 0 or more");

  PlaceOptions options{
      .preemption = kPreemptions[given.preemption], .retry = !given.no_retry, .messages = !given.no_messages};
  if (given.stop != nullptr) options.control.stop = given.stop->source.get_token();
  options.control.deadline = api::deadline_after(given.timeout_seconds);
  if (given.progress != nullptr) {
    options.control.progress = [given](std::size_t attempts, std::size_t pods) {
      given.progress(given.progress_context, attempts, pods);
    };
  }
  return options;
}

Batch load_inputs(Session& session, std::string_view json) {
  return api::refusing_bad_input([&] {
    const kube::Document document = kube::Document::parse_json(json, "the inputs");
    api::Request request(document.root());
    const std::vector<Input> inputs = request.inputs_to_load();
    request.refuse_unread_fields();
    return session.load(inputs);
  });
}

}  // namespace
}  // namespace stowage::c

using stowage::c::guard;
using stowage::c::held_as;
using stowage::c::session_of;
using stowage::c::text_or_empty;

stowage_error* stowage_cluster_new(const stowage_options* options, stowage_session** cluster,
                                   stowage_strings** warnings) {
  if (cluster != nullptr) *cluster = nullptr;
  std::unique_ptr<stowage_session> made;
  stowage_error* error = guard(warnings, [&] {
    made = std::make_unique<stowage_session>(
        stowage_session{stowage::Cluster(stowage::c::options_of(stowage::c::completed(options)))});
    return held_as<stowage::Cluster>(made.get()).warnings();
  });
  if (error == nullptr && cluster != nullptr) *cluster = made.release();
  return error;
}

void stowage_session_free(stowage_session* session) { delete session; }

stowage_error* stowage_begin(stowage_session* cluster, stowage_session** transaction) {
  return guard(transaction, [&] { return held_as<stowage::Cluster>(cluster).begin(); });
}

stowage_error* stowage_trial(const stowage_session* cluster, stowage_session** trial) {
  return guard(trial, [&] { return held_as<stowage::Cluster>(cluster).trial(); });
}

stowage_error* stowage_savepoint(stowage_session* transaction, uint64_t* savepoint) {
  return guard(savepoint,
               [&] { return static_cast<uint64_t>(held_as<stowage::Transaction>(transaction).savepoint()); });
}

stowage_error* stowage_rollback_to(stowage_session* transaction, uint64_t savepoint) {
  return guard([&] {
    held_as<stowage::Transaction>(transaction).rollback_to(stowage::Transaction::Savepoint{savepoint});
  });
}

stowage_error* stowage_commit(stowage_session* transaction) {
  return guard([&] { held_as<stowage::Transaction>(transaction).commit(); });
}

stowage_error* stowage_rollback(stowage_session* transaction) {
  return guard([&] { held_as<stowage::Transaction>(transaction).rollback(); });
}

stowage_error* stowage_put(stowage_session* session, const char* bytes, size_t size, stowage_batch** batch) {
  return guard(batch, [&] { return session_of(session).put(stowage::c::bytes_of(bytes, size)); });
}

stowage_error* stowage_apply(stowage_session* session, const char* bytes, size_t size,
                             const char* default_namespace, stowage_batch** batch) {
  return guard(batch, [&] {
    auto input = stowage::Input::from_bytes(stowage::c::bytes_of(bytes, size), stowage::Input::Role::apply);
    if (!text_or_empty(default_namespace).empty()) input.default_namespace = default_namespace;
    return session_of(session).load(input);
  });
}

stowage_error* stowage_load(stowage_session* session, const char* inputs, size_t size,
                            stowage_batch** batch) {
  return guard(batch, [&] {
    return stowage::c::load_inputs(session_of(session), stowage::c::bytes_of(inputs, size));
  });
}

stowage_error* stowage_remove(stowage_session* session, const char* kind, const char* ns, const char* name,
                              bool* found) {
  return guard(found, [&] {
    return session_of(session).remove(text_or_empty(kind), text_or_empty(ns), text_or_empty(name));
  });
}

stowage_error* stowage_remove_pod(stowage_session* session, const char* pod, bool* found) {
  return guard(found, [&] { return session_of(session).remove_pod(text_or_empty(pod)); });
}

stowage_error* stowage_displace(stowage_session* session, const char* node, stowage_batch** batch) {
  return guard(batch, [&] { return session_of(session).displace(text_or_empty(node)); });
}

stowage_error* stowage_place(stowage_session* session, const stowage_batch* batch,
                             const stowage_place_options* options, stowage_placements** placements) {
  return guard(placements, [&] {
    const stowage::PlaceOptions asked = stowage::c::options_of(stowage::c::completed(options));
    return batch != nullptr ? session_of(session).place(batch->batch, asked)
                            : session_of(session).place(asked);
  });
}

stowage_error* stowage_place_pods(stowage_session* session, const char* const* pods, size_t count,
                                  const stowage_place_options* options, stowage_placements** placements) {
  return guard(placements, [&] {
    return session_of(session).place(stowage::c::list_of(pods, count),
                                     stowage::c::options_of(stowage::c::completed(options)));
  });
}

stowage_error* stowage_assume(stowage_session* session, const char* pod, const char* node) {
  return guard([&] { session_of(session).assume(text_or_empty(pod), text_or_empty(node)); });
}

stowage_error* stowage_confirm(stowage_session* session, const char* pod, bool* found) {
  return guard(found, [&] { return session_of(session).confirm(text_or_empty(pod)); });
}

stowage_error* stowage_forget(stowage_session* session, const char* pod, bool* found) {
  return guard(found, [&] { return session_of(session).forget(text_or_empty(pod)); });
}

stowage_error* stowage_nominate(stowage_session* session, const char* pod, const char* node) {
  return guard([&] { session_of(session).nominate(text_or_empty(pod), text_or_empty(node)); });
}

stowage_error* stowage_ask(const stowage_session* session, const char* question, size_t size,
                           const stowage_place_options* options, char** json) {
  return guard(json, [&] {
    return stowage::ask(session_of(session), stowage::c::bytes_of(question, size),
                        stowage::c::options_of(stowage::c::completed(options)).control);
  });
}

stowage_error* stowage_feasible_nodes(const stowage_session* session, const char* pod,
                                      stowage_strings** nodes) {
  return guard(nodes, [&] { return session_of(session).feasible_nodes(text_or_empty(pod)); });
}

stowage_error* stowage_explain(const stowage_session* session, const char* pod, char** json) {
  return guard(json, [&] { return stowage::api::to_json(session_of(session).explain(text_or_empty(pod))); });
}

stowage_error* stowage_count_copies(const stowage_session* session, const char* pod, size_t limit,
                                    const stowage_place_options* options, size_t* copies) {
  return guard(copies, [&] {
    return session_of(session).count_copies(text_or_empty(pod), limit,
                                            stowage::c::options_of(stowage::c::completed(options)).control);
  });
}

stowage_error* stowage_nodes(const stowage_session* session, stowage_strings** nodes) {
  return guard(nodes, [&] { return session_of(session).nodes(); });
}

stowage_error* stowage_pods(const stowage_session* session, const char* node, char** json) {
  return guard(json, [&] {
    return stowage::api::to_json(node != nullptr ? session_of(session).pods_on(node)
                                                 : session_of(session).pods());
  });
}

stowage_error* stowage_find_pod(const stowage_session* session, const char* pod, char** json) {
  return guard(json, [&] { return stowage::api::to_json(session_of(session).find_pod(text_or_empty(pod))); });
}

stowage_error* stowage_self_check(const stowage_session* session, stowage_strings** differences) {
  return guard(differences, [&] { return session_of(session).self_check(); });
}
