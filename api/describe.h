// The pieces of JSON that inspections share. Each is NULL if memory runs out.
#pragma once

#include "base/json.h"
#include "net/activity.h"

// Passes a finished description on, unless memory ran out or the checkpoint is damaged.
json_t *description_checked(const Net *net, json_t *description, Job *job);

json_t *describe_features(FeatureMap map);
// Its id, pool, size and n(u).
json_t *describe_unit(const Net *net, uint64_t unit);
// The same, with n(u,q) and the posterior.
json_t *describe_synapse(const Net *net, uint64_t unit, uint32_t object);
// A firing of the activity's scene: its features, where the shifter put them, and its tiles.
json_t *describe_firing(Activity *activity, const Firing *firing);
