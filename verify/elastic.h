// A MATCH that tolerates bending, for scenes that are one upright figure.
#pragma once

#include "verify/verify.h"

typedef struct {
  double stiffness, trust;
  int64_t candidates;
} ElasticParams;

extern const Stage elastic_stage;

// One thread's state. Free it with `free`.
typedef struct Elastic Elastic;

// NULL if memory runs out.
Elastic *elastic_new(const ElasticParams *params);

// Takes the features of `scene` that are in sight.
void elastic_see(Elastic *elastic, FeatureMap scene, Sight sight);

// The best match with a view of the object. Its pairs are added to the matcher's.
Match elastic_match(Elastic *elastic, Matcher *matcher, uint32_t object);
