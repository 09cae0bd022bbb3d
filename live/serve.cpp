#include "live/serve.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

#include "kube/input/document.h"
#include "live/observe/log.h"
#include "live/observe/status_server.h"
#include "live/scheduler.h"
#include "live/server_version.h"
#include "live/watch/comparer.h"
#include "live/watch/watches.h"

namespace stowage::live {
namespace {

using model::Kind;

constexpr std::chrono::milliseconds kLongestWait{250};
// libcurl visits every request on each turn, so under load it pays to let a few answers gather.
constexpr std::chrono::milliseconds kShortestBusyTurn{16};
constexpr std::chrono::minutes kLongestHealthyTurn{5};
// A turn may wait for an exec plugin or an extender. After this long, another replica had better lead.
constexpr std::chrono::minutes kLongestLeadingTurn{2};
// These two fit in the 30 seconds that a pod is given by default.
constexpr std::chrono::seconds kTimeToFinishBindings{20};
constexpr std::chrono::seconds kTimeToFinishReports{3};

// Turns signals into flags, and wakes a loop to see them.
class Signals {
 public:
  explicit Signals(const kube::EventLoop& loop) {
    loop_ = &loop;
    handle(note);
  }
  ~Signals() { handle(SIG_IGN); }

  static bool should_stop() { return stop_; }
  static bool should_compare() { return compare_.exchange(false); }

 private:
  static void handle(void (*handler)(int)) {
    for (const int number : {SIGTERM, SIGINT, SIGUSR2}) std::signal(number, handler);
  }
  static void note(int number) {
    const int saved = errno;
    (number == SIGUSR2 ? compare_ : stop_) = true;
    loop_.load()->wake();
    errno = saved;
  }

  static inline std::atomic<const kube::EventLoop*> loop_;
  static inline std::atomic<bool> stop_;
  static inline std::atomic<bool> compare_;
};

kube::Connection connection_for(const std::string& kubeconfig, const std::string& context) {
  if (kubeconfig.empty() && context.empty()) {
    if (std::optional<kube::Connection> connection = kube::in_cluster_connection()) return *connection;
  }
  return kube::read_kubeconfig(kubeconfig, context);
}

// One replica, from its first list to giving up its Lease.
class Replica {
 public:
  Replica(const Settings& settings, const std::shared_ptr<kube::Credentials>& credentials)
      : metrics_(settings, kube::host_of(credentials->connection().server)),
        client_(loop_, credentials,
                {.observe = [this](const auto& request,
                                   const auto& reply) { metrics_.request_ended(request, reply); }}),
        elector_(settings, credentials, [this] { loop_.wake(); }),
        scheduler_(settings, client_, metrics_, elector_),
        watches_(client_, parts().mirror, metrics_, settings.configuration.release) {}

  const SchedulerParts& parts() const { return scheduler_.parts(); }

  StatusServer::Sources status_sources() const {
    return {.is_alive = [this] { return Clock::now() - last_turn_.load() < kLongestHealthyTurn; },
            .is_ready = [this] { return is_ready_ && elector_.is_vouched_for(); },
            .metrics = [this] { return metrics_.text(); }};
  }

  void run() {
    while (!Signals::should_stop() && !watches_.has_every_list()) turn();
    if (Signals::should_stop()) return;
    log(Level::info, "the cache is ready",
        JsonWriter()
            .add("nodes", parts().mirror.count(Kind::Node))
            .add("pods", parts().mirror.count(Kind::Pod)));
    warn_if_version_differs(client_, parts().settings.configuration.release);
    is_ready_ = true;
    elector_.start();
    while (!Signals::should_stop()) {
      follow_election();
      follow_restores();
      if (parts().fence()) lead();
      turn();
    }
    is_ready_ = false;
    shut_down();
  }

 private:
  void turn() {
    scheduler_.carry_out(watches_.has_every_list());
    report_health();
    if (Signals::should_compare()) compare_with_server(parts());
    const Clock::time_point last = last_turn_;
    if (scheduler_.has_backlog()) std::this_thread::sleep_until(last + kShortestBusyTurn);
    last_turn_ = Clock::now();
    loop_.turn(kLongestWait);
    report_health();
  }

