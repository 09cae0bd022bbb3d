#include "engine/rank_column.h"

#include <algorithm>

#include "engine/attempt_error.h"

namespace stowage::engine {
namespace {

constexpr std::int64_t kLargestExactSum = 254;
// A vector kernel does this many nodes in the time that catching up takes for one.
constexpr std::size_t kVectorAdvantage = 16;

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
  const std::size_t worth_it = refresh.cluster.nodes().size() / (fills_by_vector_ ? kVectorAdvantage : 1);
  if (refresh.changed && refresh.changed->size() <= worth_it + 8) {
    for (std::size_t i = 0; i < refresh.changed->size(); i += kWordBits) {
      catch_up(plan, refresh.cluster,
               refresh.changed->subspan(i, std::min(kWordBits, refresh.changed->size() - i)));
    }
  } else {
    fill(plan, refresh);
  }
  if (std::exchange(ceiling_is_stale_, false)) {
    ceiling_ = parallel::largest_byte(maxima_.data(), maxima_.size() / kWordBits);
  }
}

void RankColumn::catch_up(const Plan& plan, const Cluster& cluster, std::span<const NodeIndex> nodes) {
  NodeIndex kept[kWordBits];
  std::size_t count = 0;
  for (const NodeIndex node : nodes) {
    if (!eligible.contains(node)) {
      set(node, 0);
    } else if (count == 0 || kept[count - 1] != node) {
      kept[count++] = node;
    }
  }
  std::uint8_t passes[kWordBits];
  std::fill_n(passes, kWordBits, 1);
  for (const Part* part : plan.rank_filters) part->rule->filter(cluster, {kept, count}, passes);
  std::size_t passing = 0;
  std::int64_t sums[kWordBits];
  for (std::size_t i = 0; i < count; ++i) {
    if (passes[i] == 0) {
      set(kept[i], 0);
    } else {
      sums[passing] = 0;
      kept[passing++] = kept[i];
    }
  }
  const Scored all{cluster, cluster.live(), cluster.node_count()};
  for (const Part* part : plan.rank_scorers) {
    std::int64_t scores[kWordBits];
    part->rule->score(all, {kept, passing}, scores);
    for (std::size_t i = 0; i < passing; ++i) {
      if (scores[i] < 0 || scores[i] > kMaxScore) require_valid_score(*part->plugin, scores[i]);
      sums[i] += scores[i] * part->plugin->weight;
    }
  }
  for (std::size_t i = 0; i < passing; ++i) {
    if (!sums_.empty()) sums_[raw(kept[i])] = sums[i];
    set(kept[i], byte_of(sums[i]));
  }
}

void RankColumn::set(NodeIndex node, std::uint8_t byte) {
  const std::uint8_t old = std::exchange(bytes_[raw(node)], byte);
  if (old == byte) return;
  if (old == 0 || byte == 0) {
    passed_.assign(node, byte != 0);
    passed_count_ += byte != 0 ? 1 : -1;
  }
  const std::size_t block = raw(node) / kWordBits;
  std::uint8_t& largest = maxima_[block];
  if (byte > largest) {
    largest = byte;
    ceiling_ = std::max(ceiling_, byte);
  } else if (old == largest) {
    largest = parallel::largest_byte(&bytes_[block * kWordBits], 1);
    ceiling_is_stale_ |= old == ceiling_ && largest != old;
  }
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
  ceiling_is_stale_ = true;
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
  if (sums_.empty()) return {static_cast<NodeIndex>(found.position), found.value - 1};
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
