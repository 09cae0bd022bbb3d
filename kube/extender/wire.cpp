#include "kube/extender/wire.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "kube/extender/object_json.h"
#include "kube/input/document.h"
#include "kube/json/writer.h"

namespace stowage::kube {
namespace {

using engine::Extender;

// Go reads keys without regard to case, and extenders in other languages rely on it.
Value reply_field(Value object, std::string_view name) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  Value found;
  for (const auto [key, value] : object.members()) {
    if (std::equal(key.begin(), key.end(), name.begin(), name.end(),
                   [&](char a, char b) { return lower(a) == lower(b); })) {
      found = value;
    }
  }
  return found;
}

Document parse_reply(std::string_view body) { return Document::parse_json(body, {}); }

// Maps a node's name to its position in the request's list.
class SentNodes {
 public:
  explicit SentNodes(NodeList nodes) {
    positions_.reserve(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) positions_.emplace(nodes[i]->name.view(), i);
  }

  const std::size_t* find(std::string_view name) const {
    const auto at = positions_.find(name);
    return at == positions_.end() ? nullptr : &at->second;
  }

  std::size_t at(std::string_view name) const {
    if (const std::size_t* position = find(name)) return *position;
    throw InputError({}, "the reply names node " + quote(name) + ", which was not in the request");
  }

 private:
  std::unordered_map<std::string_view, std::size_t> positions_;
};

std::vector<Extender::Rejection> read_failed_nodes(Value reply, const SentNodes& sent) {
  std::map<std::size_t, Extender::Rejection> by_position;
  for (const bool unresolvable : {false, true}) {
    const Value failed = reply_field(reply, unresolvable ? "FailedAndUnresolvableNodes" : "FailedNodes");
    for (const auto [name, reason] : failed.members()) {
      const std::size_t position = sent.at(name);
      by_position[position] = {position, std::string(reason.string()), unresolvable};
    }
  }
  std::vector<Extender::Rejection> rejections;
  rejections.reserve(by_position.size());
  for (auto& [position, rejection] : by_position) rejections.push_back(std::move(rejection));
  return rejections;
}

std::vector<const model::Pod*> read_victims(Value pods, const Extender::Victims& candidate) {
  std::unordered_map<std::string, const model::Pod*> by_uid;
  for (const auto* list : {&candidate.pods, &candidate.residents}) {
    for (const model::Pod* pod : *list) by_uid.emplace(wire_uid(*pod), pod);
  }
  std::vector<const model::Pod*> victims;
  for (const Value item : pods.items()) {
    const std::string uid(reply_field(item, "UID").string());
    const auto found = by_uid.find(uid);
    if (found == by_uid.end()) {
      throw InputError({}, "the reply names a pod with UID " + quote(uid) + ", which is not on node " +
                               candidate.node->name.str());
    }
    // A pod that is named twice is evicted once.
    if (found->second != nullptr) victims.push_back(std::exchange(found->second, nullptr));
  }
  return victims;
}

}  // namespace

std::string write_nodes_request(const model::Pod& pod, NodeList nodes, bool by_name) {
  JsonWriter json;
  json.add("Pod", RawJson{pod_json(pod, {})});
  if (by_name) return json.add("Nodes", nullptr).add_list("NodeNames", nodes, &model::Node::name).str();
  json.key("Nodes").open_map().add("metadata", JsonWriter()).key("items").open_list();
  for (const model::Node* node : nodes) json.value(RawJson{node_json(*node)});
  return json.close().close().add("NodeNames", nullptr).str();
}

std::string write_preempt_request(const model::Pod& pod, const Candidates& candidates, bool by_name) {
  JsonWriter nodes;
  for (const Extender::Victims& candidate : candidates) {
    nodes.key(candidate.node->name.view()).open_map().key("Pods").open_list();
    for (const model::Pod* victim : candidate.pods) {
      if (by_name) {
        nodes.value(JsonWriter().add("UID", wire_uid(*victim)));
      } else {
        nodes.value(RawJson{pod_json(*victim, candidate.node->name)});
      }
    }
    nodes.close().add("NumPDBViolations", candidate.budget_violations).close();
  }
  const std::string victims = nodes.str();
  return JsonWriter()
      .add("Pod", RawJson{pod_json(pod, {})})
      .add("NodeNameToVictims", RawJson{by_name ? "null" : victims})
      .add("NodeNameToMetaVictims", RawJson{by_name ? victims : "null"})
      .str();
}

Extender::Filtered read_filter_reply(std::string_view body, NodeList nodes, bool by_name) {
  const Document document = parse_reply(body);
  const Value reply = document.root();
  if (const std::string_view error = reply_field(reply, "Error").string(); !error.empty()) {
    throw InputError({}, std::string(error));
  }
  const SentNodes sent(nodes);
  Extender::Filtered result{.rejected = read_failed_nodes(reply, sent)};
  std::vector<bool> is_kept(nodes.size());
  const auto keep = [&](Value name) {
    const std::size_t position = sent.at(name.string());
    if (!is_kept[position]) result.kept.push_back(position);
    is_kept[position] = true;
  };
  if (const Value names = reply_field(reply, "NodeNames"); by_name && names) {
    for (const Value name : names.items()) keep(name);
  } else if (const Value objects = reply_field(reply, "Nodes")) {
    result.returned_objects = true;
    for (const Value node : reply_field(objects, "items").items()) {
      keep(reply_field(reply_field(node, "metadata"), "name"));
    }
  }
  return result;
}

std::vector<std::int64_t> read_prioritize_reply(std::string_view body, NodeList nodes) {
  const Document document = parse_reply(body);
  const SentNodes sent(nodes);
  std::vector<std::int64_t> scores(nodes.size());
  for (const Value item : document.root().items()) {
    const std::int64_t score = reply_field(item, "Score").integer();
    // Upstream passes over a host that it did not ask about. An error here would void the other scores.
    if (const std::size_t* position = sent.find(reply_field(item, "Host").string()))
      scores[*position] += score;
  }
  return scores;
}

Candidates read_preempt_reply(std::string_view body, const Candidates& candidates) {
  const Document document = parse_reply(body);
  std::vector<const model::Node*> nodes;
  nodes.reserve(candidates.size());
  for (const Extender::Victims& candidate : candidates) nodes.push_back(candidate.node);
  const SentNodes sent(nodes);
  std::map<std::size_t, Value> answers;
  for (const auto [name, answer] : reply_field(document.root(), "NodeNameToMetaVictims").members()) {
    answers[sent.at(name)] = answer;
  }
  Candidates remaining;
  for (const auto& [position, answer] : answers) {
    Extender::Victims& victims = remaining.emplace_back(candidates[position]);
    victims.pods = read_victims(reply_field(answer, "Pods"), candidates[position]);
    victims.budget_violations = reply_field(answer, "NumPDBViolations").integer();
  }
  return remaining;
}

}  // namespace stowage::kube
