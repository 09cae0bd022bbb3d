// bin/stowage of a bundle. It runs libexec/stowage, which finds its libraries relative to itself. The loader
// asks /proc where a program is, so where there is no /proc it has to be told.
#define _GNU_SOURCE

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argc;
  char path[PATH_MAX + sizeof "/../libexec/stowage"];
  if (realpath((const char*)getauxval(AT_EXECFN), path) == NULL) {
    perror("error: stowage cannot find its own folder");
    return 2;
  }
  strcpy(strrchr(path, '/'), "/../libexec");
  if (access("/proc/self/exe", F_OK) != 0) setenv("LD_ORIGIN_PATH", path, 1);
  execv(strcat(path, "/stowage"), argv);
  perror(path);
  return 2;
}
