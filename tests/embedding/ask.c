// usage: ask STATE_FILE QUESTION. Prints the answer of the C interface.
#include <stdio.h>
#include <stowage/c.h>
#include <string.h>

int main(int argc, char** argv) {
  static char state[1 << 20];
  FILE* file = argc == 3 ? fopen(argv[1], "rb") : NULL;
  if (file == NULL) return 2;
  const size_t size = fread(state, 1, sizeof state, file);
  fclose(file);

  stowage_session* cluster = NULL;
  char* answer = NULL;
  stowage_error* error = stowage_cluster_new(NULL, &cluster, NULL);
  if (error == NULL) error = stowage_put(cluster, state, size, NULL);
  if (error == NULL) error = stowage_ask(cluster, argv[2], strlen(argv[2]), NULL, &answer);
  puts(error == NULL ? answer : stowage_error_text(error));
  stowage_error_free(error);
  stowage_json_free(answer);
  stowage_session_free(cluster);
  return 0;
}