  void report_health() {
    const bool is_stale = watches_.is_stale();
    if (is_stale && !was_stale_) log(Level::warning, "a watch is stale");
    was_stale_ = is_stale;
    elector_.vouch(is_stale ? Clock::time_point() : Clock::now() + kLongestLeadingTurn,
                   scheduler_.has_open_bindings());
    watches_.update_metrics();
  }

  void follow_restores() {
    if (!watches_.went_backwards()) return;
    log(Level::warning, "listing every kind again, as versions went backwards");
    watches_.list_again();
    scheduler_.retry_all();
  }

  void follow_election() {
    if (const Elector::Term term = elector_.term(); term != parts().fence.term) {
      scheduler_.begin_term(term);
      // A warm cache may lack the last leader's last writes, or hold what a restored etcd has lost.
      if (term != Elector::kNoTerm && elector_.had_predecessor()) watches_.list_again();
    }
    if (parts().fence() == leads_) return;
    leads_ = !leads_;
    metrics_.set_leader(leads_);
    log(leads_ ? Level::info : Level::warning, leads_ ? "started leading" : "stopped leading");
  }

  void lead() {
    // The gang's CustomResourceDefinition may be newer than our last look for it.
    if (Clock::now() >= next_look_for_gangs_ && scheduler_.has_new_gang()) {
      next_look_for_gangs_ = Clock::now() + std::chrono::seconds(5);
      watches_.look_for_absent_kinds();
    }
    if (watches_.is_current() && !was_stale_) scheduler_.decide();
  }

  void shut_down() {
    log(Level::info, "stopping");
    scheduler_.wind_down();
    turn_while(kTimeToFinishBindings, [&] { return scheduler_.has_open_bindings(); });
    turn_while(kTimeToFinishReports, [&] { return !scheduler_.is_idle(); });
    // While a binding is in doubt, the next leader had better wait out the Lease.
    elector_.stop(!scheduler_.has_open_bindings());
    log(Level::info, "stopped");
  }

  void turn_while(Clock::duration longest, const std::function<bool()>& is_unfinished) {
    const Clock::time_point deadline = Clock::now() + longest;
    while (is_unfinished() && parts().fence() && Clock::now() < deadline) turn();
  }

  kube::EventLoop loop_;
  Signals signals_{loop_};
  Metrics metrics_;
  kube::ApiClient client_;
  Elector elector_;
  Scheduler scheduler_;
  Watches watches_;
  std::atomic<Clock::time_point> last_turn_ = Clock::now();
  std::atomic<bool> is_ready_ = false;
  bool leads_ = false;
  bool was_stale_ = false;
  Clock::time_point next_look_for_gangs_;
};

}  // namespace

void serve(ServeOptions options) {
  set_verbose(options.verbose);
  std::optional<std::string> configuration;
  if (!options.config_path.empty()) configuration = kube::read_file(options.config_path);
  if (options.kubernetes_version == "auto") {
    options.kubernetes_version =
        ask_for_version(connection_for(kubeconfig_path(options, configuration), options.context));
  }
  const Settings settings = make_settings(options, configuration);
  const auto credentials =
      std::make_shared<kube::Credentials>(connection_for(settings.kubeconfig, options.context));
  // This throws if the credentials cannot be had. At the start that is a mistake, and waiting will not mend
  // it.
  credentials->identity();

  Replica replica(settings, credentials);
  JsonWriter about;
  about.add("version", version()).add("schedulerName", settings.scheduler_name);
  about.add("kubernetesVersion", settings.configuration.release.version.release_name());
  about.add("server", kube::host_of(credentials->connection().server));
  std::optional<StatusServer> status;
  if (!options.listen.empty())
    about.add("port", status.emplace(options.listen, replica.status_sources()).port());
  log(Level::info, "starting", about);

  std::vector<std::string> warnings = replica.parts().mirror.cluster().warnings();
  warnings.insert(warnings.end(), settings.warnings.begin(), settings.warnings.end());
  if (credentials->connection().tls.insecure)
    warnings.emplace_back("the server's certificate is not verified");
  for (const std::string& warning : warnings)
    log(Level::warning, "the configuration is odd", JsonWriter().add("warning", warning));
  replica.run();
}

}  // namespace stowage::live
