// Grows the kd-tree wiring from a network's views, and fits its coefficients.
#pragma once

#include "net/net.h"

// It depends on the views alone, so training in parts equals training at once.
bool net_find_centres(const Net *net, const Views *views, Centres *centres, Array *coefficients,
                      Job *job);
