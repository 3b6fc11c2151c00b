// What is wrong or doubtful in the scenes that a network is given. Every interface asks here, so
// all give the same errors and notices.
#pragma once

#include "net/net.h"

// Refuses scenes that lack something that the network has learned to rely on.
bool net_check_scenes(const Net *net, const Scenes *scenes, Job *job);

// Before learning: those checks, and that every scene has a label.
bool net_check_lesson(const Net *net, const Scenes *scenes, Job *job);
// Before learning a user's own scenes, or merging views of this size, where nothing varies sizes on
// purpose. Refuses what seems to be in other units than the views that the network has.
bool net_check_units(const Net *net, double size, Job *job);

// Before recalling a user's own scenes: the first checks, and that their types are known.
bool net_check_questions(const Net *net, const Scenes *scenes, Job *job);

// Says so if the gate, pruning or forgetting has left the synapses silent.
void net_mention_silence(const Net *net, Job *job);
