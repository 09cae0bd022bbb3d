#include <algorithm>

#include "api/session/access.h"

// Opening and closing: clusters, transactions and savepoints.
namespace stowage {

Session::State::State(std::shared_ptr<api::ReplicaPool> shared_pool, api::ReplicaPool::Use use)
    : pool(std::move(shared_pool)), slot(&pool->borrow(use)), start(slot->replica->savepoint()) {
  pool->leave(*slot);
}

Session::State::~State() {
  if (pool && slot != nullptr) end(false);
}

void Session::State::end(bool commit) {
  pool->enter(*slot);
  if (commit) {
    slot->replica->release(start);
  } else {
    slot->replica->rollback(start);
  }
  pool->give_back(*slot, commit);
  pool.reset();
}

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Cluster::Cluster(const Options& options)
    : Session(std::make_unique<State>(std::make_shared<api::ReplicaPool>(options))) {}

Transaction Cluster::begin() {
  return Transaction(
      std::make_unique<State>(api::Access::state(*this).pool, api::ReplicaPool::Use::transaction));
}

Transaction Cluster::trial() const {
  return Transaction(std::make_unique<State>(api::Access::state(*this).pool, api::ReplicaPool::Use::trial));
}

const std::vector<std::string>& Cluster::warnings() const { return api::Access::setup(*this).warnings; }

Transaction::Transaction(std::unique_ptr<State> state) : Session(std::move(state)) {}

Transaction::Savepoint Transaction::savepoint() {
  const api::Call call(*this, api::Intent::change);
  const Savepoint name{state_->pool->next_serial()};
  state_->savepoints.emplace_back(name, call.replica().savepoint());
  return name;
}

void Transaction::rollback_to(Savepoint savepoint) {
  const api::Call call(*this, api::Intent::change);
  auto& open = state_->savepoints;
  const auto found =
      std::find_if(open.rbegin(), open.rend(), [&](const auto& entry) { return entry.first == savepoint; });
  if (found == open.rend())
    throw Error(Error::Code::conflict, "the savepoint is not open in this transaction");
  call.replica().rollback(found->second);
  found->second = call.replica().savepoint();
  open.erase(found.base(), open.end());
}

void Transaction::commit() {
  State& state = api::Access::state(*this);
  if (state.in_call) throw api::ReplicaPool::called_back();
  if (state.slot->use == api::ReplicaPool::Use::trial) {
    throw Error(Error::Code::conflict, "a trial cannot commit: open a transaction with begin()");
  }
  state.end(true);
}

void Transaction::rollback() {
  State& state = api::Access::state(*this);
  if (state.in_call) throw api::ReplicaPool::called_back();
  state.end(false);
}

}  // namespace stowage
