#include "planning/provision/provision.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "planning/provision/purchase_program.h"

namespace stowage::planning {
namespace {

// No cordon can steer pods that do not exist yet, so only trials tell whether a purchase is enough. A program
// proposes purchases, small changes make the best one cheaper, and many fresh trials have the last word.
class Buyer {
 public:
  explicit Buyer(const Planner& planner)
      : planner_(planner), catalogue_(planner, plan_.warnings), trials_(planner.replica, planner.control()) {}

  Provision run() && {
    demand_.emplace(planner_, catalogue_, std::set<std::string>());
    trial_work_ = demand_->pods + planner_.replica.cluster().node_count() + kWorkOfAnyTrial;
    programs_ = PurchaseProgram::split(*demand_, catalogue_);
    find_any_purchase();
    if (const std::set<std::string> excused = left_over(); !excused.empty()) {
      demand_.emplace(planner_, catalogue_, excused);
      programs_ = PurchaseProgram::split(*demand_, catalogue_);
    }
    bound_ = PurchaseProgram::bound(*demand_, catalogue_);
    const Purchase any = best();
    for (const PurchaseProgram& program : programs_) try_slacks(program);
    make_it_cheaper();
    try_other_starts(any);
    describe(cheapest_that_holds(kFirstFinalTrial, kFinalPods));
    return std::move(plan_);
  }

 private:
  static constexpr std::size_t kWorkOfAnyTrial = 300;  // In pods.
  static constexpr std::size_t kTrialsOfOneLaunch = 4;
  static constexpr std::size_t kFinalPods = 1'600'000;
  static constexpr std::uint64_t kFirstFinalTrial = 1'000'000;

  const Purchase& best() const { return chain_.back(); }
  void advance_to(std::size_t percent) { planner_.report_progress(progress_ = std::max(progress_, percent)); }
  std::size_t trials_within(std::size_t pods, std::size_t fewest, std::size_t most) const {
    return std::clamp(planner_.effort * pods / trial_work_, fewest, most * planner_.effort);
  }

  // Some trials on the same new nodes, from the number `first` on. Returns how many held before one failed.
  std::size_t play(ClusterReplica& replica, const Purchase& purchase, std::uint64_t first) const {
    const Undo undo(replica);
    catalogue_.launch(purchase, replica, shuffle_of(first));
    for (std::size_t held = 0; held < kTrialsOfOneLaunch; ++held) {
      const Undo of_trial(replica);
      const Chance chance(replica.scheduler(), first + held);
      if (planner_.shortfall_on(replica) > shortfall_) return held;
    }
    return kTrialsOfOneLaunch;
  }

  // The first of the launches that has a trial which fails.
  std::optional<std::size_t> failing_launch(const Purchase& purchase, std::uint64_t first,
                                            std::size_t launches) {
    return trials_.find_first(launches, [&](ClusterReplica& replica, std::size_t launch) {
      return play(replica, purchase, first + launch * kTrialsOfOneLaunch) < kTrialsOfOneLaunch;
    });
  }

  // Adds nodes for the pods that one trial leaves over, for as long as that helps. Returns the shortfall
  // then.
  std::size_t complete(Purchase& purchase, std::uint64_t trial, std::uint64_t shuffle,
                       std::size_t good_enough) {
    // A gang may need many more nodes before any of them helps.
    constexpr std::size_t kMostRoundsInVain = 6;
    ClusterReplica& replica = planner_.replica;
    Purchase tried = purchase;
    std::size_t least = SIZE_MAX;
    for (std::size_t in_vain = 0; in_vain <= kMostRoundsInVain;) {
      planner_.report_progress(progress_);
      const Undo undo(replica);
      catalogue_.launch(tried, replica, shuffle);
      const Chance chance(replica.scheduler(), trial);
      const controllers::ControllerManager::Outcome outcome = planner_.place_pods(replica).others;
      const std::size_t shortfall = Planner::shortfall_of(outcome);
      in_vain = shortfall < least ? 0 : in_vain + 1;
      if (shortfall < least) std::tie(purchase, least) = std::tie(tried, shortfall);
      const Purchase more =
          shortfall > good_enough ? top_up(replica, catalogue_, outcome.decisions) : Purchase();
      if (more.empty()) break;
      for (std::size_t item = 0; item < more.size(); ++item) tried[item] += more[item] << in_vain;
    }
    return least;
  }

