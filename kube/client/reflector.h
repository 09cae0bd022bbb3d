#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "kube/client/api_client.h"
#include "kube/client/listing.h"

namespace stowage::kube {

// Keeps a store in step with one kind on the API server: it lists, then watches, and lists again when the
// watch cannot go on.
class Reflector {
 public:
  // Its calls may throw InputError, which leads to a fresh list.
  class Store {
   public:
    virtual ~Store() = default;
    // What is not put between these two is gone. A list that fails begins again without an end.
    // The list shows every change that the server had accepted by `asked_at`.
    virtual void list_begins(model::Kind kind) = 0;
    virtual void list_ends(model::Kind kind, Clock::time_point asked_at) = 0;
    virtual void put(model::Kind kind, Value object) = 0;
    virtual void remove(model::Kind kind, Value object) = 0;
    // Something went wrong that the reflector will get over by itself.
    virtual void trouble(model::Kind kind, const std::string& what) = 0;
  };

  Reflector(ApiClient& client, model::Kind kind, Store& store) : client_(client), kind_(kind), store_(store) {
    client.on_absence([this](Clock::time_point asked_at) { doubt_resumed_watch(asked_at); });
  }
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

  model::Kind kind() const { return kind_; }

  // Drops whatever it is doing, and lists. This also starts it.
  void list_again();

  // Whether a list has arrived since list_again() was last called or a watch lost its place.
  bool has_listed() const { return state_ != State::listing; }
  // Whether the store is also getting changes as they happen.
  bool is_current() const { return state_ == State::watching; }
  // Whether this is an optional kind that the server lacks, or does not let us read. It then counts as empty.
  bool is_absent() const { return state_ == State::absent; }

  // How long the server has said nothing about this kind. A healthy watch is renewed before it is stale.
  Clock::duration silence() const { return is_absent() ? Clock::duration() : Clock::now() - last_heard_; }
  bool is_stale() const;
  // Whether the server has shown a version older than one that it showed before, since the last call.
  bool went_backwards() { return std::exchange(went_backwards_, false); }

 private:
  enum class State : std::uint8_t { listing, absent, cut_off, watching };

  void list();
  void listed(const ListResult& result, Clock::time_point asked_at);
  void watch();
  void read_event(std::string_view line);
  void watch_ended(const Reply& reply, Clock::duration lasted, Clock::duration length);
  void doubt_resumed_watch(Clock::time_point asked_at);
  void lose_place(const std::string& why);
  void later(Clock::duration delay, void (Reflector::*step)());

  ApiClient& client_;
  model::Kind kind_;
  Store& store_;
  State state_ = State::listing;
  std::string resource_version_;
  std::uint64_t round_ = 0;  // Rises with each step, which voids the requests and timers of earlier ones.
  Clock::time_point last_heard_ = Clock::now();
  bool has_list_failed_ = false;  // Until one succeeds, the pages of a list are no sign of progress.
  bool is_watch_open_ = false;
  bool is_resumed_ = false;  // The watch follows another, and not a list.
  Clock::time_point watch_asked_at_;
  Clock::time_point watch_opened_at_;
  bool went_backwards_ = false;
  int refusals_to_ignore_ = 0;  // Before an optional kind that was there counts as absent.
  Backoff backoff_{std::chrono::milliseconds(200), std::chrono::seconds(8)};
  Backoff absence_backoff_{std::chrono::seconds(1), std::chrono::seconds(60)};
};

}  // namespace stowage::kube
