// Would this Deployment fit? Asked in a trial, so that the cluster stays as it is.

#include <stdio.h>
#include <stdlib.h>
#include <stowage/c.h>
#include <string.h>

static const char nodes[] =
    "apiVersion: v1\n"
    "kind: NodeList\n"
    "items:\n"
    "- {metadata: {name: node-1}, status: {allocatable: {cpu: 4, memory: 16Gi, pods: 110}}}\n"
    "- {metadata: {name: node-2}, status: {allocatable: {cpu: 8, memory: 32Gi, pods: 110}}}\n";

static const char deployment[] =
    "apiVersion: apps/v1\n"
    "kind: Deployment\n"
    "metadata: {name: cart}\n"
    "spec:\n"
    "  replicas: 4\n"
    "  selector: {matchLabels: {app: cart}}\n"
    "  template:\n"
    "    metadata: {labels: {app: cart}}\n"
    "    spec: {containers: [{name: cart, image: cart, resources: {requests: {cpu: 3}}}]}\n";

static void check(stowage_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "error %d: %s\n", stowage_error_code(error), stowage_error_text(error));
  stowage_error_free(error);
  exit(EXIT_FAILURE);
}

int main(void) {
  stowage_session* cluster = NULL;
  check(stowage_cluster_new(NULL, &cluster, NULL));
  check(stowage_put(cluster, nodes, strlen(nodes), NULL));

  stowage_session* trial = NULL;
  stowage_batch* batch = NULL;
  stowage_placements* rows = NULL;
  const stowage_place_options options = {.size = sizeof options, .timeout_seconds = 60};
  check(stowage_trial(cluster, &trial));
  check(stowage_apply(trial, deployment, strlen(deployment), "shop", &batch));
  check(stowage_place(trial, batch, &options, &rows));

  for (size_t row = 0; row < stowage_placements_size(rows); ++row) {
    printf("%s: %s %s%s\n", stowage_placements_pod(rows, row), stowage_placements_status(rows, row),
           stowage_placements_node(rows, row), stowage_placements_message(rows, row));
  }
  puts(stowage_placements_all_placed(rows) ? "it fits" : "it does not fit");

  stowage_placements_free(rows);
  stowage_batch_free(batch);
  stowage_session_free(trial);
  stowage_session_free(cluster);
  return EXIT_SUCCESS;
}
