#include "net/growth.h"

#include "dendrite/centres.h"
#include "net/centres.h"
#include "net/checkpoint.h"
#include "net/checks.h"
#include "net/expose.h"
#include "net/lesion.h"
#include "net/settings.h"
#include "net/tile.h"
#include "net/training_estimate.h"

// Recall can read any arrays safely, but merging relies on the units' order.
static bool check_source(const Net *net, Job *job) {
  const Matrix *matrix = &net->memory.matrix;
  bool sound = !matrix->units.ids.guard;
  if (sound) return true;
  if (!net_read_all(net, job) ||
      !index_check(&matrix->units, matrix->shape.pools * matrix->shape.pool_units, &sound, job))
    return false;
  return store_check(net->store, job) &&
         (sound || fail(job, "%s is damaged: its units are out of order", store_path(net->store)));
}

bool growth_open(Growth *growth, Net *net, Job *job) {
  *growth = (Growth){.net = net, .matrix = net->memory.matrix};
  for (Trait trait = 0; trait < TRAITS; trait++) growth->traits[trait] = net_has_trait(net, trait);
  return check_source(net, job) && (net_intern_names(net, &growth->names) ||
                                    (store_check(net->store, job) && fail_memory(job)));
}

bool growth_name(Growth *growth, const char *name, uint32_t *object, Job *job) {
  if (growth->net->viewing.placed && names_find(&growth->names, name) >= 0)
    return fail(job, "the network already has a mesh named '%s'; rename one", name);
  return names_intern(&growth->names, name, object) || fail_memory(job);
}

// A merge looks at every source for each unit, so many sources are first merged in groups.
static bool merge_in_groups(Matrix *merged, Merge merge, Job *job) {
  enum { GROUPS = 12 };
  if (merge.source_count <= 2 * GROUPS) return matrix_merge(merged, &merge, job);
  Matrix parts[GROUPS];
  Source sources[GROUPS];
  size_t made = 0;
  for (; made < GROUPS; made++) {
    size_t first = merge.source_count * made / GROUPS,
           end = merge.source_count * (made + 1) / GROUPS;
    if (!merge_in_groups(&parts[made], (Merge){merge.shape, merge.sources + first, end - first},
                         job))
      break;
    sources[made] = (Source){&parts[made], NULL};
  }
  merge.sources = sources;
  merge.source_count = GROUPS;
  bool ok = made == GROUPS && matrix_merge(merged, &merge, job);
  while (made) matrix_free(&parts[--made]);
  return ok;
}

bool growth_merge(Growth *growth, Merge merge, const Source *others, size_t count, Job *job) {
  LIST(Source) sources = {0};
  Matrix merged;
  bool ok = (list_push(&sources, (Source){&growth->matrix, NULL}) &&
             list_append(&sources, others, count)) ||
            fail_memory(job);
  merge.shape = net_shape(growth->net, names_count(&growth->names));
  merge.sources = sources.at;
  merge.source_count = sources.count;
  ok = ok && merge_in_groups(&merged, merge, job);
  free(sources.at);
  if (!ok) return training_advise(job);
  if (growth->merged) matrix_free(&growth->matrix);
  growth->matrix = merged;
  return growth->merged = true;
}

static bool sources_are_sound(const Net *net, const ViewSource *views, size_t count, Job *job) {
  for (size_t i = 0; i < count; i++)
    if (!store_check(views[i].owner, job)) return false;
  return store_check(net->store, job);
}

