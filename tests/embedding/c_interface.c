// The C interface, from C.

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stowage/c.h>
#include <string.h>

#define OK(call) expect(STOWAGE_OK, call, __LINE__)
#define FAILS(code, call) expect(code, call, __LINE__)
#define SAME(text, expected) assert(strcmp(text, expected) == 0)

static void expect(stowage_code code, stowage_error* error, int line) {
  if (stowage_error_code(error) != code) fprintf(stderr, "line %d: %s\n", line, stowage_error_text(error));
  assert(stowage_error_code(error) == code);
  assert((code == STOWAGE_OK) == (*stowage_error_text(error) == '\0'));
  stowage_error_free(error);
}

static void expect_json(char* json, const char* part) {
  if (strstr(json, part) == NULL) fprintf(stderr, "%s\nlacks %s\n", json, part);
  assert(strstr(json, part) != NULL);
  stowage_json_free(json);
}

static size_t count(stowage_strings* strings) {
  const size_t size = stowage_strings_size(strings);
  assert(stowage_strings_at(strings, size) == NULL);
  stowage_strings_free(strings);
  return size;
}

static void put_pod(stowage_session* session, const char* name, int priority, stowage_batch** batch) {
  char text[300];
  const int size = snprintf(text, sizeof text,
                            "{apiVersion: v1, kind: Pod, metadata: {name: %s, uid: uid-%s}, spec: "
                            "{priority: %d, containers: [{name: c, resources: {requests: {cpu: 3}}}]}}",
                            name, name, priority);
  OK(stowage_put(session, text, (size_t)size, batch));
}

static stowage_session* two_nodes(void) {
  static const char nodes[] =
      "apiVersion: v1\nkind: NodeList\nitems:\n"
      "- {metadata: {name: a}, status: {allocatable: {cpu: 4, pods: 9}}}\n"
      "- {metadata: {name: b}, status: {allocatable: {cpu: 4, pods: 9}}}\n";
  const stowage_options options = {.size = sizeof options, .threads = 1};
  stowage_session* cluster = NULL;
  OK(stowage_cluster_new(&options, &cluster, NULL));
  OK(stowage_put(cluster, nodes, strlen(nodes), NULL));
  return cluster;
}

static void test_placing(void) {
  stowage_session* cluster = two_nodes();
  stowage_batch* batch = NULL;
  put_pod(cluster, "one", 0, &batch);
  assert(stowage_batch_size(batch) == 1);

  stowage_strings* strings = NULL;
  size_t copies = 0;
  char* json = NULL;
  OK(stowage_feasible_nodes(cluster, "uid-one", &strings));
  SAME(stowage_strings_at(strings, 1), "b");
  assert(count(strings) == 2);
  OK(stowage_count_copies(cluster, "uid-one", 9, NULL, &copies));
  assert(copies == 2);
  OK(stowage_explain(cluster, "default/one", &json));
  expect_json(json, "\"nodes\":[{\"name\":\"a\",\"feasible\":true,\"scores\":[{\"plugin\":");

  stowage_placements* rows = NULL;
  OK(stowage_place(cluster, batch, NULL, &rows));
  stowage_batch_free(batch);
  bool found = false;
  OK(stowage_confirm(cluster, "uid-one", &found));
  assert(found);
  OK(stowage_forget(cluster, "uid-one", &found));
  assert(!found);
  OK(stowage_pods(cluster, "a", &json));
  expect_json(json, "[{\"namespace\":\"default\",\"name\":\"one\",\"uid\":\"uid-one\",\"node\":\"a\",");
  OK(stowage_self_check(cluster, &strings));
  assert(count(strings) == 0);

  stowage_session_free(cluster);  // The rows outlive it.
  assert(stowage_placements_size(rows) == 1 && stowage_placements_all_placed(rows));
  SAME(stowage_placements_pod(rows, 0), "default/one");
  SAME(stowage_placements_status(rows, 0), "placed");
  SAME(stowage_placements_node(rows, 0), "a");
  SAME(stowage_placements_message(rows, 0), "");
  assert(stowage_placements_node(rows, 1) == NULL);
  stowage_placements_free(rows);
}

static void test_preemption(void) {
  stowage_session* cluster = two_nodes();
  OK(stowage_remove(cluster, "Node", NULL, "b", NULL));
  put_pod(cluster, "low", 0, NULL);
  OK(stowage_assume(cluster, "uid-low", "a"));
  put_pod(cluster, "high", 5, NULL);

  const char* const pods[] = {"uid-high"};
  const stowage_place_options options = {.size = sizeof options, .preemption = STOWAGE_NOMINATE};
  stowage_placements* rows = NULL;
  char* json = NULL;
  OK(stowage_place_pods(cluster, pods, 1, &options, &rows));
  OK(stowage_placements_json(rows, &json));
  expect_json(json, "\"victims\":[\"default/low\"],\"nominatedNode\":\"a\"");
  stowage_placements_free(rows);
  stowage_session_free(cluster);
}

