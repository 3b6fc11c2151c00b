// The public interface, where it is no more than a call to the stages.
#include <string.h>

#include "api/inspect.h"
#include "api/shipped.h"
#include "net/build.h"
#include "net/checkpoint.h"
#include "net/checks.h"
#include "net/combine.h"
#include "net/expose.h"
#include "net/groups.h"
#include "net/growth.h"
#include "net/query.h"
#include "net/settings.h"
#include "net/tile.h"
#include "sim/experiment.h"
#include "sim/folder.h"
#include "sim/run.h"

const char *dendex_version(void) { return DENDEX_VERSION; }
void dendex_text_free(char *text) { free(text); }

DendexConfig *dendex_config_read(const char *path, DendexJob *job) {
  return config_read(path, job);
}

DendexConfig *dendex_config_parse(const char *yaml, const char *origin, DendexJob *job) {
  return config_parse(yaml, strlen(yaml), origin, job);
}

bool dendex_config_set(DendexConfig *config, const char *assignment, DendexJob *job) {
  return config_assign(config, assignment, job);
}
void dendex_config_free(DendexConfig *config) { config_free(config); }

DendexNet *dendex_net_new(const DendexConfig *config, DendexJob *job) {
  static const Node nothing = {NODE_MAP, "", "the defaults"};
  static const Config defaults = {.root = &nothing, .folder = "."};
  Plan plan;
  Net *net = plan_read(&plan, config ? config : &defaults, NULL, 0, job)
                 ? net_new_like(plan.net, job)
                 : NULL;
  if (net) plan_mention_idle_keys(&plan, job);
  plan_free(&plan);
  return net;
}

DendexNet *dendex_net_load(const char *path, DendexJob *job) { return net_load(path, job); }
bool dendex_net_save(const DendexNet *net, const char *path, DendexJob *job) {
  return store_check_replaceable(path, config_array->name, job) && net_save(net, path, job);
}

DendexClaim *dendex_claim_new(const char *path, DendexJob *job) {
  Claim *claim = malloc(sizeof *claim);
  if (!claim) return no_memory(job);
  if (claim_take(claim, path, CLAIM_WHOLE, job) &&
      store_check_replaceable(path, config_array->name, job))
    return claim;
  dendex_claim_free(claim);
  return NULL;
}

bool dendex_claim_save(DendexClaim *claim, const DendexNet *net, DendexJob *job) {
  if (!net_save_claimed(net, claim, job)) return false;
  stat(claim->target, &claim->expected);
  return true;
}

void dendex_claim_free(DendexClaim *claim) {
  if (claim) claim_release(claim);
  free(claim);
}

bool dendex_net_set(DendexNet *net, const char *assignment, DendexJob *job) {
  Config *config = config_parse("", 0, "", job);
  Words words;
  bool ok = config && config_assign(config, assignment, job) &&
            node_words(config->assignments.at[0].value, &words, job) &&
            settings_change(net, config->assignments.at[0].key, words, job);
  config_free(config);
  return ok;
}

bool dendex_net_expose(DendexNet *net, const DendexScenes *scenes, DendexJob *job) {
  return groups_check_units(net, scenes, job) && net_expose(net, scenes, job);
}

bool dendex_net_expose_sequences(DendexNet *net, const DendexScenes *scenes, const bool *follows,
                                 DendexJob *job) {
  if (!net->memory.params.discover)
    return fail(job, "sequences are learned only with learn.discover; see configs/discovery.yaml");
  bool *grouped = calloc(scenes_count(scenes) + 1, sizeof *grouped);
  if (!grouped) return fail_memory(job);
  Sequence given = {scenes, follows, scenes_count(scenes)};
  bool ok = (follows || sequence_by_groups(&given, scenes, grouped, job)) &&
            groups_check_units(net, scenes, job) && net_expose_sequence(net, given, job);
  free(grouped);
  return ok;
}

