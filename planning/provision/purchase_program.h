#pragma once

#include <optional>
#include <vector>

#include "planning/linear_program.h"
#include "planning/provision/demand.h"

namespace stowage::planning {

// The cheapest nodes that meet some needs on paper. Their pods share no template with any others, so they can
// be bought for on their own.
class PurchaseProgram {
 public:
  // What the scheduler needs beyond the pods' own requests, as it fills nodes evenly and in any order.
  struct Slack {
    double share = 0;  // Of all requests.
    double hole = 0;   // On each node, as a share of the largest pod. This favours large nodes.
    // Pods that may go anywhere fill every zone alike, so those that need a zone find it as full as the
    // others. This much of their requests is bought evenly in the zones.
    double evenness = 0;
  };

  // What may be bought.
  struct Fleet {
    std::vector<int> items;       // As many of these as it takes.
    std::vector<int> large = {};  // Of each of these, `large_count` nodes.
    double large_count = 0;
  };

  static std::vector<PurchaseProgram> split(const Demand& demand, const Catalogue& catalogue);
  // No purchase that places the pods costs less.
  static double bound(const Demand& demand, const Catalogue& catalogue);

  // Changes the counts of its own templates.
  void buy(const Fleet& fleet, Slack slack, Purchase& purchase) const;
  // Of the nodes of its own templates.
  double cost(const Purchase& purchase) const;
  // Whether the purchase meets the needs without any slack.
  bool suffices(const Purchase& purchase) const;

  const std::vector<int>& templates() const { return templates_; }
  // Those that give nearly the most for their price.
  const std::vector<int>& shortlist() const { return shortlist_; }
  // The shortlist without those below this share of the average size, if pods must each have their own node.
  // A tiny node would count on paper, and be full by the time that they come.
  std::vector<int> large_enough(double least_size) const;
  // The cheapest few kinds of node that would do on their own, each as its templates in all zones. Equal
  // nodes fill up at the same pace, so none of their room is stranded.
  std::vector<std::vector<int>> uniform_fleets(std::size_t most) const;
  // A uniform fleet with a few larger nodes. The scheduler gives every node as many replicas of an app, so
  // those fill last, and keep room for large pods that come late.
  std::vector<Fleet> with_large_nodes(const std::vector<int>& uniform) const;
  // What a template's room is worth to these pods, at the prices of the best ones.
  double worth(int item) const { return worth_[item]; }

 private:
  PurchaseProgram(const Demand& demand, const Catalogue& catalogue, std::vector<Demand::Need> needs);
  // Those that would do on their own, each as its templates in all zones.
  std::vector<std::vector<int>> kinds_of_node() const;
  std::vector<Demand::Need> needs_of_zones(double evenness) const;
  CoveringProgram program(const std::vector<int>& items, Slack slack) const;

  const Demand* demand_;
  const Catalogue* catalogue_;
  std::vector<Demand::Need> needs_;
  std::vector<int> templates_;
  std::vector<int> shortlist_;
  std::vector<double> worth_;
};

}  // namespace stowage::planning
