#include "questions/new_nodes.h"

#include <algorithm>
#include <iterator>

namespace stowage::questions {
namespace {

// Where the next sample starts depends on how many nodes there were at each earlier attempt.
bool samples_nodes(const model::Configuration& configuration) {
  return std::ranges::any_of(configuration.profiles, [](const auto& profile) {
    return profile.percentage_of_nodes_to_score.has_value();
  });
}

}  // namespace

NewNodes::NewNodes(ClusterReplica& replica, const Change& change)
    : replica_(replica), change_(change), undo_(replica), steps_{{0, replica.savepoint()}} {}

AddedNodes NewNodes::reset_to(const NodeCounts& counts) {
  const std::int64_t reusable = samples_nodes(replica_.setup().configuration) ? 0 : counts.front();
  while (steps_.back().copies > reusable) steps_.pop_back();
  const std::int64_t kept = steps_.back().copies;
  replica_.rollback(steps_.back().savepoint);
  steps_.back().savepoint = replica_.savepoint();
  first_names_.resize(kept);
  if (counts.front() > kept) {
    std::ranges::copy(change_.patterns().front().add(replica_, counts.front() - kept),
                      std::back_inserter(first_names_));
    steps_.push_back({counts.front(), replica_.savepoint()});
  }
  NodeCounts others = counts;
  others.front() = 0;
  AddedNodes added = change_.add_nodes(replica_, others);
  added.front() = first_names_;
  return added;
}

}  // namespace stowage::questions
