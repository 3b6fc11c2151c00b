#include "net/novelty.h"

#include <stdio.h>

#include "net/build.h"
#include "net/lesson.h"
#include "net/variants.h"

static size_t remembered(const Novelty *novelty) { return MAX(novelty->starts.count, 1) - 1; }

static FeatureMap scene_at(const Novelty *novelty, size_t scene) {
  Views views = {{novelty->starts, novelty->features}, .codes = novelty->codes};
  return views_map(&views, scene);
}

bool novelty_is_whole(const Net *net) {
  const Novelty *novelty = &net->novelty;
  size_t features = novelty->features.count;
  return (features ? novelty->starts.count > 1 : !novelty->starts.count) &&
         ((!novelty->codes.count && !net_gives(net, PYRAMIDS)) ||
          array_holds(&novelty->codes, sizeof(uint64_t), 2 * features));
}

// Shows the learner the scenes that it has not seen.
static bool catch_up(Novelty *novelty, Job *job) {
  Scenes scenes = {0};
  bool ok = true;
  for (size_t i = views_count(&novelty->learner->verifier.views); ok && i < remembered(novelty);
       i++) {
    char name[24];
    snprintf(name, sizeof name, "%zu", i);
    ok = scenes_add_view(&scenes, scene_at(novelty, i), name, job);
  }
  ok = ok && (!scenes_count(&scenes) || net_learn(novelty->learner, &scenes, false, job));
  scenes_free(&scenes);
  return ok;
}

// The learner must know a scene from one showing.
bool novelty_open(Net *net, Job *job) {
  Novelty *novelty = &net->novelty;
  if (novelty->learner && !novelty->outdated) return catch_up(novelty, job);
  net_free(novelty->learner);
  novelty->learner = NULL;
  if (!net_read_all(net, job) || !(novelty->learner = net_new_like(net, job))) return false;
  for (Trait trait = 0; trait < TRAITS; trait++)
    array_set(&novelty->learner->traits, trait, net_has_trait(net, trait));
  LearnParams *params = &novelty->learner->memory.params;
  params->gate = 1;
  params->growth = params->prune = 0;
  // Its search is part of learning, which time does not change.
  novelty->learner->rate = 0;
  if (!variants_choose(novelty->learner, job)) return false;
  novelty->outdated = false;
  return catch_up(novelty, job);
}

// Fails only for lack of memory, and then adds nothing.
static bool keep_scene(Novelty *novelty, FeatureMap scene) {
  size_t count = (size_t)scene.count, old = novelty->features.count, codes = novelty->codes.count;
  bool ok = (novelty->starts.count ||
             array_append(&novelty->starts, KIND_SIGNED, sizeof(int32_t), &(int32_t){0}, 1)) &&
            array_reserve(&novelty->starts, old + count, 1) &&
            array_append(&novelty->codes, KIND_UNSIGNED, sizeof(uint64_t), scene.codes,
                         scene.codes ? 2 * count : 0) &&
            array_append(&novelty->features, KIND_RECORD, sizeof(Feature), scene.at, count);
  if (ok) array_set(&novelty->starts, novelty->starts.count++, old + count);
  if (!ok) novelty->codes.count = codes;
  if (!novelty->features.count) novelty->starts.count = 0;
  return ok;
}

static bool keep_latest(Novelty *novelty, size_t count) {
  Novelty kept = {.learner = novelty->learner, .outdated = true};
  bool ok = true;
  for (size_t i = remembered(novelty) - count; ok && i < remembered(novelty); i++)
    ok = keep_scene(&kept, scene_at(novelty, i));
  if (ok) SWAP(kept, *novelty);
  array_free(&kept.features);
  array_free(&kept.starts);
  array_free(&kept.codes);
  return ok;
}

// Half are dropped at a time, so that making the learner afresh costs little for each scene.
bool novelty_add(Net *net, FeatureMap scene, Job *job) {
  Novelty *novelty = &net->novelty;
  size_t patience = (size_t)net->memory.params.patience;
  if (remembered(novelty) && scene.count && !scene.codes != !novelty->codes.count)
    return fail(job, "keypoints and other features cannot be learned by one network");
  return (((remembered(novelty) < 2 * patience || keep_latest(novelty, patience)) &&
           keep_scene(novelty, scene)) ||
          fail_memory(job)) &&
         novelty_open(net, job);
}
