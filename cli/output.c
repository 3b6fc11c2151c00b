#include "cli/output.h"

#include <unistd.h>

#include "cli/fail.h"
#include "cli/terminal.h"

DendexClaim *output_claim(const char *command, const Options *options, DendexJob *job) {
  if (!options->out) usage_error(command, "%s needs --out NET.h5", command);
  DendexClaim *claim = dendex_claim_new(options->out, job);
  if (!claim || options->force || access(options->out, F_OK) != 0) return claim;
  (void)fail(job, "%s exists; use --force to replace it", options->out);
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