static void test_transactions(void) {
  stowage_session* cluster = two_nodes();
  stowage_session* transaction = NULL;
  uint64_t savepoint = 0;
  char* json = NULL;
  OK(stowage_begin(cluster, &transaction));
  put_pod(transaction, "kept", 0, NULL);
  OK(stowage_savepoint(transaction, &savepoint));
  OK(stowage_remove_pod(transaction, "uid-kept", NULL));
  OK(stowage_rollback_to(transaction, savepoint));
  OK(stowage_find_pod(cluster, "uid-kept", &json));
  expect_json(json, "null");
  FAILS(STOWAGE_CONFLICT, stowage_remove(cluster, "Node", NULL, "a", NULL));
  OK(stowage_commit(transaction));
  FAILS(STOWAGE_CONFLICT, stowage_rollback(transaction));
  stowage_session_free(transaction);
  OK(stowage_find_pod(cluster, "uid-kept", &json));
  expect_json(json, "\"waiting\":true");
  stowage_session_free(cluster);
}

static void stop_at_once(void* stop, size_t attempts, size_t pods) {
  assert(attempts == 0 && pods == 1);
  stowage_stop_request(stop);
}

static void test_stopping(void) {
  stowage_session* cluster = two_nodes();
  put_pod(cluster, "one", 0, NULL);
  stowage_stop* stop = NULL;
  OK(stowage_stop_new(&stop));
  stowage_place_options options = {
      .size = sizeof options, .stop = stop, .progress = stop_at_once, .progress_context = stop};
  stowage_placements* rows = NULL;
  OK(stowage_place(cluster, NULL, &options, &rows));
  assert(stowage_placements_stopped(rows));
  SAME(stowage_placements_status(rows, 0), "untried");
  stowage_placements_free(rows);

  options.size = offsetof(stowage_place_options, stop);  // As from a header that had no other field.
  OK(stowage_place(cluster, NULL, &options, &rows));
  assert(stowage_placements_all_placed(rows));
  stowage_placements_free(rows);
  stowage_stop_free(stop);
  stowage_session_free(cluster);
}

static void test_misuse(void) {
  stowage_session* cluster = two_nodes();
  stowage_session* other = cluster;
  const stowage_options wrong = {.size = sizeof wrong, .configuration = "kind: Other"};
  FAILS(STOWAGE_INVALID_INPUT, stowage_cluster_new(&wrong, &other, NULL));
  assert(other == NULL);
  FAILS(STOWAGE_INVALID_INPUT, stowage_put(NULL, "", 0, NULL));
  FAILS(STOWAGE_INVALID_INPUT, stowage_put(cluster, NULL, 1, NULL));
  FAILS(STOWAGE_INVALID_INPUT, stowage_put(cluster, "{\"kind\":", 8, NULL));
  FAILS(STOWAGE_INVALID_INPUT, stowage_commit(cluster));
  FAILS(STOWAGE_INVALID_INPUT, stowage_place(cluster, NULL, &(stowage_place_options){.size = 0}, NULL));
  const stowage_place_options unknown = {.size = sizeof unknown, .preemption = 9};
  FAILS(STOWAGE_INVALID_INPUT, stowage_place(cluster, NULL, &unknown, NULL));
  FAILS(STOWAGE_NOT_FOUND, stowage_displace(cluster, NULL, NULL));
  FAILS(STOWAGE_NOT_FOUND, stowage_nominate(cluster, "uid-none", "a"));
  stowage_session_free(cluster);
  stowage_session_free(NULL);
}

static void test_releases(void) {
  stowage_session* cluster = NULL;
  stowage_options options = {.size = sizeof options, .kubernetes_version = "1.30"};
  FAILS(STOWAGE_INVALID_INPUT, stowage_cluster_new(&options, &cluster, NULL));
  options.kubernetes_version = "v1.35.2";
  options.feature_gates = "DynamicResourceAllocation=false";  // 1.35 has locked it.
  FAILS(STOWAGE_INVALID_INPUT, stowage_cluster_new(&options, &cluster, NULL));
  options.kubernetes_version = NULL;
  OK(stowage_cluster_new(&options, &cluster, NULL));
  stowage_session_free(cluster);
}

static void test_custom_kinds(void) {
  static const char release[] =
      "{apiVersion: example.com/v1, kind: Cache, metadata: {name: a}}\n---\n"
      "{apiVersion: example.com/v1, kind: Search, metadata: {name: b}, spec: {containers: [{name: c}]}}";
  stowage_options options = {.size = sizeof options,
                             .applying = STOWAGE_CONTROLLERS,
                             .admission_plugins = "NoSuchPlugin",
                             .kinds = "kinds: [{group: example.com, kind: Cache, unknown: it is new}]",
                             .ignored_kinds = "Other,Search"};
  stowage_session* cluster = NULL;
  FAILS(STOWAGE_INVALID_INPUT, stowage_cluster_new(&options, &cluster, NULL));
  options.admission_plugins = "ExtendedResourceToleration";
  OK(stowage_cluster_new(&options, &cluster, NULL));
  stowage_batch* batch = NULL;
  stowage_placements* placements = NULL;
  char* json = NULL;
  OK(stowage_apply(cluster, release, sizeof release - 1, NULL, &batch));
  OK(stowage_place(cluster, batch, NULL, &placements));
  OK(stowage_placements_workloads(placements, &json));
  assert(strstr(json, "Search") == NULL);
  expect_json(json, "it is new");
  stowage_placements_free(placements);
  stowage_batch_free(batch);
  stowage_session_free(cluster);
}

int main(void) {
  assert(strchr(stowage_version(), '.') != NULL);
  test_placing();
  test_preemption();
  test_transactions();
  test_stopping();
  test_misuse();
  test_releases();
  test_custom_kinds();
  return 0;
}
