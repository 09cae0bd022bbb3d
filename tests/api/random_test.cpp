#include <doctest/doctest.h>

#include <deque>

#include "tests/api/random_changes.h"
#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

// The contents, and what the next placements would be, which shows what the contents do not.
std::string fingerprint(Transaction& transaction) {
  const auto start = transaction.savepoint();
  std::string text = contents(transaction);
  for (const Placement& row : transaction.place())
    text += row.pod.str() + ' ' + std::string(row.node) + std::string(row.message);
  transaction.rollback_to(start);
  return text;
}

// The witness has no cache, and never sees a change that is undone.
TEST_CASE("rollbacks leave no trace, and every copy of the cluster gives the same answers") {
  for (const std::uint64_t seed : testing::seeds(6)) {
    CAPTURE(seed);
    testing::Random random(seed);
    Cluster cluster({.threads = 1});
    Cluster witness({.threads = 1, .cache = false});
    std::deque<Transaction> open_trials;  // They push the work from one copy to another.

    for (int step = 0; step < 80; ++step) {
      CAPTURE(step);
      if (random.percent(30)) open_trials.push_back(cluster.trial());
      if (!open_trials.empty()) random_change(random)(open_trials.back());
      if (open_trials.size() > 2 || (!open_trials.empty() && random.percent(30))) open_trials.pop_front();

      const RandomChange change = random_change(random);
      if (random.percent(60)) {
        REQUIRE(change(cluster) == change(witness));
        continue;
      }
      Transaction transaction = cluster.begin();
      const std::string answer = change(transaction);
      const std::string before = fingerprint(transaction);
      const auto savepoint = transaction.savepoint();
      for (int undone = random.between(1, 6); undone > 0; --undone) random_change(random)(transaction);
      REQUIRE(contents(cluster) == contents(witness));
      transaction.rollback_to(savepoint);
      REQUIRE(fingerprint(transaction) == before);
      REQUIRE(transaction.self_check().empty());
      if (random.percent(30)) continue;
      transaction.commit();
      REQUIRE(answer == change(witness));
    }
    CHECK(contents(cluster) == contents(witness));
    CHECK(cluster.self_check().empty());
  }
}

}  // namespace
}  // namespace stowage::api_test
