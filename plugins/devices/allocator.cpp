#include "plugins/devices/allocator.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "plugins/devices/chosen_devices.h"
#include "plugins/devices/extended_resources.h"
#include "plugins/devices/pruning.h"

namespace stowage::plugins::devices {
namespace {

// Most searches end in a few steps. Only one that goes on pays for finding twins and for the matching.
constexpr std::size_t kStepsBeforeAnalysis = 256;
constexpr std::size_t kMostSteps = 1'000'000;

class NodeSearch {
 public:
  NodeSearch(const Requests& requests, const Site& site, SearchResult& result)
      : requests_(requests),
        site_(site),
        result_(result),
        chosen_(site),
        may_prune_(!depends_on_every_try(requests, site)) {}

  void run() {
    if (!check_claims()) return;
    const Progress progress = fill_request(0);
    if (progress == Progress::done) {
      result_.outcome = Outcome::allocated;
      result_.choices = chosen_.take_choices();
    } else if (progress == Progress::claim_too_large) {
      stop(Outcome::error, "allocation max size exceeded");
    }
  }

 private:
  using Outcome = SearchResult::Outcome;
  using Positions = std::vector<std::size_t>;
  enum class Progress : std::uint8_t {
    done,
    failed,           // Go back to the latest choice.
    claim_too_large,  // Go back to the latest subrequest, or to the claim before: other devices would not
                      // help.
    stopped,          // `result_` says why.
  };
  // One of the devices that a request needs.
  struct Place {
    std::size_t request;
    const Alternative* alternative;
    std::int64_t number;
  };

  Progress stop(Outcome outcome, std::string text, std::optional<std::size_t> claim = std::nullopt) {
    result_.outcome = outcome;
    result_.text = std::move(text);
    result_.claim = claim;
    return Progress::stopped;
  }

  Progress stop_at_selector(const Alternative& alternative, Alternative::Selection selection,
                            std::size_t position) {
    const std::string cause = alternative.selectors[selection.selector]->explain(site_.at(position));
    const std::size_t of_class = alternative.class_selector_count();
    const bool is_own = selection.selector >= of_class;
    const bool is_error = selection.answer == Answer::error;
    std::string text = fmt::format(
        "{}: selector #{}: {}", is_own ? "" : "class " + alternative.spec->class_name.str(),
        selection.selector - (is_own ? of_class : 0),
        is_error ? "CEL runtime error: " + cause : "stowage cannot evaluate an expression that " + cause);
    return stop(is_error ? Outcome::error : Outcome::unknown, std::move(text),
                is_own ? std::optional(alternative.claim) : std::nullopt);
  }

  // ---- Before the search.

  bool check_claims() {
    auto request = requests_.all().begin();
    for (std::size_t claim = 0; claim < requests_.claims().size(); ++claim) {
      std::int64_t need = 0;
      for (; request != requests_.all().end() && request->claim() == claim; ++request) {
        if (site_.leaves_out(*request)) continue;
        std::int64_t least = std::numeric_limits<std::int64_t>::max();
        for (const Alternative& alternative : request->alternatives) {
          if (alternative.spec->wants_all && !list_all_devices(*request, alternative)) return false;
          least = std::min(least, count_of(alternative));
        }
        need += least;
      }
      if (!check_claim(claim, need)) return false;
    }
    return true;
  }

  bool check_claim(std::size_t claim, std::int64_t need) {
    if (need > model::kMostDevicesPerClaim) {
      stop(Outcome::error,
           fmt::format(": number of requested devices {} exceeds the claim limit of 32", need), claim);
      return false;
    }
    const std::vector<model::DeviceConstraint>& constraints = requests_.claims()[claim]->constraints;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
      if (constraints[i].rule != model::DeviceConstraint::Rule::Empty) continue;
      stop(Outcome::error,
           fmt::format(", constraint #{}: empty constraint (unsupported constraint type?)", i), claim);
      return false;
    }
    return true;
  }

