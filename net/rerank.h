// The search for a figure that may be bent.
#pragma once

#include "net/recall.h"

void net_rerank(Activity *activity, const Query *query);
