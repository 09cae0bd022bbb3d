#include "engine/cache/rank_column.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace stowage::engine {
namespace {

constexpr std::int64_t kLargestExactSum = 254;
// Ranker::fill() does this many nodes in the time that Ranker::rank() takes for one.
constexpr std::size_t kVectorAdvantage = 24;
// To start a fill takes as long as Ranker::rank() does for this many nodes.
constexpr std::size_t kFillOverhead = 48;

RankColumn::Best best_from(const parallel::Maximum& found) {
  if (found.value == 0) return {};
  const Word others = found.equals & (found.equals - 1);
  const std::size_t next = found.position / kWordBits * kWordBits + std::countr_zero(others);
  return {static_cast<NodeIndex>(found.position), found.value - 1,
          others != 0 ? static_cast<NodeIndex>(next) : kNoNode};
}

// Ranker::fill() for a pod that it cannot serve.
void fill_plainly(const Filter* filter, const NodeScorer& scorer, const Cluster& cluster, const Tile& tile) {
  for (std::size_t word = 0; word < tile.words; ++word) {
    for (Word bits = tile.nodes[word]; bits != 0; bits &= bits - 1) {
      const std::size_t offset = word * kWordBits + std::countr_zero(bits);
      const NodeView node(cluster.node(tile.node(offset)));
      if (tile.filter && !filter->check(node).passed()) {
        tile.nodes[word] &= ~(bits & -bits);
      } else if (tile.scores != nullptr) {
        tile.set_score(offset, scorer.score_node(node));
      }
    }
  }
}

}  // namespace

void RankColumn::drop_ineligible() {
  if (passed_.is_within(eligible)) return;
  for (std::size_t word = 0; word < passed_.words(); ++word) {
    for (Word bits = passed_.data()[word] & ~eligible.data()[word]; bits != 0; bits &= bits - 1) {
      const auto index = static_cast<std::uint32_t>(word * kWordBits + std::countr_zero(bits));
      drop(static_cast<NodeIndex>(index));
      ceiling_ = parallel::summarise_around(bytes_.data(), maxima_.data(), passed_.words(), &index, 1);
    }
  }
}

void RankColumn::update(const Plan& plan, const Refresh& refresh) {
  const std::size_t nodes = refresh.cluster.nodes().size();
  const std::size_t worth_it = (fills_by_vector_ ? nodes / kVectorAdvantage : nodes) + kFillOverhead;
  if (refresh.changed && refresh.changed->size() <= 6 * worth_it) {
    if (const std::size_t count = list_due(refresh, worth_it); count <= worth_it) {
      catch_up(refresh.scratch, count);
      return;
    }
  }
  list_steps(plan);
  fill(refresh);
}

void RankColumn::list_steps(const Plan& plan) {
  steps_.clear();
  for (const PreparedRule* prepared : plan.rank_filters)
    steps_.push_back({prepared->rule->as_ranker(), &prepared->filter(), 0});
  for (const PreparedRule* prepared : plan.rank_scorers) {
    const Ranker* ranker = prepared->rule->as_ranker();
    auto step =
        std::find_if(steps_.begin(), steps_.end(), [&](const Step& one) { return one.ranker == ranker; });
    if (step == steps_.end()) step = steps_.insert(step, {ranker, nullptr, 0});
    step->weight = prepared->plugin->weight;
  }
}

