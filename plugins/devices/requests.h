#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "plugins/devices/selector_answers.h"

namespace stowage::plugins::devices {

// A request's `exactly` or one of its subrequests, with its class and constraints looked up.
struct Alternative {
  struct Selection {
    Answer answer;
    std::size_t selector;  // The one that gave the answer, unless that is yes.
  };

  const model::DeviceSubRequest* spec;
  std::size_t claim;  // Its position among the claims to allocate.
  std::vector<std::shared_ptr<const SelectorAnswers>> selectors;  // The class's, then its own.
  std::vector<const model::DeviceConstraint*> constraints;        // Those that cover it.

  // The selectors run in order, up to the first that does not say yes.
  Selection select(DeviceId device) const {
    for (std::size_t i = 0; i < selectors.size(); ++i) {
      if (const Answer answer = selectors[i]->of(device); answer != Answer::yes) return {answer, i};
    }
    return {Answer::yes, 0};
  }
  std::size_t class_selector_count() const { return selectors.size() - spec->selectors.size(); }
};

struct Request {
  const model::DeviceRequest* spec;
  std::vector<Alternative> alternatives;
  // If there are any, the request is left out on a node whose device plugins offer them all.
  std::vector<model::Symbol> extended_resources;

  std::size_t claim() const { return alternatives[0].claim; }
};

// The claims that one pod needs allocated, as one list of requests in the order of the search.
class Requests {
 public:
  // Every class that the claim names must exist. Each of its requests gets `extended_resources`.
  void add_claim(model::ResourceClaimSpecRef claim, const model::ObjectStore& objects,
                 SelectorCache& selectors, const std::vector<model::Symbol>& extended_resources = {});

  const std::vector<model::ResourceClaimSpecRef>& claims() const { return claims_; }
  const std::vector<Request>& all() const { return requests_; }
  bool wants_all_devices() const { return wants_all_devices_; }
  Requests without_constraints() const;

 private:
  std::vector<model::ResourceClaimSpecRef> claims_;
  std::vector<Request> requests_;
  bool wants_all_devices_ = false;
};

}  // namespace stowage::plugins::devices
