#include "net/growth.h"

#include "net/checkpoint.h"
#include "net/training_estimate.h"

// Recall can read any arrays safely, but merging relies on the units' order.
bool growth_check_source(const Net *net, Job *job) {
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
  return growth_check_source(net, job) && (net_intern_names(net, &growth->names) ||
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

// The network's views, and then these.
static bool join_views(const Growth *growth, const ViewSource *views, size_t count, Views *joined,
                       Job *job) {
  LIST(ViewSource) sources = {0};
  bool ok = ((list_push(&sources, (ViewSource){.views = &growth->net->verifier.views}) &&
              list_append(&sources, views, count)) ||
             fail_memory(job)) &&
            views_join(joined, sources.at, sources.count, names_count(&growth->names), job);
  free(sources.at);
  return ok;
}

bool growth_recruit(Growth *growth, const ViewSource *views, size_t count, Job *job) {
  Views joined = {0};
  bool ok = !net_gives(growth->net, RECRUITING) ||
            (join_views(growth, views, count, &joined, job) &&
             derived_open(growth->net, &growth->recruits, &joined, true, job));
  views_free(&joined);
  return ok || training_advise(job);
}

bool growth_commit(Growth *growth, const ViewSource *views, size_t count, Job *job) {
  Net *net = growth->net;
  Array names = {0}, traits = {0};
  Views joined = {0};
  bool ok = (array_of_names(&names, &growth->names) &&
             array_copy(&traits, KIND_UNSIGNED, 1, growth->traits, TRAITS)) ||
            fail_memory(job);
  ok = ok && join_views(growth, views, count, &joined, job) && net_derive(net, &joined, job);
  if (ok) {
    net->chance.outdated = true;
    SWAP(net->names, names);
    SWAP(net->traits, traits);
    SWAP(net->verifier.views, joined);
    SWAP(net->memory.matrix, growth->matrix);
    derived_close(net, &growth->recruits, true);
  }
  array_free(&names);
  array_free(&traits);
  views_free(&joined);
  return ok || training_advise(job);
}

void growth_close(Growth *growth) {
  if (growth->net) derived_close(growth->net, &growth->recruits, false);
  if (growth->merged) matrix_free(&growth->matrix);
  names_free(&growth->names);
}
