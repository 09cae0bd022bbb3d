#ifndef STOWAGE_C_H
#define STOWAGE_C_H

// The C interface of stowage. Each call does what its namesake in stowage/cluster.h does, under the same
// rules for threads.
//
// - A call that can fail returns NULL, or an error that the caller frees. It has then changed nothing, and
//   its outputs are NULL or 0. No exception leaves the library.
// - Free each handle with its own _free function, which accepts NULL. Handles may be freed in any order.
// - Text ends with a zero byte, unless a size comes with it. Text that a handle returns lasts as long as
//   the handle does.
// - An output may be NULL if it is not wanted, and options may be NULL for the defaults.
// - A parameter called `pod` is a UID, or "namespace/name".

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct stowage_session stowage_session;        // A cluster, a transaction or a trial.
typedef struct stowage_batch stowage_batch;            // The pods that a change left waiting.
typedef struct stowage_placements stowage_placements;  // One row for each pod.
typedef struct stowage_strings stowage_strings;        // A list of texts.
typedef struct stowage_stop stowage_stop;              // Ends a call from another thread.
typedef struct stowage_error stowage_error;

const char* stowage_version(void);

// ---- Errors, texts and stopping

typedef enum stowage_code {
  STOWAGE_OK = 0,
  STOWAGE_INVALID_INPUT = 1,
  STOWAGE_NOT_FOUND = 2,
  STOWAGE_REJECTED = 3,      // The API server would refuse the pod.
  STOWAGE_CONFLICT = 4,      // The pod or the transaction is not in a state that allows the call.
  STOWAGE_UNANSWERABLE = 5,  // The pod is skipped or unknown, or an extender failed.
  STOWAGE_INTERNAL = 100,    // Such as running out of memory. Free the cluster.
} stowage_code;

stowage_code stowage_error_code(const stowage_error* error);
const char* stowage_error_text(const stowage_error* error);
void stowage_error_free(stowage_error* error);

size_t stowage_strings_size(const stowage_strings* strings);
const char* stowage_strings_at(const stowage_strings* strings, size_t index);  // NULL past the end.
void stowage_strings_free(stowage_strings* strings);

void stowage_json_free(char* json);

stowage_error* stowage_stop_new(stowage_stop** stop);
void stowage_stop_request(stowage_stop* stop);
void stowage_stop_free(stowage_stop* stop);

// ---- Clusters and transactions

// What stowage_apply() and placing its batch do. Any of the bits plays Kubernetes' controllers.
typedef enum stowage_applying {
  STOWAGE_CONTROLLERS = 1,  // Rollouts, autoscalers, hooks, and claims that bind at once.
  STOWAGE_REPLACE = 2,      // Old pods vanish, and all of a workload's pods are placed afresh.
  STOWAGE_HPA_MAX = 4,      // Autoscalers ask for their maximum.
} stowage_applying;

// Set `size` to the size of the struct, so that fields can be added. Zero is the default of all the others.
typedef struct stowage_options {
  size_t size;
  const char* configuration;  // A KubeSchedulerConfiguration as JSON or YAML.
  const char* const* adopt;   // Scheduler names whose pods go to the first profile.
  size_t adopt_count;
  uint64_t seed;
  int threads;
  bool use_seed;
  bool no_cache;
  char unused[2];                  // Never read: older callers have padding here. New fields go below.
  const char* kubernetes_version;  // From "1.31" to "1.37". NULL is 1.34.
  const char* feature_gates;       // "A=true,B=false"
  uint64_t applying;               // Bits of stowage_applying.
  const char*
      admission_plugins;  // To turn on, or with a '-' off: "ExtendedResourceToleration,-PodNodeSelector"
  // These two need `applying`. More rows for the table of custom kinds, as JSON or YAML; and the kinds that
  // make no pods, as "Kind,Kind.group".
  const char* kinds;
  const char* ignored_kinds;
} stowage_options;

stowage_error* stowage_cluster_new(const stowage_options* options, stowage_session** cluster,
                                   stowage_strings** warnings);
// Rolls back a transaction that is still open.
void stowage_session_free(stowage_session* session);

stowage_error* stowage_begin(stowage_session* cluster, stowage_session** transaction);
stowage_error* stowage_trial(const stowage_session* cluster, stowage_session** trial);
stowage_error* stowage_savepoint(stowage_session* transaction, uint64_t* savepoint);
stowage_error* stowage_rollback_to(stowage_session* transaction, uint64_t savepoint);
stowage_error* stowage_commit(stowage_session* transaction);
stowage_error* stowage_rollback(stowage_session* transaction);

