#include "net/net.h"

#include <string.h>

#include "dendrite/wiring.h"
#include "learn/merge.h"
#include "net/lesion.h"
#include "net/settings.h"

static const Param params[] = {
    {PARAM(Net, seed), PARAM_INTEGER, "1", "The source of all randomness.", 0, 0x1p53},
    {0},
};

static const Saved saved[] = {
    {"objects", offsetof(Net, names), KIND_TEXT, "The objects' names, in UTF-8."},
    {"traits", offsetof(Net, traits), KIND_UNSIGNED,
     "Whether the features have types, and angles."},
    {0},
};

static const Stage whole_stage = {"", params, saved, (const Target[]){{0}},
                                  (const Probe *const[]){NULL}};

static const Stage viewing_stage = {"views", viewing_params, (const Saved[]){{0}},
                                    (const Target[]){{0}}, (const Probe *const[]){NULL}};

const Part net_parts[PART_COUNT] = {
    {&whole_stage, 0},
    {&vision_stage, offsetof(Net, vision)},
    {&viewing_stage, offsetof(Net, viewing)},
    {&warp_stage, offsetof(Net, warping)},
    {&shifter_stage, offsetof(Net, shifter)},
    {&dendrite_stage, offsetof(Net, dendrites)},
    {&learn_stage, offsetof(Net, memory)},
    {&verify_stage, offsetof(Net, verifier)},
    {&elastic_stage, offsetof(Net, elastic)},
    {&projection_stage, offsetof(Net, projection)},
    {&search_stage, offsetof(Net, search)},
};

Net *net_new(Job *job) {
  Net *net = calloc(1, sizeof *net);
  if (!net) return no_memory(job);
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    params_preset(part->stage->params, net_member(net, part, 0));
  return net;
}

void net_configure(Net *net) {
  DendriteParams *dendrite = &net->dendrites.params;
  // A pair that has been made 1 long has a radius of a half.
  if (isnan(dendrite->tile) && net->shifter.params.frame == FRAME_PAIR_SCALE)
    dendrite->tile = dendrite->tile_share / 2;
  if (isnan(dendrite->tile) && net->shifter.params.standardize)
    dendrite->tile = dendrite->tile_share;
  shifter_build(&net->shifter, isnan(dendrite->tile) ? 1 : dendrite->tile);
  dendrites_build(&net->dendrites, net->shifter.params.frame);
  net->viewing.placed = shifter_sees_chains(&net->shifter);
}

bool net_build(Net *net, Job *job) {
  if (!settings_check(net, job)) return false;
  net_configure(net);
  if (!array_new(&net->names, KIND_TEXT, 1, 0) ||
      !array_new(&net->traits, KIND_UNSIGNED, 1, TRAITS))
    return fail_memory(job);
  return wiring_build(&net->dendrites, (uint64_t)net->seed, job) &&
         matrix_merge(&net->memory.matrix, &(Merge){.shape = net_shape(net, 0)}, job) &&
         views_join(&net->verifier.views, NULL, 0, 0, job);
}

Net *net_new_like(const Net *model, Job *job) {
  Net *net = net_new(job);
  Text settings = {0};
  settings_format(model, &settings);
  char *text = text_release(&settings, job);
  bool ok = net && text && settings_parse(net, text, job) && net_build(net, job);
  free(text);
  if (ok) return net;
  net_free(net);
  return NULL;
}

void net_free(Net *net) {
  if (!net) return;
  net_heal(net);
  wiring_free(&net->dendrites);
  matrix_free(&net->memory.matrix);
  array_free(&net->memory.coefficients);
  views_free(&net->verifier.views);
  array_free(&net->names);
  array_free(&net->traits);
  store_close(net->store);
  free(net);
}

bool net_find_object(const Net *net, const char *name, uint32_t *object, Job *job) {
  for (*object = 0; *object < net_object_count(net); ++*object)
    if (strcmp(net_object_name(net, *object), name) == 0) return true;
  for (*object = 0; *object < net_object_count(net); ++*object)
    if (names_are_equivalent(net_object_name(net, *object), name)) return true;
  Nearest nearest = {.wanted = name};
  for (size_t i = 0; i < net_object_count(net); i++)
    nearest_offer(&nearest, net_object_name(net, i));
  return nearest_refuse(&nearest, "object", job);
}

bool net_intern_names(const Net *net, Names *names) {
  uint32_t number;
  for (size_t i = 0; i < net_object_count(net); i++)
    if (!names_intern_spelling(names, net_object_name(net, i), &number) || number != i)
      return false;
  return true;
}

bool features_have_trait(const Feature *features, size_t count, Trait trait) {
  for (size_t i = 0; i < count; i++)
    if (trait == TRAIT_TYPE ? features[i].type != 0 : !isnan(features[i].angle)) return true;
  return false;
}
