// The front end that leaves features as they are.
#include "vision/front_end.h"

// A type or an angle that training never saw is dropped, since it would keep tiles from matching.
static bool perceive(const void *own, void *scratch, Perceiving how, Percept *percept) {
  (void)own;
  FeatureMap given = percept->features = percept->given;
  size_t count = (size_t)given.count;
  bool types = how.ignores_types && features_have_trait(given.at, count, TRAIT_TYPE);
  bool angles = how.ignores_angles && features_have_trait(given.at, count, TRAIT_ANGLE);
  if (!types && !angles) return true;
  Features *plain = scratch;
  if (!features_copy(plain, &percept->features)) return false;
  for (size_t i = 0; i < count; i++) {
    if (types) plain->at[i].type = 0;
    if (angles) plain->at[i].angle = NAN;
  }
  return true;
}

static void free_scratch(void *scratch) { free(((Features *)scratch)->at); }

const FrontEnd point_front_end = {
    {"points", "Attends to features as they are.", .gives = POINTS | FREE_FIXATIONS | WARPABLE,
     .scratch_size = sizeof(Features), .free_scratch = free_scratch},
    perceive,
    .lack = "too few features",
    .advice =
        "A configuration needs as many as the smallest of dendrite.sizes, each over a tile from "
        "the others; set smaller sizes (as in --set 'dendrite.sizes=[3,4]') or a smaller "
        "dendrite.tile"};
