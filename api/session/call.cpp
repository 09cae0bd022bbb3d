#include "api/session/call.h"

#include <fmt/core.h>

#include "api/session/access.h"

namespace stowage::api {
namespace {

ReplicaPool::Use use_for(Intent intent, const Setup& setup) {
  switch (intent) {
    case Intent::look:
      return ReplicaPool::Use::look;
    case Intent::brief_question:
      // The host's plugins and extenders may take any time.
      return setup.custom_plugins.empty() && setup.scheduler.extenders.empty()
                 ? ReplicaPool::Use::brief_question
                 : ReplicaPool::Use::question;
    case Intent::question:
      return ReplicaPool::Use::question;
    case Intent::change:
      break;
  }
  return ReplicaPool::Use::change;
}

}  // namespace

Access::SessionState& Access::state(const Session& session) {
  if (!session.state_) throw Error(Error::Code::conflict, "the cluster or transaction was moved from");
  if (!session.state_->pool) throw Error(Error::Code::conflict, "the transaction has ended");
  return *session.state_;
}

Call::Call(const Session& session, Intent intent) {
  Access::SessionState& state = Access::state(session);
  pool_ = state.pool.get();
  if (state.slot == nullptr) {
    slot_ = &pool_->borrow(use_for(intent, pool_->setup()));
    return;
  }
  slot_ = state.slot;
  if (state.in_call) throw ReplicaPool::called_back();
  replica().throw_if_broken();
  pool_->enter(*slot_);
  in_call_ = &state.in_call;
  *in_call_ = true;
}

Call::~Call() {
  if (in_call_ == nullptr) {
    pool_->give_back(*slot_, slot_->use == ReplicaPool::Use::change);
  } else {
    *in_call_ = false;
    pool_->leave(*slot_);
  }
}

const engine::PodRecord& Call::pod(std::string_view pod) const {
  const engine::PodRecord* record = replica().find_pod(pod);
  if (record == nullptr) throw no_such_pod(pod);
  return *record;
}

const engine::PodRecord& Call::waiting_pod(std::string_view name) const {
  const engine::PodRecord& record = pod(name);
  if (record.is_waiting()) return record;
  throw Error(Error::Code::conflict, fmt::format("pod {} is not waiting: {}", name, why_not_waiting(record)));
}

const engine::NodeRecord& Call::node(std::string_view name) const {
  const engine::NodeRecord* record = cluster().find_node(model::Symbol(name));
  if (record == nullptr) throw Error(Error::Code::not_found, fmt::format("there is no node \"{}\"", name));
  return *record;
}

Error no_such_pod(std::string_view pod) {
  const bool has_namespace = pod.find('/') != std::string_view::npos;
  return {Error::Code::not_found, fmt::format("there is no pod \"{}\"{}", pod,
                                              has_namespace ? "" : "; give a UID or namespace/name")};
}

std::string why_not_waiting(const engine::PodRecord& record) {
  if (record.pod->is_finished()) return "it has finished";
  return record.node != nullptr ? "it is already on node " + record.node->name.str() : "it is being deleted";
}

}  // namespace stowage::api