  bool list_all_devices(const Request& request, const Alternative& alternative) {
    // Up to 1.35, the second subrequest finds the first one's answers in upstream's cache.
    const Alternative& first = request.alternatives[0];
    const bool borrows = !site_.release.all_devices_subrequest_is_mended && &alternative == &first + 1 &&
                         first.spec->wants_all;
    const Alternative& selecting = borrows ? first : alternative;
    const std::optional<NodeDevices::UnreadyPool>& unready = site_.seen.first_unready_pool;
    Positions& list = lists_.emplace_back(&alternative, Positions()).second;
    for (std::size_t position = 0; position < (unready ? unready->position : site_.size()); ++position) {
      const Alternative::Selection selection = selecting.select(site_.seen.devices[position]);
      if (selection.answer == Answer::no) continue;
      if (selection.answer != Answer::yes) {
        stop_at_selector(selecting, selection, position);
        return false;
      }
      if (!site_.is_elsewhere(position) && chosen_.has_capacity(alternative, site_.at(position)))
        list.push_back(position);
    }
    if (!unready) return true;
    const Pool& pool = site_.inventory.pools()[unready->pool];
    stop(Outcome::error,
         fmt::format(", request {}: asks for all devices, but resource pool {}/{} is currently {}",
                     alternative.spec->name.view(), pool.driver().view(), pool.name().view(),
                     unready->is_incomplete ? "being updated" : "invalid"),
         alternative.claim);
    return false;
  }

  const Positions& list_of(const Alternative& alternative) const {
    return std::find_if(lists_.begin(), lists_.end(),
                        [&](const auto& it) { return it.first == &alternative; })
        ->second;
  }

  std::int64_t count_of(const Alternative& alternative) const {
    return alternative.spec->wants_all ? std::ssize(list_of(alternative)) : alternative.spec->count;
  }

  // ---- The search.

  Progress fill_request(std::size_t index) {
    const std::vector<Request>& all = requests_.all();
    if (index == all.size()) return Progress::done;
    const Request& request = all[index];
    Progress progress = site_.leaves_out(request) ? fill_request(index + 1) : try_alternatives(index);
    const bool follows_a_claim = request.claim() > (index == 0 ? 0 : all[index - 1].claim());
    if (progress == Progress::claim_too_large && follows_a_claim) progress = Progress::failed;
    return progress;
  }

  Progress try_alternatives(std::size_t index) {
    Progress worst = Progress::claim_too_large;
    for (const Alternative& alternative : requests_.all()[index].alternatives) {
      const Progress progress = fill_place({index, &alternative, 0}, 0);
      if (progress == Progress::done || progress == Progress::stopped) return progress;
      if (progress == Progress::failed) worst = progress;
    }
    return worst;
  }

  // `start` is the first position worth trying.
  Progress fill_place(const Place& place, std::size_t start) {
    const Alternative& alternative = *place.alternative;
    const std::int64_t count = count_of(alternative);
    if (count == 0) return Progress::failed;
    if (place.number >= count) return fill_request(place.request + 1);
    const auto room =
        model::kMostDevicesPerClaim - static_cast<std::int64_t>(chosen_.count_for_claim(alternative.claim));
    if (count - place.number > room) return Progress::claim_too_large;
    if (alternative.spec->wants_all) {
      const std::size_t position = list_of(alternative)[place.number];
      return chosen_.is_busy(alternative, position) ? Progress::failed : try_device(place, position);
    }
    if (may_prune_ && count - place.number > 1) {
      if (const Progress outlook = look_ahead(alternative, start, count - place.number);
          outlook != Progress::done)
        return outlook;
    }
    return scan(alternative, start, [&](std::size_t position) {
      return has_twin_that_failed(position, start) ? Progress::failed : try_device(place, position);
    });
  }

