#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "api/answers/request.h"
#include "kube/json/writer.h"
#include "stowage/cluster.h"

namespace stowage::cli {

// What `stowage pipe` says: one reply for each request, each a line of JSON.
class Conversation {
 public:
  // Tells the other side of the progress of a request that has `watch`, and says whether to go on.
  using Report = std::function<bool(std::size_t done, std::size_t total)>;

  Conversation(Cluster cluster, Report report) : cluster_(std::move(cluster)), report_(std::move(report)) {}

  // A request that is refused gets an error as its reply, and changes nothing.
  std::string reply_to(std::string_view line);

 private:
  // A call reads its fields, and returns what makes it. So a mistake in a field is found before any change.
  using Action = std::function<void(kube::JsonWriter& result)>;

  std::string result_of(api::Request& request);
  Action read_call(const std::string& call, api::Request& request);
  // Each of these is empty for a call that is not of its sort.
  Action read_session_call(const std::string& call, api::Request& request);
  Action read_object_call(const std::string& call, api::Request& request);
  Action read_placing_call(const std::string& call, api::Request& request);
  Action read_lookup(const std::string& call, api::Request& request);

  Session& session_of(api::Request& request);
  Transaction& transaction_of(api::Request& request);
  Control control_of(api::Request& request);
  void add_batch(kube::JsonWriter& result, const Batch& batch);

  Cluster cluster_;
  Report report_;
  std::map<std::int64_t, Transaction> transactions_;
  std::map<std::int64_t, Batch> batches_;
  std::int64_t last_number_ = 0;
};

}  // namespace stowage::cli