  // Starts the chain, and learns how much falls short whatever is bought.
  void find_any_purchase() {
    Purchase purchase(catalogue_.size());
    for (const PurchaseProgram& program : programs_) {
      const std::vector<std::vector<int>> fleets = program.uniform_fleets(1);
      program.buy({fleets.empty() ? program.shortlist() : fleets.front()}, {.share = 0.15, .evenness = 1},
                  purchase);
    }
    shortfall_ = complete(purchase, 0, 0, 0);
    make_it_hold(purchase, 0, 2);
    chain_.push_back(std::move(purchase));
  }

  // Adds nodes until the purchase holds in some launches. Returns how many of their trials it holds in.
  std::size_t make_it_hold(Purchase& purchase, std::uint64_t first, std::size_t launches) {
    constexpr std::size_t kMostRounds = 32;
    for (std::size_t round = 0; round < kMostRounds; ++round) {
      const std::optional<std::size_t> launch = failing_launch(purchase, first, launches);
      if (!launch) return launches * kTrialsOfOneLaunch;
      const std::uint64_t start = first + *launch * kTrialsOfOneLaunch;
      const std::uint64_t trial = start + play(planner_.replica, purchase, start);
      const Purchase before = purchase;
      complete(purchase, trial, shuffle_of(start), shortfall_);
      if (purchase == before) break;
    }
    std::vector<std::size_t> held(launches * kTrialsOfOneLaunch);
    trials_.find_first(held.size(), [&](ClusterReplica& replica, std::size_t i) {
      catalogue_.launch(purchase, replica, shuffle_of(first + i / kTrialsOfOneLaunch * kTrialsOfOneLaunch));
      const Chance chance(replica.scheduler(), first + i);
      held[i] = planner_.shortfall_on(replica) <= shortfall_ ? 1 : 0;
      return false;
    });
    return std::accumulate(held.begin(), held.end(), std::size_t{0});
  }

  // Every other launch has shuffled names.
  static std::uint64_t shuffle_of(std::uint64_t first) {
    return first / kTrialsOfOneLaunch % 2 == 0 ? 0 : first;
  }

  std::set<std::string> left_over() const {
    std::set<std::string> pods;
    if (shortfall_ == 0) return pods;
    const Undo undo(planner_.replica);
    catalogue_.launch(best(), planner_.replica);
    for (const engine::Decision& decision : planner_.place_pods(planner_.replica).others.decisions) {
      if (!decision.has_node()) pods.insert(decision.pod->full_name());
    }
    return pods;
  }