  // Offers each device that is free and selected to `visit`, until that answers other than `failed`.
  template <class Visit>
  Progress scan(const Alternative& alternative, std::size_t start, Visit visit) {
    for (std::size_t position = start; position < site_.size(); ++position) {
      if (++result_.steps >= next_review_ && !may_go_on()) return Progress::stopped;
      if (chosen_.is_busy(alternative, position)) continue;
      const Alternative::Selection selection = alternative.select(site_.seen.devices[position]);
      if (selection.answer == Answer::no) continue;
      if (selection.answer != Answer::yes) return stop_at_selector(alternative, selection, position);
      if (site_.is_elsewhere(position) || !chosen_.has_capacity(alternative, site_.at(position))) continue;
      if (const Progress progress = visit(position); progress != Progress::failed) return progress;
    }
    const std::optional<NodeDevices::InvalidPool>& invalid = site_.seen.first_invalid_pool;
    if (!invalid || site_.release.skips_invalid_device_pools) return Progress::failed;
    return stop(Outcome::error, fmt::format("pool {} is invalid: duplicate device name {}",
                                            site_.inventory.pools()[invalid->pool].name().view(),
                                            invalid->duplicate_name.view()));
  }

  // Whether enough devices are left. If not, upstream would look at all of them too, and meet the same error.
  Progress look_ahead(const Alternative& alternative, std::size_t start, std::int64_t need) {
    return scan(alternative, start, [&](std::size_t position) {
      const ListedDevice& listed = site_.at(position);
      if (listed.is_shareable() || (listed.features && !listed.features->why_unknown.empty()))
        return Progress::done;
      if (ChosenDevices::tolerates(alternative, listed) && chosen_.meets_constraints(alternative, listed))
        --need;
      return need == 0 ? Progress::done : Progress::failed;
    });
  }

  bool may_go_on() {
    if (result_.steps >= kMostSteps) {
      stop(Outcome::unknown, fmt::format("the search for devices on the node {} takes more than {} steps",
                                         site_.node.name.view(), kMostSteps));
      return false;
    }
    next_review_ = kMostSteps;
    if (requests_.wants_all_devices()) return true;
    if (is_hopeless(requests_, site_)) return false;
    if (may_prune_) twins_ = find_twins(requests_, site_);
    return true;
  }

  bool has_twin_that_failed(std::size_t position, std::size_t start) const {
    if (twins_.empty() || chosen_.is_chosen(position)) return false;
    while (twins_[position] != position && twins_[position] >= start) {
      position = twins_[position];
      if (!chosen_.is_chosen(position)) return true;
    }
    return false;
  }

  Progress try_device(const Place& place, std::size_t position) {
    const Alternative& alternative = *place.alternative;
    const ListedDevice& listed = site_.at(position);
    if (listed.features && !listed.features->why_unknown.empty())
      return stop(Outcome::unknown, listed.features->why_unknown);
    if (!chosen_.draw_counters(position) || !ChosenDevices::tolerates(alternative, listed))
      return Progress::failed;
    if (!chosen_.meets_constraints(alternative, listed)) {
      if (!alternative.spec->wants_all) return Progress::failed;
      return stop(
          Outcome::error,
          fmt::format(", request {}: cannot add device {} because a claim constraint would not be satisfied",
                      alternative.spec->name.view(), listed.full_name()),
          alternative.claim);
    }
    if (site_.release.consumable_capacity) {
      if (const Progress progress = check_capacity_again(place, listed); progress != Progress::done)
        return progress;
    }
    chosen_.push(alternative, position);
    const Progress progress = fill_place(place_after(place), start_after(alternative, position));
    if (progress == Progress::done) return progress;
    chosen_.pop();
    chosen_.return_counters(position);
    return progress;
  }

