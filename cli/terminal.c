#include "cli/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static bool on_terminal, bar_shown;

static void catch_signal(int number) { caught = number; }

void terminal_clear_bar(void) {
  if (bar_shown) fputs("\r\033[K", stderr);
  bar_shown = false;
}

static bool is_time_to_draw(void) {
  static double drawn;
  struct timespec clock;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
  return now - drawn > 0.05 && (drawn = now);
}

static bool show_progress(void *user, const char *task, int64_t done, int64_t total) {
  (void)user;
  enum { WIDTH = 30 };
  if (on_terminal && total > 0 && is_time_to_draw()) {
    int filled = (int)(WIDTH * done / total);
    fprintf(stderr, "\r%-14.14s [%.*s%*s] %3d%%", task, filled, "##############################",
            WIDTH - filled, "", (int)(100 * done / total));
    bar_shown = true;
  }
  return !caught;
}

static void show_notice(void *user, const char *text) {
  (void)user;
  // The cells of a sweep and the rounds of a protocol would otherwise repeat one another.
  static char last[sizeof(DendexJob){0}.error];
  if (strcmp(text, last) == 0) return;
  snprintf(last, sizeof last, "%s", text);
  terminal_clear_bar();
  fprintf(stderr, "dendex: %s\n", text);
}

DendexJob terminal_job(int threads) {
  on_terminal = isatty(STDERR_FILENO);
  // A second signal ends the process at once.
  struct sigaction action = {.sa_handler = catch_signal, .sa_flags = SA_RESETHAND};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  // A file past its size limit is then an error to report, like a full disk.
  signal(SIGXFSZ, SIG_IGN);
  return (DendexJob){.threads = threads, .progress = show_progress, .notice = show_notice};
}

void terminal_resend_signal(void) {
  if (caught) raise(caught);
}