// Lists each changed node once, if it is eligible. It gives up soon after it has more than `most`.
std::size_t RankColumn::list_due(const Refresh& refresh, std::size_t most) const {
  Refresh::Scratch& scratch = refresh.scratch;
  const std::span<const NodeRecord* const> records = refresh.cluster.nodes();
  const std::span<const NodeIndex> changed = *refresh.changed;
  if (scratch.indices.size() < changed.size()) {
    scratch.indices.resize(changed.size());
    scratch.nodes.resize(changed.size());
    scratch.sums.resize(changed.size());
  }
  if (scratch.seen.size() < records.size()) scratch.seen.resize(records.size());
  std::uint32_t* const due = scratch.indices.data();
  const NodeRecord** const due_records = scratch.nodes.data();
  std::uint8_t* const seen = scratch.seen.data();
  const Word* const words = eligible.data();
  std::size_t count = 0;
  // Without a branch that the processor could not predict: `count` moves on only for a new, eligible node.
  for (std::size_t i = 0; i < changed.size() && count <= most; ++i) {
    const std::uint32_t index = due[count] = raw(changed[i]);
    const Word is_eligible = words[index / kWordBits] >> index % kWordBits & 1;
    count += is_eligible & ~Word{std::exchange(seen[index], is_eligible)};
  }
  if (count > most) {
    for (std::size_t i = 0; i < count; ++i) seen[due[i]] = 0;
    return count;
  }
  std::int64_t* const sums = scratch.sums.data();
  const std::uint8_t* const bytes = bytes_.data();
  // Prefetches what catch_up() reads, and clears `seen`.
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t index = due[i];
    const NodeRecord* record = due_records[i] = records[index];
    parallel::prefetch_line(&record->usage.cpu_milli);
    parallel::prefetch_line(bytes + index);
    sums[i] = 0;
    seen[index] = 0;
  }
  return count;
}

void RankColumn::catch_up(Refresh::Scratch& scratch, std::size_t count) {
  const std::span<const NodeRecord* const> nodes(scratch.nodes.data(), count);
  std::int64_t* const sums = scratch.sums.data();
  for (const Step& step : steps_) step.ranker->rank(nodes, step.weight, sums);
  const std::uint32_t* const indices = scratch.indices.data();
  std::uint8_t* const bytes = bytes_.data();
  const bool is_exact = shift_ == 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (is_exact && sums[i] >= 0 && bytes[indices[i]] != 0) [[likely]] {
      bytes[indices[i]] = static_cast<std::uint8_t>(sums[i] + 1);
    } else if (const auto sum = sums[i] >= 0 ? sums[i] : sum_carefully(*nodes[i])) {
      set(nodes[i]->index, *sum);
    } else {
      drop(nodes[i]->index);
    }
  }
  ceiling_ = parallel::summarise_around(bytes, maxima_.data(), passed_.words(), indices, count);
}

// Nothing if the node fails. Ranker::rank() always filters and scores; this does only what the profile
// enables.
std::optional<std::int64_t> RankColumn::sum_carefully(const NodeRecord& node) {
  for (const Step& step : steps_) {
    if (step.filter != nullptr && !step.filter->check(NodeView(node)).passed()) return std::nullopt;
  }
  std::int64_t sum = 0;
  for (const Step& step : steps_) {
    if (step.weight == 0) continue;
    const std::int64_t score = step.ranker->score_node(NodeView(node));
    if (is_valid_score(score)) {
      sum += score * step.weight;
    } else {
      has_invalid_score_ = true;
    }
  }
  return sum;
}

void RankColumn::set(NodeIndex node, std::int64_t sum) {
  if (std::exchange(bytes_[raw(node)], byte_of(sum)) == 0) {
    passed_.insert(node);
    ++passed_count_;
  }
  if (shift_ > 0) sums_[raw(node)] = sum;
}

void RankColumn::drop(NodeIndex node) {
  if (std::exchange(bytes_[raw(node)], 0) == 0) return;
  passed_.erase(node);
  --passed_count_;
}

