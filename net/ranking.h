// Recognition in photographs (Beis and Lowe, section 3.1). Every chain is indexed first. Each unit
// that it stirs is a proposal, and proposals go to MATCH the most probable first.
#pragma once

#include "net/recall.h"

// Keeps the proposals of the chain that has just fired.
void ranking_hear(Activity *activity, Volley volley);

// A full pass tries each leading object's proposals. A search tries all, until an object is
// detected.
void ranking_recall(Activity *activity, const Query *query);
