#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <vector>

#include <cassert>
#include "engine/cluster/types.h"
#include "parallel/kernels.h"

namespace stowage::engine {

using parallel::kWordBits;
using parallel::Word;

// A bit for each node index. Sets that meet in one operation have the same size.
class NodeSet {
 public:
  NodeSet() = default;
  explicit NodeSet(std::size_t nodes) : words_(words_for(nodes)) {}

  static std::size_t words_for(std::size_t nodes) {
    constexpr std::size_t kUnit = kWordBits * parallel::kWordPadding;
    return (nodes + kUnit - 1) / kUnit * parallel::kWordPadding;
  }

  bool contains(NodeIndex node) const { return (words_[raw(node) / kWordBits] & bit(node)) != 0; }
  void insert(NodeIndex node) { words_[raw(node) / kWordBits] |= bit(node); }
  void erase(NodeIndex node) { words_[raw(node) / kWordBits] &= ~bit(node); }
  void assign(NodeIndex node, bool present) {
    Word& word = words_[raw(node) / kWordBits];
    word = (word & ~bit(node)) | (present ? bit(node) : 0);
  }
  void clear() { std::fill(words_.begin(), words_.end(), 0); }
  // Makes it an empty set for that many nodes, keeping its memory.
  void reset(std::size_t nodes) { words_.assign(words_for(nodes), 0); }

  void intersect(const NodeSet& other) { parallel::bits_and(data(), words_of(other), data(), words()); }
  void subtract(const NodeSet& other) { parallel::bits_and_not(data(), words_of(other), data(), words()); }
  void unite(const NodeSet& other) { parallel::bits_or(data(), words_of(other), data(), words()); }

  std::size_t count() const { return parallel::count_bits(data(), words()); }
  std::size_t count_common(const NodeSet& other) const {
    return parallel::count_common_bits(data(), words_of(other), words());
  }
  // In the words from `first_word` on.
  bool intersects(const NodeSet& other, std::size_t first_word = 0) const {
    for (std::size_t i = first_word; i < words(); ++i) {
      if ((words_[i] & other.words_[i]) != 0) return true;
    }
    return false;
  }
  bool is_within(const NodeSet& other) const {
    return parallel::bits_within(data(), words_of(other), words());
  }
  // kNoNode if the set is empty.
  NodeIndex first() const {
    for (std::size_t i = 0; i < words(); ++i) {
      if (words_[i] != 0) return lowest(i, words_[i]);
    }
    return kNoNode;
  }
  // The member at position `n`, counting from 0, or kNoNode.
  NodeIndex nth(std::size_t n) const {
    for (std::size_t i = 0; i < words(); ++i) {
      Word word = words_[i];
      if (const auto held = static_cast<std::size_t>(std::popcount(word)); n >= held) {
        n -= held;
        continue;
      }
      for (; n > 0; --n) word &= word - 1;
      return lowest(i, word);
    }
    return kNoNode;
  }
  bool empty() const { return first() == kNoNode; }

  // In index order. `visit` may erase the node that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    for_each_in_words(0, words(), visit);
  }
  template <class Visit>
  void for_each_in_words(std::size_t begin, std::size_t end, Visit visit) const {
    for (std::size_t i = begin; i < end; ++i) {
      for (Word word = words_[i]; word != 0; word &= word - 1) visit(lowest(i, word));
    }
  }
  template <class Visit>
  void for_each_common(const NodeSet& other, Visit visit) const {
    for (std::size_t i = 0; i < words(); ++i) {
      for (Word word = words_[i] & other.words_[i]; word != 0; word &= word - 1) visit(lowest(i, word));
    }
  }
  std::vector<NodeIndex> list() const {
    std::vector<NodeIndex> nodes;
    for_each([&](NodeIndex node) { nodes.push_back(node); });
    return nodes;
  }

  Word* data() { return words_.data(); }
  const Word* data() const { return words_.data(); }
  std::size_t words() const { return words_.size(); }
  std::size_t memory_bytes() const { return words_.capacity() * sizeof(Word); }

  bool operator==(const NodeSet&) const = default;

 private:
  const Word* words_of(const NodeSet& other) const {
    assert(other.words() == words());
    return other.data();
  }
  static Word bit(NodeIndex node) { return Word{1} << raw(node) % kWordBits; }
  static NodeIndex lowest(std::size_t index, Word word) {
    return static_cast<NodeIndex>(index * kWordBits + std::countr_zero(word));
  }

  std::vector<Word> words_;
};

}  // namespace stowage::engine
