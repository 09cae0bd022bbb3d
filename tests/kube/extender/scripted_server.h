#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace stowage::testing {

// A server on loopback that answers each request with whatever bytes it is told to, then hangs up.
class ScriptedServer {
 public:
  // As an answer: say nothing, and hold the connection until the client gives up.
  static constexpr const char* kHang = "<hang>";
  static std::string reply(const std::string& body, int status = 200);

  struct Request {
    std::string head;
    std::string body;
  };

  explicit ScriptedServer(std::string answer);
  ~ScriptedServer();
  ScriptedServer(const ScriptedServer&) = delete;
  ScriptedServer& operator=(const ScriptedServer&) = delete;

  const std::string& url() const { return url_; }
  std::vector<Request> requests() const;

 private:
  void serve(int connection);

  std::string answer_;
  int listener_;
  std::string url_;
  mutable std::mutex mutex_;
  std::vector<Request> requests_;
  std::thread thread_;
};

}  // namespace stowage::testing