  // 1.34 takes the number of the place for the device's position in its slice. If that check fails, it leaves
  // its own records half updated, which is harmless only for a shareable device that nothing else restricts.
  Progress check_capacity_again(const Place& place, const ListedDevice& listed) {
    const Alternative& alternative = *place.alternative;
    if (site_.release.consumable_capacity_is_mended)
      return chosen_.has_capacity(alternative, listed) ? Progress::done : Progress::failed;
    const bool shares_counters = listed.is_shareable() && listed.features->counters;
    if (place.number < std::ssize(listed.slice->devices) && !shares_counters) {
      const ListedDevice* first_of_slice = &listed - (listed.device - listed.slice->devices.data());
      if (chosen_.has_capacity(alternative, first_of_slice[place.number])) return Progress::done;
      if (listed.is_shareable() && alternative.constraints.empty()) return Progress::failed;
    }
    return stop(
        Outcome::unknown,
        fmt::format("with DRAConsumableCapacity on, this release of kube-scheduler mishandles the device {}, "
                    "in a way that stowage does not model",
                    listed.full_name()));
  }

  // Up to 1.35, a subrequest for all devices goes on as the request's first subrequest.
  Place place_after(const Place& place) const {
    const bool falls_back =
        place.alternative->spec->wants_all && !site_.release.all_devices_subrequest_is_mended;
    return {place.request,
            falls_back ? requests_.all()[place.request].alternatives.data() : place.alternative,
            place.number + 1};
  }

  // Up to 1.35 upstream starts each place at the first device. The first solution is in device order all the
  // same, so other orders need not be tried. It can hold one shareable device several times, though.
  std::size_t start_after(const Alternative& alternative, std::size_t position) const {
    if (alternative.spec->wants_all) return 0;
    if (site_.release.sorts_device_pools) return position + 1;
    return may_prune_ ? position + !site_.at(position).is_shareable() : 0;
  }

  const Requests& requests_;
  const Site& site_;
  SearchResult& result_;
  ChosenDevices chosen_;
  const bool may_prune_;
  std::vector<std::pair<const Alternative*, Positions>> lists_;  // Of the alternatives that want all devices.
  std::vector<std::size_t> twins_;
  std::size_t next_review_ = kStepsBeforeAnalysis;
};

// The usual request, for some devices that only its selectors restrict, gets the first that are free.
// False if it is not of that kind, or if a selector has no answer: the search then has the words.
bool take_first_free(const Requests& requests, const Site& site, SearchResult& result) {
  if (requests.all().size() != 1 || requests.claims().size() != 1) return false;
  const Request& request = requests.all()[0];
  const Alternative& alternative = request.alternatives[0];
  const model::DeviceSubRequest& spec = *alternative.spec;
  const bool is_usual = request.alternatives.size() == 1 && request.extended_resources.empty() &&
                        requests.claims()[0]->constraints.empty() && !spec.wants_all && !spec.admin_access &&
                        spec.capacity.empty() && spec.count > 0 && spec.count <= model::kMostDevicesPerClaim;
  if (!is_usual || site.seen.has_features || !site.seen.is_elsewhere.empty() ||
      site.seen.first_invalid_pool ||
      (site.release.consumable_capacity && !site.release.consumable_capacity_is_mended))
    return false;

  for (std::size_t position = 0; position < site.size(); ++position) {
    ++result.steps;
    if (site.usage.is_taken(site.at(position))) continue;
    const Answer answer = alternative.select(site.seen.devices[position]).answer;
    if (answer == Answer::no) continue;
    if (answer != Answer::yes) {
      result = {};
      return false;
    }
    result.choices.push_back({&alternative, position});
    if (std::ssize(result.choices) < spec.count) continue;
    result.outcome = SearchResult::Outcome::allocated;
    return true;
  }
  result.choices.clear();
  return true;
}

}  // namespace

bool Site::leaves_out(const Request& request) const {
  return !request.extended_resources.empty() &&
         std::all_of(request.extended_resources.begin(), request.extended_resources.end(),
                     [&](const model::Symbol& it) { return has_device_plugin_for(node, it, release); });
}

SearchResult search(const Requests& requests, const Site& site) {
  SearchResult result;
  if (!take_first_free(requests, site, result)) NodeSearch(requests, site, result).run();
  return result;
}

}  // namespace stowage::plugins::devices
