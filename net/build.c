#include "net/build.h"

#include "learn/merge.h"
#include "net/lesion.h"
#include "net/settings.h"
#include "net/variants.h"

static const Param params[] = {
    {PARAM(Net, seed), PARAM_INTEGER, "1", "The source of all randomness.", 0, 0x1p53},
    {KEY(search, Net, fixations), PARAM_INTEGER, "0",
     "The most fixations in a trial, of a search or a full pass; 0 for no limit.", 0, 1e9},
    {KEY(search, Net, preview), PARAM_FLAG, "true",
     "An untimed search first heeds only the larger units and, in a crowded library, the nearest "
     "tiles. That saves time, but costs fixations, so tests and recordings never do it.",
     .needs = EVERY_BRANCH},
    {KEY(time, Net, rate), PARAM_REAL, "0",
     "Spikes a second from a fully active unit. Above 0, searches run in time.", 0, 1e5,
     .needs = FREE_FIXATIONS},
    {0},
};

static const Saved saved[] = {
    {"objects", offsetof(Net, names), KIND_TEXT, "The objects' names, in UTF-8.", .width = 1},
    {"traits", offsetof(Net, traits), KIND_UNSIGNED,
     "Whether the features have types, and angles."},
    {"views/novel_features", offsetof(Net, novelty.features), KIND_RECORD,
     "With `learn.discover`: the features of the latest scenes that were not wholly explained.",
     .optional = true},
    {"views/novel_feature_starts", offsetof(Net, novelty.starts), KIND_SIGNED,
     "Where each of those scenes' features start.", .optional = true},
    {"views/novel_codes", offsetof(Net, novelty.codes), KIND_UNSIGNED,
     "Their codes, if they are keypoints.", 2, true},
    {0},
};

static const Stage whole_stage = {"the whole network", .params = params, .saved = saved};

static void add_key(Net *net, const Param *param, void *values, const Part *part) {
  net->keys[net->key_count++] = (Key){param, values, part};
}

static void add_part(Net *net, const Stage *stage, void *own) {
  Part *part = &net->parts[net->part_count++];
  *part = (Part){stage, own, true};
  if (stage->params) params_preset(stage->params, own);
  for (const Param *param = stage->params; param && param->name; param++)
    add_key(net, param, own, part);
}

// Fails only for lack of memory.
static bool add_variants(Net *net, Seam seam) {
  const SeamTable *table = &seam_tables[seam];
  Choice *choice = &net->choices[seam];
  choice->param = (Param){table->key,
                          offsetof(Choice, asked),
                          PARAM_CHOICE,
                          table->variants[0]->name,
                          table->meaning,
                          .choices = choice->names,
                          .structural = table->structural};
  if (table->key) add_key(net, &choice->param, choice, net->parts);
  size_t names = 0;
  for (const Stage *const *variant = table->variants; *variant; variant++) {
    void *own = calloc(1, (*variant)->size + 1);
    if (!own) return false;
    add_part(net, *variant, own);
    if (!names || strcmp(choice->names[names - 1], (*variant)->name) != 0)
      choice->names[names++] = (*variant)->name;
  }
  return true;
}

enum { FIXED_STAGES = 7 };

Net *net_new(Job *job) {
  Net *net = calloc(1, sizeof *net);
  if (!net) return no_memory(job);
  net->settling = RWLOCK_OPEN;
  const Part stages[FIXED_STAGES] = {{&whole_stage, net},
                                     {&viewing_stage, &net->viewing},
                                     {&warp_stage, &net->warping},
                                     {&shifter_stage, &net->shifter},
                                     {&dendrite_stage, &net->dendrites},
                                     {&learn_stage, &net->memory},
                                     {&verify_stage, &net->verifier}};
  for (size_t i = 0; i < FIXED_STAGES; i++) add_part(net, stages[i].stage, stages[i].own);
  // A search chooses among the same variants as a full pass, so they are added once.
  bool ok = true;
  for (Seam seam = 0; ok && seam < SEAM_SEARCH; seam++)
    ok = add_variants(net, seam) || fail_memory(job);
  if (ok && variants_choose(net, job)) return net;
  net_free(net);
  return NULL;
}

bool net_build_wiring(Net *net, Job *job) {
  const Wiring *wiring = net_variant(net, SEAM_WIRING);
  return wiring->build(&net->dendrites, net_own(net, SEAM_WIRING), &net->verifier.views,
                       (uint64_t)net->seed, job);
}

static bool build(Net *net, Job *job) {
  if (!settings_check(net, job)) return false;
  settings_reset_idle(net);
  net_configure(net);
  EACH_PART (net, part)
    EACH_SAVED (part->stage, array)
      if (array->width &&
          !array_new(part_member(part, array->offset), array->kind, array->width, 0))
        return fail_memory(job);
  return (array_new(&net->traits, KIND_UNSIGNED, 1, TRAITS) || fail_memory(job)) &&
         matrix_merge(&net->memory.matrix, &(Merge){.shape = net_shape(net, 0)}, job) &&
         (views_open(&net->verifier.views) || fail_memory(job)) && net_build_wiring(net, job);
}

Net *net_copy_keys(const Net *model, Job *job) {
  Net *net = net_new(job);
  for (size_t i = 0; net && i < net->key_count; i++)
    param_copy(net->keys[i].param, net->keys[i].values, model->keys[i].values);
  return net;
}

Net *net_new_like(const Net *model, Job *job) {
  Net *net = net_copy_keys(model, job);
  if (net && build(net, job)) return net;
  net_free(net);
  return NULL;
}

void net_free(Net *net) {
  if (!net) return;
  net_heal(net);
  matrix_free(&net->memory.matrix);
  views_free(&net->verifier.views);
  names_free(&net->numbers);
  net_free(net->novelty.learner);
  free(net->discovery.company.at);
  rwlock_free(&net->settling);
  EACH_PART (net, part) {
    EACH_SAVED (part->stage, array) array_free(part_member(part, array->offset));
    if (part->stage->free) part->stage->free(part->own);
    if (part >= net->parts + FIXED_STAGES) free(part->own);
  }
  store_close(net->store);
  free(net);
}
