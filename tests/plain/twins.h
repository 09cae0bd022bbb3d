#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/scheduler.h"
#include "tests/plain/queue.h"

namespace stowage::plain {

// The plain model and several engines, which get the same changes and must give the same answers.
// Any difference fails the running test.
class Twins {
 public:
  explicit Twins(model::Configuration configuration);
  void add_engine(std::string name, const engine::SchedulerOptions& options);

  const World& world() const { return world_; }

  void put(const ObjectRef& object);
  void remove(Kind kind, const ObjectName& name);
  void bind(const ObjectName& pod, const Symbol& node);
  void unbind(const ObjectName& pod);
  void nominate(const ObjectName& pod, const Symbol& node);

  // With `explain`, also compares every node's reasons and scores in the first pod's last attempt.
  Results place(const std::vector<ObjectName>& pods, const engine::PlaceOptions& options, bool explain);
  void compare_feasible_nodes(const ObjectName& pod);

  std::size_t open_savepoints() const { return saved_.size(); }
  void savepoint();
  // These two close the savepoint at `depth` and those opened after it.
  void rollback(std::size_t depth);
  void release(std::size_t depth);

  void compare_states();
  void self_check();

 private:
  struct Engine {
    engine::PodId id_of(const ObjectName& pod) const;

    std::string name;
    std::unique_ptr<engine::Scheduler> scheduler;
    std::vector<engine::Scheduler::Savepoint> savepoints;
  };

  model::Configuration configuration_;
  engine::Registry registry_;
  World world_;
  std::vector<World> saved_;
  std::vector<Engine> engines_;
};

}  // namespace stowage::plain
