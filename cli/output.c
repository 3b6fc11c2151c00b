#include "cli/output.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/fail.h"
#include "cli/terminal.h"

static bool is_same_file(const struct stat *file, const char *path) {
  struct stat other;
  return path && stat(path, &other) == 0 && other.st_dev == file->st_dev &&
         other.st_ino == file->st_ino;
}

// A checkpoint may sit among a folder's inputs, which pass over it.
static bool is_input_within(const char *path, const char *folder) {
  char whole[PATH_MAX], top[PATH_MAX], signature[4] = "";
  if (!realpath(path, whole) || !realpath(folder, top)) return false;
  if (strncmp(whole, top, strlen(top)) != 0 || whole[strlen(top)] != '/') return false;
  FILE *file = fopen(path, "re");
  bool checkpoint = file && fread(signature, 4, 1, file) && memcmp(signature, "\x89HDF", 4) == 0;
  if (file) fclose(file);
  return !checkpoint;
}

static bool is_read_from(const struct stat *file, const char *path, const char *input) {
  if (strcmp(input, "-") == 0) return is_same_file(file, "/dev/stdin");
  return is_same_file(file, input) || (S_ISREG(file->st_mode) && is_input_within(path, input));
}

// Even with --force, a checkpoint replaces no table or config.
static bool may_replace(const Options *options, int tables, DendexJob *job) {
  struct stat out;
  if (stat(options->out, &out) != 0) return true;
  bool is_input = is_same_file(&out, options->config);
  for (int i = 0; i < tables; i++)
    is_input |= is_read_from(&out, options->out, options->operands[i]);
  if (is_input) return fail(job, "%s is an input; choose another name for --out", options->out);
  return options->force || fail(job, "%s exists; use --force to replace it", options->out);
}

DendexClaim *output_claim(const char *command, const Options *options, int tables, DendexJob *job) {
  if (!options->out) usage_error(command, "%s needs --out NET.h5", command);
  DendexClaim *claim = dendex_claim_new(options->out, job);
  if (!claim || may_replace(options, tables, job)) return claim;
  dendex_claim_free(claim);
  return NULL;
}

bool output_save(const DendexNet *net, DendexClaim *claim, const Options *options, DendexJob *job) {
  if (!dendex_claim_save(claim, net, job)) return false;
  size_t count = dendex_net_object_count(net);
  terminal_clear_bar();
  fprintf(stderr, "dendex: wrote %s, which knows %zu object%s\n", options->out, count,
          count == 1 ? "" : "s");
  return true;
}
