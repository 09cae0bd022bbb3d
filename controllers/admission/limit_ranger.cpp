#include "controllers/admission/limit_ranger.h"

#include <fmt/core.h>

#include <ranges>

#include "controllers/admission/messages.h"
#include "controllers/admission/pod_defaults.h"
#include "model/requests.h"

namespace stowage::controllers {
namespace {

// Holds one container, or the pod as a whole, against one item of a LimitRange.
class LimitCheck {
 public:
  LimitCheck(const model::LimitRange::Item& item, const model::ResourceRequirements& resources,
             std::vector<std::string>& problems)
      : item_(item), resources_(resources), problems_(problems) {}

  void run() {
    for (const model::Resource& bound : item_.min) check_minimum(bound);
    for (const model::Resource& bound : item_.max) check_maximum(bound);
    for (const model::Resource& bound : item_.max_limit_request_ratio) check_ratio(bound);
  }

 private:
  void check_minimum(const model::Resource& bound) {
    const model::Quantity* request = find(resources_.requests, bound.name);
    const model::Quantity* limit = find(resources_.limits, bound.name);
    if (request == nullptr) {
      report("minimum", bound, ".  No request is specified");
    } else if (*request < bound.amount) {
      report("minimum", bound, ", but request is " + model::format_amount(bound.name, *request));
    } else if (limit != nullptr && *limit < bound.amount) {
      report("minimum", bound, ", but limit is " + model::format_amount(bound.name, *limit));
    }
  }

  void check_maximum(const model::Resource& bound) {
    const model::Quantity* request = find(resources_.requests, bound.name);
    const model::Quantity* limit = find(resources_.limits, bound.name);
    if (limit == nullptr) {
      report("maximum", bound, ".  No limit is specified");
    } else if (*limit > bound.amount) {
      report("maximum", bound, ", but limit is " + model::format_amount(bound.name, *limit));
    } else if (request != nullptr && *request > bound.amount) {
      report("maximum", bound, ", but request is " + model::format_amount(bound.name, *request));
    }
  }

  void check_ratio(const model::Resource& bound) {
    const model::Quantity* request = find(resources_.requests, bound.name);
    const model::Quantity* limit = find(resources_.limits, bound.name);
    std::string fault;
    if (request == nullptr || request->is_zero()) {
      fault = "no request is specified or request is 0";
    } else if (limit == nullptr || limit->is_zero()) {
      fault = "no limit is specified or limit is 0";
    } else {
      // In floating point as upstream, which so refuses some ratios that are exactly at the bound.
      const double ratio =
          static_cast<double>(limit->exact_milli()) / static_cast<double>(request->exact_milli());
      if (ratio * 1000 <= static_cast<double>(bound.amount.exact_milli())) return;
      fault = fmt::format("provided ratio is {:f}", ratio);
    }
    problems_.push_back(fmt::format("{} max limit to request ratio per {} is {}, but {}", bound.name.view(),
                                    item_.type.view(), model::format_amount({}, bound.amount), fault));
  }

  void report(std::string_view side, const model::Resource& bound, const std::string& fault) {
    problems_.push_back(fmt::format("{} {} usage per {} is {}{}", side, bound.name.view(), item_.type.view(),
                                    model::format_amount(bound.name, bound.amount), fault));
  }

  const model::LimitRange::Item& item_;
  const model::ResourceRequirements& resources_;
  std::vector<std::string>& problems_;
};

}  // namespace

void default_limit_range(model::LimitRange& range) {
  for (model::LimitRange::Item& item : range.limits) {
    if (item.type != "Container") continue;
    fill_missing(item.default_limit, item.max);
    fill_missing(item.default_request, item.default_limit);
    fill_missing(item.default_request, item.min);
  }
}

void apply_limit_range(const model::LimitRange& range, model::PodSpec& spec) {
  // Backwards, as the last item wins.
  for (const model::LimitRange::Item& item : std::views::reverse(range.limits)) {
    if (item.type != "Container") continue;
    for (auto* containers : {&spec.containers, &spec.init_containers}) {
      for (model::Container& container : *containers) {
        fill_missing(container.resources.limits, item.default_limit);
        fill_missing(container.resources.requests, item.default_request);
      }
    }
  }
}

Rejection check_limit_range(const model::LimitRange& range, const model::Pod& pod) {
  std::vector<std::string> problems;
  for (const model::LimitRange::Item& item : range.limits) {
    if (item.type == "Container") {
      for (const auto* containers : {&pod.spec->containers, &pod.spec->init_containers}) {
        for (const auto& container : *containers) LimitCheck(item, container.resources, problems).run();
      }
    } else if (item.type == "Pod") {
      const model::ResourceRequirements whole{model::pod_requests(pod, {.add_overhead = false}),
                                              model::pod_limits(pod, {.add_overhead = false})};
      LimitCheck(item, whole, problems).run();
    }
  }
  return join_problems(problems);
}

Rejection check_limit_range(const model::LimitRange& range, const model::PersistentVolumeClaim& claim) {
  if (!claim.requested_storage) return std::nullopt;
  const model::Symbol storage = "storage";
  std::vector<std::string> problems;
  const auto report = [&](std::string_view side, model::Quantity bound) {
    problems.push_back(fmt::format("{} storage usage per PersistentVolumeClaim is {}, but request is {}",
                                   side, model::format_amount(storage, bound),
                                   model::format_amount(storage, *claim.requested_storage)));
  };
  for (const model::LimitRange::Item& item : range.limits) {
    if (item.type != "PersistentVolumeClaim") continue;
    const model::Quantity* least = find(item.min, storage);
    const model::Quantity* most = find(item.max, storage);
    if (least != nullptr && *claim.requested_storage < *least) report("minimum", *least);
    if (most != nullptr && *claim.requested_storage > *most) report("maximum", *most);
  }
  return join_problems(problems);
}

}  // namespace stowage::controllers
