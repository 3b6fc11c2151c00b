#include "net/combine.h"

#include "net/checks.h"
#include "net/growth.h"
#include "net/lesion.h"
#include "net/settings.h"
#include "net/tile.h"
#include "signal/purposes.h"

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
  *views = (ViewSource){.views = &other->verifier.views, .renumbered = renumbered};
  if (!renumbered) return fail_memory(job);
  for (Trait trait = 0; trait < TRAITS; trait++)
    growth->traits[trait] |= net_has_trait(other, trait);
  for (size_t i = 0; i < net_object_count(other); i++)
    if (!growth_name(growth, net_object_name(other, i), &renumbered[i], job)) return false;
  return can_merge(growth->net, other, job) && growth_check_source(other, job);
}

bool net_merge(Net *net, const Net *const *others, size_t count, Job *job) {
  Growth growth;
  Source *sources = calloc(count + 1, sizeof *sources);
  ViewSource *views = calloc(count + 1, sizeof *views);
  bool ok = growth_open(&growth, net, job) && ((sources && views) || fail_memory(job));
  for (size_t i = 0; ok && i < count; i++)
    ok = take_in(&growth, others[i], &sources[i], &views[i], job);
  ok = ok && growth_recruit(&growth, views, count, job) &&
       growth_merge(&growth, (Merge){0}, sources, count, job) &&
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
