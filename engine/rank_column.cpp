#include "engine/rank_column.h"

#include <algorithm>

#include "engine/attempt_error.h"

namespace stowage::engine {
namespace {

constexpr std::int64_t kLargestExactSum = 254;
// A vector kernel does this many nodes in the time that catching up takes for one.
constexpr std::size_t kVectorAdvantage = 12;

bool holds_part(const Parts& parts, const Part* part) {
  return std::find(parts.begin(), parts.end(), part) != parts.end();
}

// Rule::fill() for a rule that has none.
void fill_plainly(const Part& part, const Cluster& cluster, const Tile& tile) {
  const Scored all{cluster, cluster.live(), cluster.node_count()};
  for (std::size_t word = 0; word < tile.words; ++word) {
    for (Word bits = tile.nodes[word]; bits != 0; bits &= bits - 1) {
      const std::size_t offset = word * kWordBits + std::countr_zero(bits);
      const NodeIndex node = tile.node(offset);
      if (tile.filter && !part.rule->check(NodeView(cluster.node(node))).passed()) {
        tile.nodes[word] &= ~(bits & -bits);
      } else if (tile.scores != nullptr) {
        std::int64_t score = 0;
        part.rule->score(all, {&node, 1}, &score);
        require_valid_score(*part.plugin, score);
        tile.scores[offset] = static_cast<std::uint8_t>(score);
      }
    }
  }
}

}  // namespace

void require_valid_score(const ActivePlugin& plugin, std::int64_t score) {
  if (score >= 0 && score <= kMaxScore) return;
  throw AttemptError("applying score defaultWeights on Score plugins: plugin \"" + plugin.info.name +
                     "\" returns an invalid score " + std::to_string(score) +
                     ", it should in the range of [0, 100] after normalizing");
}

void RankColumn::update(const Plan& plan, const Refresh& refresh) {
  const std::size_t worth_it = refresh.cluster.nodes().size() / (fills_by_vector_ ? kVectorAdvantage : 1) + 8;
  if (!refresh.changed || refresh.changed->size() > 8 * worth_it) {
    fill(plan, refresh);
    return;
  }
  // Each node once, and only if it can matter. The loop has no branch, since none would be predictable.
  std::vector<NodeIndex>& due = refresh.scratch.nodes;
  NodeSet& seen = refresh.scratch.seen;
  if (due.size() < refresh.changed->size()) due.resize(refresh.changed->size());
  if (seen.words() != eligible.words()) seen.reset(refresh.cluster.nodes().size());
  std::size_t count = 0;
  for (const NodeIndex node : *refresh.changed) {
    const std::size_t word = raw(node) / kWordBits;
    const Word bit = (eligible.data()[word] | passed_.data()[word]) & ~seen.data()[word] &
                     Word{1} << raw(node) % kWordBits;
    seen.data()[word] |= bit;
    due[count] = node;
    count += bit != 0 ? 1 : 0;
  }
  for (std::size_t i = 0; i < count; ++i) seen.data()[raw(due[i]) / kWordBits] = 0;
  if (count > worth_it) {
    fill(plan, refresh);
    return;
  }
  for (std::size_t i = 0; i < count; i += kWordBits) {
    catch_up(plan, refresh.cluster, std::span(due).subspan(i, std::min(kWordBits, count - i)));
  }
}

// Takes at most 64 nodes.
void RankColumn::catch_up(const Plan& plan, const Cluster& cluster, std::span<const NodeIndex> nodes) {
  std::uint8_t passes[kWordBits];
  for (std::size_t i = 0; i < nodes.size(); ++i) passes[i] = eligible.contains(nodes[i]) ? 1 : 0;
  for (const Part* part : plan.rank_filters) part->rule->filter(cluster, nodes, passes);

  NodeIndex passing[kWordBits];
  std::int64_t sums[kWordBits];
  std::uint32_t positions[kWordBits];
  std::uint8_t* const bytes = bytes_.data();
  std::size_t count = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeIndex node = passing[count] = nodes[i];
    positions[i] = raw(node);
    sums[count] = 0;
    count += passes[i];
    if (passed_.contains(node) == (passes[i] != 0)) continue;
    passed_.assign(node, passes[i] != 0);
    passed_count_ += passes[i] != 0 ? 1 : -1;
    bytes[raw(node)] = 0;
  }
  const Scored all{cluster, cluster.live(), cluster.node_count()};
  for (const Part* part : plan.rank_scorers) {
    std::int64_t scores[kWordBits];
    part->rule->score(all, {passing, count}, scores);
    const std::int64_t weight = part->plugin->weight;
    for (std::size_t i = 0; i < count; ++i) {
      if (scores[i] < 0 || scores[i] > kMaxScore) require_valid_score(*part->plugin, scores[i]);
      sums[i] += scores[i] * weight;
    }
  }
  const int shift = shift_;
  for (std::size_t i = 0; i < count; ++i)
    bytes[raw(passing[i])] = static_cast<std::uint8_t>((sums[i] >> shift) + 1);
  for (std::size_t i = 0; i < count && shift > 0; ++i) sums_[raw(passing[i])] = sums[i];
  ceiling_ = parallel::summarise_around(bytes, maxima_.data(), passed_.words(), positions, nodes.size());
}

