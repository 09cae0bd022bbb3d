#include <doctest/doctest.h>

#include <stdexcept>

#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

Options enabling(Plugin plugin, const std::string& args = "{}") {
  plugin.name = "Mine";
  return {.configuration = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins: {multiPoint: {enabled: [{name: Mine, weight: 10}]}}
  pluginConfig: [{name: Mine, args: )" +
                           args + "}]",
          .threads = 1,
          .plugins = {std::move(plugin)}};
}

std::optional<std::string> same_key(const PodView& /*pod*/) { return ""; }
Verdict always(const PodView& /*pod*/, const NodeView& /*node*/) { return Verdict::pass(); }

std::string place_new(Session& session, const Pod& added) {
  return outcome(session.place(session.put(added)));
}

TEST_CASE("a filter's reason goes into the message, and preemption sees the node without its victims") {
  Cluster cluster = two_nodes(
      enabling({.reads = Reads::node_pods, .key = same_key, .filter = [](auto&, const NodeView& node) {
                  return node.pod_count() == 0 ? Verdict::pass() : Verdict::unschedulable("taken");
                }}));
  CHECK(place_new(cluster, pod("one")) == "one=a");
  CHECK(place_new(cluster, pod("two")) == "two=b");
  const Placements refused = cluster.place(cluster.put(pod("three")));
  CHECK(refused[0].message.starts_with("0/2 nodes are available: 2 taken."));
  const Placements urgent = cluster.place(cluster.put(pod("urgent", "1", {}, 5)));
  CHECK(urgent[0].victims.size() == 1);
}

TEST_CASE("a cached score is asked once about each feasible node, and about no other") {
  std::vector<std::string> scored;
  Cluster cluster =
      two_nodes(enabling({.reads = Reads::node_spec,
                          .key = same_key,
                          .filter =
                              [](auto&, const NodeView& node) {
                                return node.name() == "c" ? Verdict::unschedulable("no") : Verdict::pass();
                              },
                          .score =
                              [&](auto&, const NodeView& node) {
                                scored.emplace_back(node.name());
                                return node.name() == "b" ? 100 : 0;
                              }}));
  cluster.put(node("c"));
  CHECK(place_new(cluster, pod("one", "1m")) == "one=b");
  CHECK(place_new(cluster, pod("two", "1m")) == "two=b");
  CHECK(scored == std::vector<std::string>{"a", "b"});
}

TEST_CASE("a plugin is called again only when what it declares has changed") {
  struct Row {
    Reads reads;
    int after_placing;
    int after_node_edit;
  };
  for (const Row& row :
       {Row{Reads::node_spec, 2, 3}, Row{Reads::node_pods, 3, 4}, Row{Reads::anything, 6, 8}}) {
    CAPTURE(static_cast<int>(row.reads));
    int calls = 0;
    Cluster cluster = two_nodes(enabling({.reads = row.reads, .key = same_key, .filter = [&](auto&, auto&) {
                                            ++calls;
                                            return Verdict::pass();
                                          }}));
    cluster.put(pod("probe"));
    cluster.feasible_nodes("uid-probe");
    place_new(cluster, pod("one"));
    cluster.feasible_nodes("uid-probe");
    CHECK(calls == row.after_placing);
    cluster.put(node("b", "8"));
    cluster.feasible_nodes("uid-probe");
    CHECK(calls == row.after_node_edit);
  }
}

TEST_CASE("pods with different keys get different answers, and one without a key skips the plugin") {
  for (const Reads reads : {Reads::node_spec, Reads::anything}) {
    Cluster cluster = two_nodes(enabling(
        {.reads = reads,
         .key = [](const PodView& one) { return std::optional<std::string>(one.annotation("host")); },
         .filter =
             [](const PodView& one, const NodeView& host) {
               return one.annotation("host").value() == host.name() ? Verdict::pass()
                                                                    : Verdict::never("other host");
             }}));
    cluster.put(Pod{.name = "one", .annotations = {{"host", "b"}}});
    cluster.put(Pod{.name = "two", .annotations = {{"host", "a"}}});
    cluster.put(Pod{.name = "three", .annotations = {{"host", "z"}}});
    cluster.put(Pod{.name = "free"});
    CHECK(outcome(cluster.place()) == "one=b two=a three=unschedulable free=a");
  }
}

TEST_CASE("scores are normalised and weighted") {
  for (const Reads reads : {Reads::node_spec, Reads::node_pods, Reads::anything}) {
    Cluster cluster = two_nodes(
        enabling({.reads = reads,
                  .key = same_key,
                  .score = [](auto&, const NodeView& host) { return host.name() == "b" ? 5000 : -1000; },
                  .normalise =
                      [](std::span<std::int64_t> scores) {
                        for (std::int64_t& score : scores) score = score > 0 ? 100 : 0;
                      }}));
    cluster.put(pod("one"));
    const Explanation explanation = cluster.explain("uid-one");
    CHECK(explanation.nodes.at(1).total - explanation.nodes.at(0).total == 1000);
    CHECK(outcome(cluster.place()) == "one=b");
  }
}

TEST_CASE("views show pods and nodes") {
  std::string seen;
  Cluster cluster(enabling({.reserve = [&](const PodView& one, const NodeView& host) {
    CHECK(one.uid() == "uid-one");
    CHECK(one.priority() == 2);
    CHECK(one.request("cpu") == 1500);
    CHECK_FALSE(one.label("absent"));
    CHECK(host.allocatable("memory") == std::int64_t{16} << 30);
    CHECK(host.allocatable("pods") == 110);
    CHECK(host.requested("cpu") == 1000);
    seen = std::string(host.pod(0).name()) + " on " + std::string(*host.label("kubernetes.io/hostname"));
    return Verdict::pass();
  }}));
  cluster.put(node("a"));
  cluster.put(pod("old", "1", "a"));
  place_new(cluster, pod("one", "1500m", {}, 2));
  CHECK(seen == "old on a");
}

TEST_CASE("an exception in any hook fails that pod alone, with the plugin's name") {
  const auto by_name = [](const PodView& one) { return std::optional<std::string>(one.name()); };
  const auto trap = [](auto result) {
    return [result](const PodView& one, const auto&...) {
      if (one.name() == "bad") throw std::runtime_error("broken");
      return result;
    };
  };
  const Plugin plugins[] = {
      {.key = trap(std::optional<std::string>("")), .filter = always},
      {.reads = Reads::node_spec, .key = trap(std::optional<std::string>("")), .filter = always},
      {.filter = trap(Verdict::pass())},
      {.reads = Reads::node_spec, .key = by_name, .filter = trap(Verdict::pass())},
      {.reads = Reads::node_pods, .key = by_name, .score = trap(0)},
      {.score = trap(0)},
      {.reserve = trap(Verdict::pass())},
      {.permit = trap(Permit::allow())},
  };
  for (const Plugin& plugin : plugins) {
    CAPTURE(&plugin - plugins);
    Cluster cluster = two_nodes(enabling(plugin));
    for (const char* name : {"one", "bad", "two"}) cluster.put(pod(name));
    const Placements rows = cluster.place();
    CHECK(outcome(rows) == "one=a bad=unschedulable two=b");
    CHECK(rows[1].is_error);
    CHECK(rows[1].message.find("plugin \"Mine\": broken") != std::string::npos);
    CHECK(outcome(cluster.place()) == "bad=unschedulable");
    CHECK(cluster.self_check().empty());
  }
}

TEST_CASE("a plugin that reads more than it declares, or scores past 100, fails the pod") {
  const auto message_with = [](const Plugin& plugin) {
    Cluster cluster = two_nodes(enabling(plugin));
    const Placements rows = cluster.place(cluster.put(pod("one")));
    CHECK(rows[0].is_error);
    return std::string(rows[0].message);
  };
  const auto pod_count = [](auto&, const NodeView& host) {
    return static_cast<std::int64_t>(host.pod_count());
  };
  CHECK(message_with({.reads = Reads::node_spec, .key = same_key, .score = pod_count}).find("node_spec") !=
        std::string::npos);
  CHECK(message_with({.score = [](auto&, auto&) { return 101; }}).find("Mine") != std::string::npos);
}

// Lets a test read which reserves are open.
struct Bookings {
  Plugin plugin() {
    return {.reserve =
                [this](const PodView& one, auto&) {
                  if (one.name() == "refused") return Verdict::unschedulable("no licence");
                  ++open;
                  return Verdict::pass();
                },
            .unreserve = [this](auto&, auto) { --open; },
            .permit =
                [](const PodView& one, auto&) {
                  if (one.name() == "rejected") return Permit::reject("not today");
                  return one.name().starts_with("held") ? Permit::hold("wait") : Permit::allow();
                }};
  }
  int open = 0;
};

TEST_CASE("a held pod keeps its room until it is allowed, rejected or preempted") {
  Bookings bookings;
  Cluster cluster = two_nodes(enabling(bookings.plugin()));
  cluster.put(pod("old", "4", "b", 9));
  CHECK(place_new(cluster, pod("held", "4")) == "held=held");
  CHECK(place_new(cluster, pod("next", "4")) == "next=unschedulable");
  SUBCASE("allowed") {
    CHECK(cluster.confirm("uid-held"));
    cluster.remove_pod("uid-held");
    CHECK(bookings.open == 1);
  }
  SUBCASE("rejected") {
    CHECK(cluster.forget("uid-held"));
    CHECK(bookings.open == 0);
    CHECK(outcome(cluster.place("uid-next")) == "next=a");
  }
  SUBCASE("preempted") {
    CHECK(place_new(cluster, pod("urgent", "4", {}, 5)) == "urgent=a");
    CHECK_FALSE(cluster.confirm("uid-held"));
    CHECK(bookings.open == 1);
  }
}

TEST_CASE("every reserve that is undone gets one unreserve") {
  Bookings bookings;
  Cluster cluster = two_nodes(enabling(bookings.plugin()));
  CHECK(place_new(cluster, pod("kept")) == "kept=a");
  SUBCASE("by its own refusal or by permit") {
    cluster.put(pod("refused"));
    cluster.put(pod("rejected"));
    const Placements rows = cluster.place();
    CHECK(rows.count(Status::unschedulable) == 2);
    CHECK_FALSE(rows[0].is_error);
    CHECK(rows[0].message.find("no licence") != std::string::npos);
    CHECK(rows[1].message.find("not today") != std::string::npos);
  }
  SUBCASE("by a question") {
    cluster.put(pod("probe"));
    cluster.explain("uid-probe");
    CHECK(cluster.count_copies("uid-probe", 100) == 7);
  }
  SUBCASE("by a rollback, which also brings back a pod that was forgotten") {
    Transaction transaction = cluster.begin();
    transaction.forget("uid-kept");
    place_new(transaction, pod("other"));
    CHECK(bookings.open == 2);
  }
  SUBCASE("by a commit that moves a pod") {
    Transaction transaction = cluster.begin();
    transaction.place(transaction.displace("a"));
    transaction.commit();
  }
  SUBCASE("by a gang that does not fit") {
    for (const char* name : {"one", "two", "three"}) {
      cluster.put(Pod{.name = name,
                      .labels = {{"kueue.x-k8s.io/pod-group-name", "train"}},
                      .annotations = {{"kueue.x-k8s.io/pod-group-total-count", "3"}},
                      .requests = {{"cpu", "3"}}});
    }
    CHECK(cluster.place().count(Status::unschedulable) == 3);
  }
  CHECK(bookings.open == 1);
  cluster.remove_pod("uid-kept");
  CHECK(bookings.open == 0);
}

TEST_CASE("a plugin gets its arguments once, and may refuse them") {
  int calls = 0;
  const Plugin plugin{.filter = always, .configure = [&](Plugin& copy, std::string_view args) {
                        ++calls;
                        if (args != R"({"avoid":"a"})") throw std::invalid_argument("avoid is missing");
                        copy.filter = [](auto&, const NodeView& host) {
                          return host.name() == "a" ? Verdict::never("avoided") : Verdict::pass();
                        };
                      }};
  Cluster cluster = two_nodes(enabling(plugin, "{avoid: a}"));
  const Transaction forces_a_copy = cluster.trial();
  CHECK(place_new(cluster, pod("one")) == "one=b");
  CHECK(calls == 1);
  CHECK(refusal([&] { Cluster{enabling(plugin)}; }).text == "plugin \"Mine\": args: avoid is missing");
}

TEST_CASE("a plugin that cannot work is refused, and one that is not enabled gets a warning") {
  CHECK(refusal([] { Cluster{enabling({})}; }).says("hook"));
  CHECK(refusal([] { Cluster{enabling({.reads = Reads::node_spec, .filter = always})}; }).says("key"));
  CHECK(
      refusal([] { Cluster({.plugins = {{.name = "NodePorts", .filter = always}}}); }).says("has that name"));
  CHECK(Cluster({.plugins = {{.name = "Idle", .filter = always}}}).warnings().size() == 1);
}

}  // namespace
}  // namespace stowage::api_test