// ---- Objects, as JSON or YAML

stowage_error* stowage_put(stowage_session* session, const char* bytes, size_t size, stowage_batch** batch);
// As `kubectl apply`: workloads become pods, and quotas count. `default_namespace` may be NULL.
stowage_error* stowage_apply(stowage_session* session, const char* bytes, size_t size,
                             const char* default_namespace, stowage_batch** batch);
// Several inputs at once, as the fields of a question give them: {"state": [...], "apply": [...]}. A pod that
// the API server would refuse is left out, and gets a `rejected` row when the batch is placed.
stowage_error* stowage_load(stowage_session* session, const char* inputs, size_t size, stowage_batch** batch);
stowage_error* stowage_remove(stowage_session* session, const char* kind, const char* ns, const char* name,
                              bool* found);
stowage_error* stowage_remove_pod(stowage_session* session, const char* pod, bool* found);
stowage_error* stowage_displace(stowage_session* session, const char* node, stowage_batch** batch);

size_t stowage_batch_size(const stowage_batch* batch);
const stowage_strings* stowage_batch_warnings(const stowage_batch* batch);
void stowage_batch_free(stowage_batch* batch);

// ---- Placing

typedef enum stowage_preemption {
  STOWAGE_EVICT = 0,
  STOWAGE_NOMINATE = 1,
  STOWAGE_REPORT = 2,
} stowage_preemption;

typedef struct stowage_place_options {
  size_t size;  // As in stowage_options.
  const stowage_stop* stop;
  double timeout_seconds;
  void (*progress)(void* context, size_t attempts, size_t pods);
  void* progress_context;
  int preemption;  // A stowage_preemption.
  bool no_retry;
  bool no_messages;
  char unused[2];  // Never read: older callers have padding here. New fields go below.
} stowage_place_options;

// Those pods of the batch that still wait or, if it is NULL, every waiting pod.
stowage_error* stowage_place(stowage_session* session, const stowage_batch* batch,
                             const stowage_place_options* options, stowage_placements** placements);
stowage_error* stowage_place_pods(stowage_session* session, const char* const* pods, size_t count,
                                  const stowage_place_options* options, stowage_placements** placements);

stowage_error* stowage_assume(stowage_session* session, const char* pod, const char* node);
stowage_error* stowage_confirm(stowage_session* session, const char* pod, bool* found);
stowage_error* stowage_forget(stowage_session* session, const char* pod, bool* found);
stowage_error* stowage_nominate(stowage_session* session, const char* pod, const char* node);

size_t stowage_placements_size(const stowage_placements* placements);
bool stowage_placements_all_placed(const stowage_placements* placements);
bool stowage_placements_stopped(const stowage_placements* placements);
// These four return NULL past the last row, and "" where a row has no such text.
const char* stowage_placements_pod(const stowage_placements* placements, size_t row);
const char* stowage_placements_status(const stowage_placements* placements, size_t row);
const char* stowage_placements_node(const stowage_placements* placements, size_t row);
const char* stowage_placements_message(const stowage_placements* placements, size_t row);
// Every field of every row, victims included.
stowage_error* stowage_placements_json(const stowage_placements* placements, char** json);
// {"workloads": [...], "warnings": [...]}, if the cluster plays the controllers.
stowage_error* stowage_placements_workloads(const stowage_placements* placements, char** json);
void stowage_placements_free(stowage_placements* placements);

// ---- Questions

// Any question of the command line, plans included, such as {"question": "what-if", "drain": ["node-7"]}. The
// answer is that of `-o json`, and schema.json has the fields of both. It changes nothing, and reads only the
// stop, the timeout and the progress of `options`.
stowage_error* stowage_ask(const stowage_session* session, const char* question, size_t size,
                           const stowage_place_options* options, char** json);

stowage_error* stowage_feasible_nodes(const stowage_session* session, const char* pod,
                                      stowage_strings** nodes);
stowage_error* stowage_explain(const stowage_session* session, const char* pod, char** json);
// Reads only the stop, the timeout and the progress of `options`.
stowage_error* stowage_count_copies(const stowage_session* session, const char* pod, size_t limit,
                                    const stowage_place_options* options, size_t* copies);
stowage_error* stowage_nodes(const stowage_session* session, stowage_strings** nodes);
// The pods on a node or, if it is NULL, all pods.
stowage_error* stowage_pods(const stowage_session* session, const char* node, char** json);
stowage_error* stowage_find_pod(const stowage_session* session, const char* pod, char** json);  // Or "null".
stowage_error* stowage_self_check(const stowage_session* session, stowage_strings** differences);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