void RankColumn::fill(const Plan& plan, const Refresh& refresh) {
  std::int64_t largest_sum = 0;
  for (const Part* part : plan.rank_scorers) largest_sum += part->plugin->weight * kMaxScore;
  for (shift_ = 0; largest_sum >> shift_ > kLargestExactSum;) ++shift_;
  const std::size_t words = eligible.words();
  passed_ = eligible;
  bytes_.resize(words * kWordBits);
  maxima_.resize((words + kWordBits - 1) / kWordBits * kWordBits);
  if (shift_ > 0) sums_.resize(bytes_.size());

  Parts vectorised;
  fills_by_vector_ = true;
  for (const Parts* parts : {&plan.rank_filters, &plan.rank_scorers}) {
    for (Part* part : *parts) {
      if (holds_part(vectorised, part)) continue;
      if (part->rule->before_fill(refresh.cluster)) {
        vectorised.push_back(part);
      } else {
        fills_by_vector_ = false;
      }
    }
  }
  for_each_tile(refresh.workers, words, !fills_by_vector_, [&](std::size_t begin, std::size_t end) {
    fill_tile(plan, refresh.cluster, vectorised,
              {.first_word = begin, .words = end - begin, .nodes = passed_.data() + begin});
  });
  passed_count_ = passed_.count();
  ceiling_ = parallel::summarise_around(bytes_.data(), maxima_.data(), words, nullptr, 0);
}

void RankColumn::fill_tile(const Plan& plan, const Cluster& cluster, const Parts& vectorised, Tile tile) {
  const std::size_t first = tile.first_word * kWordBits;
  const std::size_t size = tile.words * kWordBits;
  std::uint8_t scores[Tile::kMaxWords * kWordBits];
  std::fill_n(scores, size, 0);
  std::fill_n(&bytes_[first], size, 1);
  if (shift_ > 0) std::fill_n(&sums_[first], size, 0);

  const auto run = [&](const Part& part, bool filter, bool score) {
    tile.filter = filter;
    tile.scores = score ? scores : nullptr;
    if (holds_part(vectorised, &part)) {
      part.rule->fill(cluster, tile);
    } else {
      fill_plainly(part, cluster, tile);
    }
    const std::int64_t weight = part.plugin->weight;
    if (score && shift_ == 0) {
      parallel::add_weighted(&bytes_[first], scores, static_cast<std::uint8_t>(weight), tile.words);
    } else if (score) {
      for (std::size_t i = 0; i < size; ++i) sums_[first + i] += weight * scores[i];
    }
  };
  for (const Part* part : plan.rank_filters) run(*part, true, holds_part(plan.rank_scorers, part));
  for (const Part* part : plan.rank_scorers) {
    if (!holds_part(plan.rank_filters, part)) run(*part, false, true);
  }
  if (shift_ > 0) {
    std::transform(&sums_[first], &sums_[first] + size, &bytes_[first], [shift = shift_](std::int64_t sum) {
      return static_cast<std::uint8_t>((sum >> shift) + 1);
    });
  }
  parallel::mask_and_summarise(&bytes_[first], tile.nodes, &maxima_[tile.first_word], tile.words);
}

RankColumn::Best RankColumn::best_of(const NodeSet& nodes, std::int64_t floor, NodeSet& scratch) const {
  floor = std::max<std::int64_t>(floor, 0);
  if (floor >> shift_ >= ceiling_) return {};
  const parallel::Maximum found = parallel::first_maximum(bytes(), nodes.data(), byte_of(floor), ceiling_);
  if (found.value == 0) return {};
  if (sums_.empty()) {
    const Word others = found.equals & (found.equals - 1);
    const std::size_t next = found.position / kWordBits * kWordBits + std::countr_zero(others);
    return {static_cast<NodeIndex>(found.position), found.value - 1,
            others != 0 ? static_cast<NodeIndex>(next) : kNoNode};
  }
  parallel::bytes_equal_to(bytes(), nodes.data(), found.value, scratch.data());
  Best best{kNoNode, floor - 1};
  scratch.for_each([&](NodeIndex node) {
    if (at(node) > best.sum) best = {node, at(node)};
  });
  return best;
}

void RankColumn::find_equal(const NodeSet& nodes, std::int64_t sum, NodeSet& found) const {
  if (sum < 0 || sum >> shift_ >= ceiling_) {
    found.clear();
    return;
  }
  parallel::bytes_equal_to(bytes(), nodes.data(), byte_of(sum), found.data());
  if (!sums_.empty()) found.for_each([&](NodeIndex node) { found.assign(node, at(node) == sum); });
}

std::size_t RankColumn::memory_bytes() const {
  return eligible.memory_bytes() + passed_.memory_bytes() + bytes_.capacity() + maxima_.capacity() +
         sums_.capacity() * sizeof(std::int64_t);
}

}  // namespace stowage::engine
