#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>
#include <utility>

#include "tests/api/random_changes.h"
#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

// Asks again and again on its own threads while `work` runs on this one, and counts the wrong answers.
int wrong_answers(const std::vector<std::function<bool()>>& questions, const std::function<void()>& work) {
  std::atomic<int> wrong = 0;
  std::latch started(static_cast<std::ptrdiff_t>(questions.size()) + 1);
  std::vector<std::jthread> threads;
  threads.reserve(questions.size());
  for (const auto& question : questions) {
    threads.emplace_back([&](const std::stop_token& stop) {
      started.arrive_and_wait();
      do {
        wrong += question() ? 0 : 1;
        std::this_thread::yield();
      } while (!stop.stop_requested());
    });
  }
  started.arrive_and_wait();
  work();
  threads.clear();
  return wrong;
}

bool is_consistent(const Explanation& explanation) {
  const auto& nodes = explanation.nodes;
  const auto chosen = std::ranges::find(nodes, explanation.node, &Explanation::NodeReport::name);
  if ((explanation.status == Status::placed) != (chosen != nodes.end())) return false;
  return std::ranges::none_of(nodes, [&](const Explanation::NodeReport& node) {
    return node.feasible && (chosen == nodes.end() || !chosen->feasible || node.total > chosen->total);
  });
}

TEST_SUITE("concurrent") {
  TEST_CASE("each question sees the whole of one commit") {
    Cluster cluster = two_nodes();
    cluster.put(pod("full", "4", "a"));
    cluster.put(pod("probe", "4"));

    // Between commits, exactly one node is free.
    const auto fits_one = [&] { return cluster.feasible_nodes("uid-probe").size() == 1; };
    const auto in_trial = [&] {
      Transaction trial = cluster.trial();
      const Placements rows = trial.place("uid-probe");
      return rows.all_placed() && rows[0].node != trial.find_pod("uid-full")->node;
    };
    const int wrong = wrong_answers({fits_one, fits_one, in_trial, [&] { return cluster.pod_count() == 2; },
                                     [&] { return cluster.count_copies("uid-probe", 5) == 1; }},
                                    [&] {
                                      for (int i = 0; i < 100; ++i) {
                                        const char* next = i % 2 == 0 ? "b" : "a";
                                        Transaction move = cluster.begin();
                                        move.remove_pod("uid-full");
                                        move.put(pod("full", "4", next));
                                        move.commit();
                                        CHECK(cluster.find_pod("uid-full")->node == next);
                                      }
                                    });
    CHECK(wrong == 0);
  }

  TEST_CASE("questions and trials do not disturb the changes beside them") {
    for (const std::uint64_t seed : testing::seeds(2)) {
      CAPTURE(seed);
      Cluster cluster({.threads = 2});
      Cluster witness({.threads = 1});
      testing::Random for_changes(seed);
      testing::Random for_trials(seed + 1000);
      const auto in_trial = [&] {
        Transaction trial = cluster.trial();
        for (int i = 0; i < 3; ++i) random_change(for_trials)(trial);
        return trial.self_check().empty();
      };
      // Whatever commit it sees, the pod goes to the best node that the same explanation lists.
      const auto explains = [&] {
        Explanation explanation;
        const Refusal refused = refusal([&] { explanation = cluster.explain("uid-p1"); });
        if (refused.code) return refused.says("there is no pod") || refused.says("is not waiting");
        return is_consistent(explanation);
      };
      const int wrong = wrong_answers({in_trial, explains}, [&] {
        for (int step = 0; step < 150; ++step) {
          const RandomChange change = random_change(for_changes);
          CHECK(change(cluster) == change(witness));
        }
      });
      CHECK(wrong == 0);
      CHECK(contents(cluster) == contents(witness));
    }
  }

  TEST_CASE("changes from several threads all take effect") {
    Cluster cluster = two_nodes();
    const auto add_pods = [&](const std::string& prefix) {
      for (int i = 0; i < 30; ++i) cluster.place(cluster.put(pod(prefix + std::to_string(i), "100m")));
    };
    // Each writer places a pod before it adds the next, and pods go to the emptier node. No pod goes again.
    std::size_t seen = 0;
    const auto is_a_state_between_changes = [&] {
      const Transaction view = cluster.trial();
      const std::size_t on_a = view.pods_on("a").size();
      const std::size_t on_b = view.pods_on("b").size();
      const std::size_t all = view.pod_count();
      return std::exchange(seen, all) <= all && all - on_a - on_b <= 2 && on_a + 2 >= on_b &&
             on_b + 2 >= on_a;
    };
    CHECK(wrong_answers({is_a_state_between_changes}, [&] {
            const std::jthread other(add_pods, "x");
            add_pods("y");
          }) == 0);
    CHECK(cluster.pods_on("a").size() == 30);
    CHECK(cluster.pods_on("b").size() == 30);
  }
}

}  // namespace
}  // namespace stowage::api_test
