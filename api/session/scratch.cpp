#include "api/session/scratch.h"

#include "api/session/access.h"

namespace stowage::api {

void in_scratch(const Session& session, const std::function<void(Session&)>& work) {
  if (Access::state(session).slot == nullptr) {
    Transaction trial = static_cast<const Cluster&>(session).trial();
    return work(trial);
  }
  const ClusterReplica::Savepoint before = Call(session, Intent::change).replica().savepoint();
  const auto undo = [&] { Call(session, Intent::change).replica().rollback(before); };
  try {
    work(const_cast<Session&>(session));
  } catch (...) {
    undo();
    throw;
  }
  undo();
}

}  // namespace stowage::api
