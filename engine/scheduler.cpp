#include "engine/scheduler.h"

#include "engine/queue.h"
#include "engine/self_check.h"

namespace stowage::engine {

struct Scheduler::State {
  State(const model::Configuration& configuration, const Registry& registry, SchedulerOptions options)
      : context(configuration, registry, std::move(options)), cycle(context) {}

  Context context;
  Cycle cycle;
};

Scheduler::Scheduler(const model::Configuration& configuration, const Registry& registry,
                     SchedulerOptions options)
    : state_(std::make_unique<State>(configuration, registry, std::move(options))) {}

Scheduler::~Scheduler() = default;

Cluster& Scheduler::cluster() { return state_->context.cluster; }
const Cluster& Scheduler::cluster() const { return state_->context.cluster; }

std::vector<Decision> Scheduler::place(std::span<const PodId> pods, const PlaceOptions& options) {
  return Queue(state_->context, state_->cycle, pods, options).run();
}

Scheduler::Fit Scheduler::feasible_nodes(PodId pod) {
  Cycle& cycle = state_->cycle;
  cycle.begin_batch();
  PodClass* pod_class = nullptr;
  cycle.classes().classify({&pod, 1}, {&pod_class, 1}, [](std::size_t, const PodRecord&) {});
  return cycle.feasible_nodes(cluster().pod(pod), pod_class);
}

bool Scheduler::handles(const Symbol& scheduler_name) const {
  return state_->context.profiles.find(scheduler_name) != nullptr;
}

Scheduler::Savepoint Scheduler::savepoint() { return {cluster().savepoint(), cursor()}; }

void Scheduler::rollback(Savepoint savepoint) {
  cluster().rollback(savepoint.cluster);
  set_cursor(savepoint.cursor);
}

void Scheduler::release(Savepoint savepoint) { cluster().release(savepoint.cluster); }

std::size_t Scheduler::cursor() const { return state_->context.cursor; }
void Scheduler::set_cursor(std::size_t cursor) { state_->context.cursor = cursor; }

CacheStats Scheduler::cache_stats() const { return state_->context.cache.stats(); }

std::vector<std::string> Scheduler::self_check() {
  state_->cycle.begin_batch();
  return find_differences(state_->context, state_->cycle.classes());
}

}  // namespace stowage::engine
