#pragma once

#include <cstdint>
#include <string>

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
    virtual void list_begins(model::Kind kind) = 0;
    virtual void list_ends(model::Kind kind) = 0;
    virtual void put(model::Kind kind, Value object) = 0;
    virtual void remove(model::Kind kind, Value object) = 0;
    // Something went wrong that the reflector will get over by itself.
    virtual void trouble(model::Kind kind, const std::string& what) = 0;
  };

  Reflector(ApiClient& client, model::Kind kind, Store& store)
      : client_(client), kind_(kind), store_(store) {}
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

  model::Kind kind() const { return kind_; }

  // Drops whatever it is doing, and lists. This also starts it.
  void list_again();

  // Whether a list has arrived since list_again() was last called or a watch lost its place.
  bool has_listed() const { return state_ != State::listing; }
  // Whether the store is also getting changes as they happen.
  bool is_current() const { return state_ == State::watching; }
  // Whether this is a custom kind that the server lacks, or does not let us read. It then counts as empty.
  bool is_absent() const { return state_ == State::absent; }

 private:
  enum class State : std::uint8_t { listing, absent, cut_off, watching };

  void list();
  void listed(const ListResult& result);
  void watch();
  void read_event(std::string_view line);
  void watch_ended(const Reply& reply, Clock::duration lasted);
  void lose_place(const std::string& why);
  void later(Clock::duration delay, void (Reflector::*step)());

  ApiClient& client_;
  model::Kind kind_;
  Store& store_;
  State state_ = State::listing;
  std::string resource_version_;
  std::uint64_t round_ = 0;  // Requests and timers of an earlier round are void.
  Backoff backoff_{std::chrono::milliseconds(200), std::chrono::seconds(8)};
};

}  // namespace stowage::kube
