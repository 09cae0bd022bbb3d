#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "kube/client/api_client.h"
#include "live/observe/metrics.h"
#include "live/observe/status_server.h"
#include "tests/live/scratch.h"

namespace stowage::live {
namespace {

TEST_SUITE("concurrent") {
  TEST_CASE("The status server answers while the scheduler counts") {
    Metrics metrics(make_settings({"batch"}, std::nullopt), "server");
    std::atomic<bool> is_ready = false;
    const StatusServer::Sources sources{[] { return true; }, [&] { return is_ready.load(); },
                                        [&] { return metrics.text(); }};
    const StatusServer server("127.0.0.1:0", sources);
    const std::string address = "127.0.0.1:" + std::to_string(server.port());
    CHECK(mentions(error_from([&] { StatusServer(address, sources); }), "cannot listen"));
    CHECK(mentions(error_from([&] { StatusServer("10251", sources); }), "give an address"));

    kube::EventLoop loop;
    kube::ApiClient client(
        loop, std::make_shared<kube::Credentials>(kube::Connection{.server = "http://" + address}),
        {.tries = 1});
    std::jthread scheduler([&] {
      for (int i = 0; i < 100; ++i) metrics.pod_scheduled(i, {});
      metrics.attempt_ended(Metrics::Result::scheduled, {});
    });
    CHECK(client.call({.url = "/metrics"}).ok());
    CHECK(client.call({.url = "/healthz"}).body == "ok");
    CHECK(client.call({.url = "/readyz"}).status == 503);
    CHECK(client.call({.url = "/other"}).status == 404);
    scheduler.join();
    is_ready = true;
    CHECK(client.call({.url = "/readyz"}).ok());
    CHECK(mentions(client.call({.url = "/metrics"}).body,
                   "scheduler_schedule_attempts_total{profile=\"batch\",result=\"scheduled\"} 1\n"));
  }

  TEST_CASE("The client keeps to its limit on requests in flight, and sends none that is withdrawn") {
    std::atomic<int> running = 0;
    std::atomic<int> served = 0;
    std::atomic<bool> overlapped = false;
    const StatusServer server("127.0.0.1:0", {.metrics = [&] {
                                if (++running > 1) overlapped = true;
                                std::this_thread::sleep_for(std::chrono::milliseconds(2));
                                --running;
                                return std::to_string(++served);
                              }});
    const kube::Connection connection{.server = "http://127.0.0.1:" + std::to_string(server.port())};
    kube::EventLoop loop;
    kube::ApiClient client(loop, std::make_shared<kube::Credentials>(connection), {.most_in_flight = 1});
    for (int i = 0; i < 8; ++i) client.send({.url = "/metrics"}, [](const kube::Reply&) {});
    const kube::Reply withdrawn = client.call({.url = "/metrics", .allowed = [] { return false; }});
    CHECK(withdrawn.withdrawn);
    CHECK(withdrawn.delivery == kube::Reply::Delivery::unsent);
    CHECK(client.call({.url = "/metrics"}).body == "9");
    CHECK_FALSE(overlapped);
  }
}

}  // namespace
}  // namespace stowage::live
