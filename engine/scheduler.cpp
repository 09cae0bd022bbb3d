#include "engine/scheduler.h"

#include "engine/batch_run.h"
#include "engine/self_check.h"

namespace stowage::engine {

struct Scheduler::Impl {
  Impl(const model::Configuration& configuration, const Registry& registry, SchedulerOptions options)
      : state(configuration, registry, std::move(options)), cycle(state) {}

  SchedulerState state;
  Cycle cycle;
};

Scheduler::Scheduler(const model::Configuration& configuration, const Registry& registry,
                     SchedulerOptions options)
    : impl_(std::make_unique<Impl>(configuration, registry, std::move(options))) {}

Scheduler::~Scheduler() = default;

Cluster& Scheduler::cluster() { return impl_->state.cluster; }
const Cluster& Scheduler::cluster() const { return impl_->state.cluster; }

void Scheduler::catch_up() { impl_->cycle.begin_batch(); }

std::vector<Decision> Scheduler::place(std::span<const PodId> pods, const PlaceOptions& options) {
  return BatchRun(impl_->state, impl_->cycle, pods, options).run();
}

FeasibleNodes Scheduler::feasible_nodes(PodId pod) {
  Cycle& cycle = impl_->cycle;
  cycle.begin_batch();
  PodClass* pod_class = nullptr;
  cycle.classes().classify({&pod, 1}, {&pod_class, 1}, [](std::size_t, const PodRecord&) {});
  return cycle.feasible_nodes(cluster().pod(pod), pod_class);
}

bool Scheduler::handles(const Symbol& scheduler_name) const {
  return impl_->state.profiles.find(scheduler_name) != nullptr;
}

Scheduler::Savepoint Scheduler::savepoint() { return {cluster().savepoint(), cursor()}; }

void Scheduler::rollback(Savepoint savepoint) {
  cluster().rollback(savepoint.cluster);
  set_cursor(savepoint.cursor);
}

void Scheduler::release(Savepoint savepoint) { cluster().release(savepoint.cluster); }

std::size_t Scheduler::cursor() const { return impl_->state.cursor; }
void Scheduler::set_cursor(std::size_t cursor) { impl_->state.cursor = cursor; }

Scheduler::Chance Scheduler::set_chance(Chance chance) {
  SchedulerOptions& options = impl_->state.options;
  return {std::exchange(options.seed, chance.seed),
          std::exchange(options.samples_by_default, chance.samples_by_default)};
}

SchedulerState& Scheduler::state() { return impl_->state; }
Cycle& Scheduler::cycle() { return impl_->cycle; }

CacheStats Scheduler::cache_stats() const { return impl_->state.cache.stats(); }

std::vector<std::string> Scheduler::self_check() {
  impl_->cycle.begin_batch();
  return find_differences(impl_->state, impl_->cycle.classes());
}

}  // namespace stowage::engine