bool growth_commit(Growth *growth, const ViewSource *views, size_t count, Job *job) {
  Net *net = growth->net;
  LIST(ViewSource) sources = {0};
  Array names = {0}, traits = {0};
  Views joined = {0};
  Centres centres = {0};
  Array coefficients = {0};
  bool chained = shifter_sees_chains(&net->shifter);
  bool ok = (list_push(&sources, (ViewSource){.views = &net->verifier.views}) &&
             list_append(&sources, views, count) && array_of_names(&names, &growth->names) &&
             array_copy(&traits, KIND_UNSIGNED, 1, growth->traits, TRAITS)) ||
            fail_memory(job);
  ok = ok && views_join(&joined, sources.at, sources.count, names.count, job) &&
       (!shifter_sees_drawings(&net->shifter) ||
        views_find_gists(&joined, &net->verifier.views, net->shifter.params.gap, job)) &&
       (!chained || net_find_centres(net, &joined, &centres, &coefficients, job)) &&
       sources_are_sound(net, views, count, job);
  if (ok && chained) {
    SWAP(net->dendrites.centres, centres);
    SWAP(net->memory.coefficients, coefficients);
  }
  if (ok) {
    SWAP(net->names, names);
    SWAP(net->traits, traits);
    SWAP(net->verifier.views, joined);
    SWAP(net->memory.matrix, growth->matrix);
  }
  free(sources.at);
  array_free(&names);
  array_free(&traits);
  views_free(&joined);
  centres_free(&centres);
  array_free(&coefficients);
  return ok || training_advise(job);
}

void growth_close(Growth *growth) {
  if (growth->merged) matrix_free(&growth->matrix);
  names_free(&growth->names);
}

static bool can_merge(const Net *net, const Net *other, Job *job) {
  if (!settings_agree(net, other, job))
    return fail_at(
        job,
        "only networks with the same parameters can be merged; give every part the same config "
        "and --set dendrite.tile");
  for (Trait trait = 0; net_object_count(net) && net_object_count(other) && trait < TRAITS; trait++)
    if (net_has_trait(net, trait) != net_has_trait(other, trait))
      return fail(job, "only one of the networks was trained with %s",
                  trait == TRAIT_TYPE ? "types" : "angles");
  if (!net_check_units(net, size_of_views(&other->verifier.views), job)) return false;
  return (net_lesion_count(net) == 0 && net_lesion_count(other) == 0) ||
         fail(job, "lesioned networks cannot be merged");
}

static bool take_in(Growth *growth, const Net *other, Source *source, ViewSource *views, Job *job) {
  uint32_t *renumbered = calloc(net_object_count(other) + 1, sizeof *renumbered);
  *source = (Source){&other->memory.matrix, renumbered};
  *views = (ViewSource){
      .views = &other->verifier.views, .renumbered = renumbered, .owner = other->store};
  if (!renumbered) return fail_memory(job);
  for (Trait trait = 0; trait < TRAITS; trait++)
    growth->traits[trait] |= net_has_trait(other, trait);
  for (size_t i = 0; i < net_object_count(other); i++)
    if (!growth_name(growth, net_object_name(other, i), &renumbered[i], job)) return false;
  return can_merge(growth->net, other, job) && check_source(other, job);
}

bool net_merge(Net *net, const Net *const *others, size_t count, Job *job) {
  Growth growth;
  Source *sources = calloc(count + 1, sizeof *sources);
  ViewSource *views = calloc(count + 1, sizeof *views);
  bool ok = growth_open(&growth, net, job) && ((sources && views) || fail_memory(job));
  for (size_t i = 0; ok && i < count; i++)
    ok = take_in(&growth, others[i], &sources[i], &views[i], job);
  ok = ok && growth_merge(&growth, (Merge){0}, sources, count, job) &&
       growth_commit(&growth, views, count, job);
  for (size_t i = 0; sources && i < count; i++) free((void *)sources[i].renumbered);
  free(sources);
  free(views);
  growth_close(&growth);
  return ok;
}

bool net_forget(Net *net, double share, uint64_t occasion, Job *job) {
  Random random = random_stream((uint64_t)net->seed, FOR_FORGETTING, occasion, 0);
  Growth growth;
  bool ok =
      growth_open(&growth, net, job) &&
      growth_merge(&growth, (Merge){.decay = share, .seed = random_bits(&random)}, NULL, 0, job) &&
      growth_commit(&growth, NULL, 0, job);
  growth_close(&growth);
  return ok;
}
