// Progress, notices and Ctrl-C.
#pragma once

#include <dendex.h>

// A job that draws a progress bar if standard error is a terminal, and stops cleanly on a signal.
DendexJob terminal_job(int threads);
void terminal_clear_bar(void);
// Ends the process by the signal that stopped the job, if one did, so that a calling script stops
// too.
void terminal_resend_signal(void);