bool dendex_net_merge(DendexNet *net, const DendexNet *const *others, size_t count,
                      DendexJob *job) {
  // A network that has not yet chosen its tile takes the others'.
  double *tile = &net->dendrites.params.tile, before = *tile;
  if (count && isnan(before)) *tile = others[0]->dendrites.params.tile;
  net_configure(net);
  bool ok = net_merge(net, others, count, job);
  if (!ok) *tile = before;
  net_configure(net);
  return ok;
}

// The first parameter that makes an exposure's effect depend on those before it, or NULL.
static const char *order_dependence(const Net *net) {
  if (net->memory.params.discover) return "learn.discover";
  if (net->memory.params.growth) return "learn.growth";
  if (net->memory.params.prune) return "learn.prune";
  if (net->shifter.params.noise > 0) return "shifter.noise";
  if (net->shifter.params.turn_noise > 0) return "shifter.turn_noise";
  if (net->dendrites.params.noise > 0) return "dendrite.noise";
  return net_lesion_count(net) ? "a lesion" : NULL;
}

DendexNet *dendex_net_new_shard(const DendexNet *net, const DendexScenes *scenes, DendexJob *job) {
  const char *obstacle = order_dependence(net);
  if (obstacle)
    return fail_null(job, "with %s, training in shards would not equal training at once", obstacle);
  // A shard may not show what is wrong with all the scenes, so they are checked here. Images and
  // meshes are checked once they are drawn.
  bool drawn = !scenes->pictures.count && !scenes_have_meshes(scenes);
  if (drawn &&
      !(net_check_units(net, size_of_scenes(scenes), job) && net_check_lesson(net, scenes, job)))
    return NULL;
  Net *shard = net_new_like(net, job);
  if (shard && net_look_and_measure_tile(shard, scenes, job)) return shard;
  net_free(shard);
  return NULL;
}

size_t dendex_net_object_count(const DendexNet *net) { return net_object_count(net); }
const char *dendex_net_object_name(const DendexNet *net, size_t object) {
  return net_object_name(net, object);
}

bool dendex_net_viewpoints(const DendexNet *net, const int64_t *views, size_t count,
                           double *degrees) {
  for (size_t i = 0; i < count; i++) {
    Viewpoint viewpoint = views_viewpoint(&net->verifier.views, (size_t)views[i]);
    degrees[2 * i] = viewpoint.azimuth;
    degrees[2 * i + 1] = viewpoint.elevation;
  }
  return net->verifier.views.viewpoints.count;
}

void dendex_net_free(DendexNet *net) { net_free(net); }

char *dendex_inspect(const DendexNet *net, DendexJob *job) {
  return net_settle(net, job) ? json_release(inspect_net(net, job), job) : NULL;
}

char *dendex_inspect_object(const DendexNet *net, const char *name, int most, DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  return json_release(inspect_object(net, name, (size_t)MAX(most, 0), job), job);
}

char *dendex_inspect_unit(const DendexNet *net, uint64_t unit, int most, DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  return json_release(inspect_unit(net, unit, (size_t)MAX(most, 0), job), job);
}

char *dendex_explain(const DendexNet *net, const DendexScenes *scenes, size_t scene,
                     DendexQuery query, DendexJob *job) {
  if (scene >= scenes_count(scenes)) return fail_null(job, "there is no such scene");
  if (!net_settle(net, job) || !net_check_questions(net, scenes, job)) return NULL;
  net_mention_silence(net, job);
  Query asked;
  if (!query_read(&asked, net, query, job)) return NULL;
  return json_release(inspect_answer(net, scenes, scene, asked, job), job);
}

char *dendex_run(const DendexConfig *config, DendexRun run, DendexJob *job) {
  job->stopped = false;
  Config suited = *config;
  if (!config->base && !shipped_for_run(config, &suited.base, job)) return NULL;
  char *results = json_release(experiment_run(&suited, run.folder, run.force, run.cell, job), job);
  if (!config->base) config_free(suited.base);
  return results;
}

int64_t dendex_config_cells(const DendexConfig *config, DendexJob *job) {
  return experiment_cells(config, job);
}
