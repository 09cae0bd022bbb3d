#include "tests/kube/extender/scripted_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace stowage::testing {
namespace {

// False once the client has hung up.
bool receive_more(int connection, std::string& bytes) {
  std::array<char, 4096> buffer;
  const ssize_t size = recv(connection, buffer.data(), buffer.size(), 0);
  if (size > 0) bytes.append(buffer.data(), size);
  return size > 0;
}

}  // namespace

std::string ScriptedServer::reply(const std::string& body, int status) {
  return "HTTP/1.1 " + std::to_string(status) +
         " X\r\nConnection: close\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

ScriptedServer::ScriptedServer(std::string answer)
    : answer_(std::move(answer)), listener_(socket(AF_INET, SOCK_STREAM, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, generic, size) != 0 || listen(listener_, 64) != 0 ||
      getsockname(listener_, generic, &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "listening on loopback");
  }
  url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::thread([this] {
    for (int connection; (connection = accept(listener_, nullptr, nullptr)) >= 0; close(connection))
      serve(connection);
  });
}

ScriptedServer::~ScriptedServer() {
  shutdown(listener_, SHUT_RDWR);  // Ends accept().
  thread_.join();
  close(listener_);
}

std::vector<ScriptedServer::Request> ScriptedServer::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

void ScriptedServer::serve(int connection) {
  std::string bytes;
  while (bytes.find("\r\n\r\n") == std::string::npos) {
    if (!receive_more(connection, bytes)) return;
  }
  const std::size_t head_size = bytes.find("\r\n\r\n") + 4;
  const std::string field = "Content-Length: ";
  const std::size_t body_size = std::stoul(bytes.substr(bytes.find(field) + field.size()));
  while (bytes.size() < head_size + body_size) {
    if (!receive_more(connection, bytes)) return;
  }
  {
    const std::lock_guard lock(mutex_);
    requests_.push_back({bytes.substr(0, head_size), bytes.substr(head_size)});
  }
  if (answer_ == kHang) {
    receive_more(connection, bytes);
  } else {
    send(connection, answer_.data(), answer_.size(), MSG_NOSIGNAL);
  }
}

}  // namespace stowage::testing