void RankColumn::fill(const Refresh& refresh) {
  std::int64_t largest_sum = 0;
  fills_by_vector_ = true;
  for (Step& step : steps_) {
    largest_sum += step.weight * kMaxScore;
    step.is_vectorised = step.ranker->before_fill(refresh.cluster, refresh.workers);
    fills_by_vector_ &= step.is_vectorised;
  }
  for (shift_ = 0; largest_sum >> shift_ > kLargestExactSum;) ++shift_;
  const std::size_t words = eligible.words();
  if (passed_.words() != words) passed_.reset(words * kWordBits);
  bytes_.resize(words * kWordBits);
  maxima_.assign((words + kWordBits - 1) / kWordBits * kWordBits, 0);
  sums_.resize(shift_ > 0 ? bytes_.size() : 0);

  has_invalid_score_ = false;
  std::atomic<std::size_t> count = 0;
  for_each_tile(refresh.workers, words, !fills_by_vector_, [&](std::size_t begin, std::size_t end) {
    const Tile tile{.first_word = begin,
                    .words = end - begin,
                    .nodes = passed_.data() + begin,
                    .has_invalid_score = &has_invalid_score_};
    std::copy_n(eligible.data() + begin, tile.words, tile.nodes);
    fill_tile(refresh.cluster, tile);
    count.fetch_add(parallel::count_bits(tile.nodes, tile.words), std::memory_order_relaxed);
  });
  passed_count_ = count;
  ceiling_ = parallel::summarise_around(bytes_.data(), maxima_.data(), words, nullptr, 0);
}

void RankColumn::fill_tile(const Cluster& cluster, Tile tile) {
  using Bytes = std::array<std::uint8_t, Tile::kMaxWords * kWordBits>;
  static constexpr Bytes kZeros{};
  const std::size_t first = tile.first_word * kWordBits;
  const std::size_t size = tile.words * kWordBits;
  // If sums fit a byte, the weights add up to 2 at most. A sum is then at most two scores, added unweighted.
  static_assert(kLargestExactSum < 3 * kMaxScore);
  alignas(64) Bytes scores[2];  // Failed nodes keep garbage here, which `tile.nodes` masks in the end.
  const std::uint8_t* terms[2] = {kZeros.data(), kZeros.data()};
  std::size_t term_count = 0;
  if (shift_ > 0) {
    std::fill_n(scores[0].data(), size, 0);
    std::fill_n(&sums_[first], size, 0);
  }

  for (const Step& step : steps_) {
    tile.filter = step.filter != nullptr;
    tile.scores = step.weight != 0 ? scores[term_count].data() : nullptr;
    if (step.is_vectorised) {
      step.ranker->fill(cluster, tile);
    } else {
      fill_plainly(step.filter, *step.ranker, cluster, tile);
    }
    if (shift_ == 0) {
      for (std::int64_t n = 0; n < step.weight; ++n) terms[term_count++] = tile.scores;
    } else if (const std::int64_t weight = step.weight; weight != 0) {
      std::transform(tile.scores, tile.scores + size, &sums_[first], &sums_[first],
                     [=](std::uint8_t score, std::int64_t sum) { return sum + weight * score; });
    }
  }
  if (shift_ > 0) {
    std::transform(&sums_[first], &sums_[first] + size, scores[0].data(),
                   [shift = shift_](std::int64_t sum) { return static_cast<std::uint8_t>(sum >> shift); });
    terms[0] = scores[0].data();
  }
  parallel::add_and_summarise(terms[0], terms[1], tile.nodes, &bytes_[first], &maxima_[tile.first_word],
                              tile.words);
}

RankColumn::Best RankColumn::best_of(const NodeSet& nodes, std::int64_t floor, NodeSet& scratch) const {
  floor = std::max<std::int64_t>(floor, 0);
  if (floor >> shift_ >= ceiling_) return {};
  const parallel::Maximum found = parallel::first_maximum(bytes(), nodes.data(), byte_of(floor), ceiling_);
  if (found.value == 0 || sums_.empty()) return best_from(found);
  parallel::bytes_equal_to(bytes(), nodes.data(), found.value, scratch.data());
  Best best{kNoNode, floor - 1};
  scratch.for_each([&](NodeIndex node) {
    if (at(node) > best.sum) best = {node, at(node)};
  });
  return best;
}

RankColumn::Best RankColumn::next_equal(const NodeSet& nodes, const Best& last) const {
  if (!sums_.empty()) return {};
  return best_from(
      parallel::first_at_least(bytes(), nodes.data(), byte_of(last.sum), raw(last.node) / kWordBits));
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