  // Large steps need few trials. The small ones that follow would wear the slack away unless they had many.
  void make_it_cheaper() {
    shave(trials_within(40'000, 8, 24), 25);
    chain_ = {cheapest_that_holds(kFirstFinalTrial / 2, kFinalPods / 2)};
    shave(trials_within(400'000, 32, 200), 60);
  }

  // Small changes do not lead from one kind of node to another. Where trials are quick, it starts again
  // from each of a few kinds.
  void try_other_starts(const Purchase& any) {
    constexpr std::size_t kWorkOfAllStarts = 2200;
    constexpr double kCloseEnough = 1.1;
    for (std::size_t start = 1; start <= kWorkOfAllStarts / trial_work_; ++start) {
      if (catalogue_.cost(best()) <= kCloseEnough * bound_) return;
      std::vector<Purchase> before = std::exchange(chain_, {any});
      tried_.clear();
      for (const PurchaseProgram& program : programs_) {
        const std::vector<std::vector<int>> uniform = program.uniform_fleets(start);
        if (uniform.size() == start) try_kind(program, uniform.back());
      }
      if (chain_.size() > 1) make_it_cheaper();
      if (catalogue_.cost(before.back()) <= catalogue_.cost(best())) chain_ = std::move(before);
    }
  }

  void try_kind(const PurchaseProgram& program, const std::vector<int>& uniform) {
    find_least_share(program, {uniform}, {.evenness = 1});
    for (const PurchaseProgram::Fleet& fleet : program.with_large_nodes(uniform))
      find_least_share(program, fleet, {.evenness = 1});
  }

  void try_slacks(const PurchaseProgram& program) {
    constexpr std::size_t kMostFleets = 6;
    for (const std::vector<int>& items : program.uniform_fleets(kMostFleets * planner_.effort))
      try_kind(program, items);
    find_least_share(program, {program.large_enough(0.8)}, {.evenness = 0.95});
    find_least_share(program, {program.large_enough(0.6)}, {.hole = 0.1, .evenness = 0.95});
    find_least_share(program, {program.large_enough(0.6)}, {.hole = 0.3, .evenness = 0.95});
    find_least_share(program, {program.shortlist()}, {.hole = 0.1});
  }

  // Bisects for it, among the purchases that would be cheaper than the best.
  void find_least_share(const PurchaseProgram& program, const PurchaseProgram::Fleet& fleet,
                        PurchaseProgram::Slack slack) {
    constexpr int kSteps = 6;
    advance_to(std::min<std::size_t>(progress_ + 1, 25));
    // One that held by luck would hide the dearer ones that hold.
    const std::size_t launches = trials_within(160'000, 16, 64) / kTrialsOfOneLaunch;
    double low = 0;
    double high = 0.48;
    std::set<Purchase> failed;
    for (int step = 0; step <= kSteps; ++step) {
      slack.share = step == 0 ? 0 : (low + high) / 2;
      Purchase purchase = best();
      program.buy(fleet, slack, purchase);
      const bool is_cheaper = catalogue_.cost(purchase) < catalogue_.cost(best());
      if (is_cheaper && (failed.contains(purchase) || failing_launch(purchase, 0, launches))) {
        // Where the scheduler wastes much room, the best so far has more slack than is usual.
        if (step == 0 && program.cost(purchase) > 0)
          high = std::max(high, 2 * (program.cost(best()) / program.cost(purchase) - 1));
        failed.insert(std::move(purchase));
        low = slack.share;
        continue;
      }
      if (is_cheaper) chain_.push_back(std::move(purchase));
      if (step == 0) break;
      high = slack.share;
    }
  }

  // Takes one or two nodes off the best purchase, and puts up to two others in. Of a few such changes that
  // save something, it gives the one that loses the least room for that.
  std::optional<Purchase> propose(const PurchaseProgram& program, double most_saving) {
    constexpr int kMostDraws = 400;
    std::vector<int> bought;
    std::ranges::copy_if(program.templates(), std::back_inserter(bought),
                         [&](int item) { return best()[item] > 0; });
    if (bought.empty()) return std::nullopt;
    const auto draw = [&](const std::vector<int>& items) { return items[random_.below(items.size())]; };
    const double typical = catalogue_.price(draw(bought));
    std::optional<Purchase> chosen;
    double least_loss = 0;
    std::size_t wanted = std::size_t{1} << random_.below(5);
    for (int draws = 0; draws < kMostDraws && wanted > 0; ++draws) {
      absl::InlinedVector<std::pair<int, int>, 4> changes;
      for (std::size_t i = 1 + random_.below(2); i > 0; --i) changes.emplace_back(draw(bought), -1);
      for (std::size_t i = random_.below(3); i > 0; --i) {
        const std::size_t source = random_.below(4);
        changes.emplace_back(draw(source == 0   ? bought
                                  : source == 1 ? program.templates()
                                                : program.shortlist()),
                             1);
      }
      // In a large purchase, the same change for several nodes.
      const int times = 1 + static_cast<int>(random_.below(1 + best()[changes.front().first] / 4));
      for (auto& [item, count] : changes) count *= times;
      double saving = 0;
      for (const auto& [item, count] : changes) saving -= count * catalogue_.price(item);
      // Many small nodes for a large one.
      auto& [first, first_count] = changes.front();
      if (random_.below(4) == 0) {
        for (; saving <= 0 && -first_count < best()[first]; --first_count) saving += catalogue_.price(first);
      }
      double lost = 0;
      for (const auto& [item, count] : changes) lost -= count * program.worth(item);
      if (saving <= 1e-9 * typical || saving > most_saving) continue;
      Purchase purchase = best();
      for (const auto& [item, count] : changes) purchase[item] += count;
      if (std::ranges::min(purchase) < 0 || tried_.contains(purchase)) continue;
      // The old nodes may have room after all, which only a trial shows.
      if (planner_.replica.cluster().node_count() == 0 && !program.suffices(purchase)) continue;
      --wanted;
      if (chosen && lost / saving >= least_loss) continue;
      chosen = std::move(purchase);
      least_loss = lost / saving;
    }
    if (chosen) tried_.insert(*chosen);
    return chosen;
  }

  void shave(std::size_t trials_of_a_change, std::size_t progress) {
    constexpr std::size_t kBatch = 8;
    constexpr std::size_t kPodsInAll = 3'000'000;
    constexpr std::size_t kMostBatchesInVain = 40;
    const std::size_t most_trials = trials_within(kPodsInAll, 100, 8000);
    const std::size_t launches = trials_of_a_change / kTrialsOfOneLaunch;
    std::size_t spent = 0;
    for (std::size_t in_vain = 0;
         !programs_.empty() && spent < most_trials && in_vain < kMostBatchesInVain * planner_.effort;
         ++in_vain) {
      advance_to(progress + 25 * spent / most_trials);
      std::vector<Purchase> proposals;
      for (std::size_t i = 0; i < kBatch; ++i) {
        // From any saving down to a thousandth of the cost.
        const double most_saving = catalogue_.cost(best()) / static_cast<double>(1 << random_.below(10));
        if (auto proposal = propose(programs_[random_.below(programs_.size())], most_saving))
          proposals.push_back(std::move(*proposal));
      }
      std::ranges::stable_sort(proposals, {},
                               [&](const Purchase& purchase) { return catalogue_.cost(purchase); });
      std::vector<std::size_t> held(proposals.size());
      const auto found = trials_.find_first(proposals.size(), [&](ClusterReplica& replica, std::size_t i) {
        for (std::size_t launch = 0; launch < launches && held[i] == launch * kTrialsOfOneLaunch; ++launch)
          held[i] += play(replica, proposals[i], held[i]);
        return held[i] == launches * kTrialsOfOneLaunch;
      });
      for (std::size_t i = 0; i < (found ? *found + 1 : held.size()); ++i) spent += held[i] + 2;
      if (!found) continue;
      chain_.push_back(std::move(proposals[*found]));
      in_vain = 0;
    }
  }

  // Adds a little to its cost, and keeps to the proportions of `model`. It adds no template that is free.
  Purchase with_more_nodes(Purchase purchase, const Purchase& model) const {
    const double cost = catalogue_.cost(purchase);
    const double wanted = cost + std::max(0.005 * cost, (cost - catalogue_.cost(model)) / 3);
    std::vector<std::size_t> items;
    for (std::size_t item = 0; item < model.size(); ++item) {
      if (model[item] > 0 && catalogue_.price(item) > 0) items.push_back(item);
    }
    const auto next_ratio = [&](std::size_t item) {
      return static_cast<double>(purchase[item] + 1) / static_cast<double>(model[item]);
    };
    while (!items.empty() && catalogue_.cost(purchase) < wanted)
      ++purchase[std::ranges::min(items, {}, next_ratio)];
    return purchase;
  }

  // The search has seen its trials so often that its last purchases may hold in those by luck.
  Purchase cheapest_that_holds(std::uint64_t first, std::size_t pods_in_all) {
    const std::size_t launches = trials_within(pods_in_all, 40, 400) / kTrialsOfOneLaunch;
    plan_.held = plan_.trials = 1 + launches * kTrialsOfOneLaunch;
    // Between those of the chain, which may lie far apart, it tries the last one with ever more nodes.
    const Purchase last = best();
    Purchase grown = with_more_nodes(last, last);
    for (std::size_t back = 0; chain_.size() > 1;) {
      advance_to(std::min<std::size_t>(progress_ + 1, 98));
      if (grown != last && catalogue_.cost(grown) < catalogue_.cost(best())) {
        if (!failing_launch(grown, first, launches)) return grown;
        grown = with_more_nodes(grown, last);
        continue;
      }
      if (!failing_launch(best(), first, launches)) return best();
      chain_.resize(chain_.size() - std::min(chain_.size() - 1, 1 + back++ / 4));
    }
    Purchase purchase = best();
    plan_.held = make_it_hold(purchase, first, launches);
    const Undo undo(planner_.replica);
    catalogue_.launch(purchase, planner_.replica);
    plan_.held += planner_.shortfall_on(planner_.replica) <= shortfall_ ? 1 : 0;
    return purchase;
  }

  void describe(const Purchase& purchase) {
    for (std::size_t item = 0; item < purchase.size(); ++item) {
      if (purchase[item] > 0)
        plan_.nodes.push_back({catalogue_.name(item).str(), purchase[item], catalogue_.price(item)});
    }
    plan_.cost = {.after = catalogue_.cost(purchase), .bound = bound_};
    plan_.cost.bound = std::min(plan_.cost.bound, plan_.cost.after);  // The solver works to a tolerance.
    const Undo undo(planner_.replica);
    catalogue_.launch(purchase, planner_.replica);
    planner_.place_pods_for(plan_);
    planner_.describe_outcome(plan_);
  }

  const Planner& planner_;
  Provision plan_;
  const Catalogue catalogue_;
  Trials trials_;
  std::optional<Demand> demand_;
  std::vector<PurchaseProgram> programs_;
  double bound_ = 0;
  std::size_t trial_work_ = 0;
  std::size_t shortfall_ = 0;    // What no purchase helps.
  std::vector<Purchase> chain_;  // Those that have held, each cheaper than the last.
  std::set<Purchase> tried_;
  Random random_{1};
  std::size_t progress_ = 0;
};

}  // namespace

Provision provision(const Planner& planner) { return Buyer(planner).run(); }

}  // namespace stowage::planning
