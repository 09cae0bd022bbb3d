#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "api/triage/edits.h"
#include "questions/change.h"

namespace stowage::api {

// Each as owner_of() names it.
using Owners = std::set<std::string>;

std::string owner_of(const model::PodRef& pod);

struct Setting {
  const Edit* edit;
  std::int64_t strength;
};

// Plays a question again and again, each time from its start and with some change.
class Replay {
 public:
  // `counts` are those of the nodes that the question itself adds.
  Replay(controllers::ClusterReplica& replica, const WhatIfQuestion& question,
         const questions::Loaded& loaded, questions::NodeFiles files, questions::NodeCounts counts);

  engine::Cluster& cluster() const { return replica_.cluster(); }
  const controllers::DisruptedNodes& disrupted() const { return disrupted_; }
  // How many pods the largest rollout among these has whose maxUnavailable counts. 0 if there is none.
  std::int64_t largest_rollout(const Owners& owners) const;
  bool has_surging_daemons(const Owners& owners) const;
  // About as many pods as it has placed so far.
  std::size_t work() const { return work_; }

  // Whether these owners fall short of nothing with the edits made to them, and the others of no more than
  // before.
  bool works(const Owners& owners, std::span<const Setting> settings);
  // The fewest copies of these nodes that do the same.
  std::optional<questions::NodeCounts> fewest_copies(const Owners& owners,
                                                     const std::vector<model::Symbol>& nodes);

 private:
  struct Trouble {
    std::size_t of(const Owners& owners) const;

    std::map<std::string, std::size_t> by_owner;
    std::size_t total = 0;  // With the victims of preemption.
  };

  // What a play starts from, with the edits made.
  struct Start {
    std::vector<engine::PodId> waiting;
    std::vector<controllers::RejectedPod> rejected;
    std::optional<controllers::ApplyPlan> plan;
  };

  Trouble trouble_in(const controllers::DisruptionOutcome& outcome, const questions::Change& change);
  Trouble play(const questions::Loaded& loaded);
  // These two are false if the API server would refuse a pod.
  bool edit_pods(const std::string& owner, std::span<const Setting> settings);
  bool create_again(const std::string& owner, std::span<const Setting> settings, Start& start);
  void edit_turns(controllers::ApplyPlan& plan, const Owners& owners, std::span<const Setting> settings);

  controllers::ClusterReplica& replica_;
  const WhatIfQuestion& question_;
  const questions::Loaded& loaded_;
  questions::NodeFiles files_;
  questions::NodeCounts counts_;
  controllers::DisruptedNodes disrupted_;
  std::map<std::string, std::vector<engine::PodId>> pods_by_owner_;  // Those that wait or will be displaced.
  Owners with_turns_;  // Their controllers decide what becomes of their pods.
  Owners with_rejected_;
  std::size_t work_ = 0;
  Trouble before_;
};

}  // namespace stowage::api
