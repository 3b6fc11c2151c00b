// The public calls for a closer look: at many units, at what drives one, and at a scene's evidence.
#include "api/describe.h"
#include "api/inspect.h"
#include "net/checks.h"
#include "net/growth.h"

const char *dendex_net_feature_kind(const DendexNet *net) { return feature_kind(net); }

char *dendex_inspect_size(const DendexNet *net, const char *name, int size, int most,
                          DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  return json_release(inspect_size(net, name, size, (size_t)MAX(most, 0), job), job);
}

char *dendex_inspect_units(const DendexNet *net, const uint64_t *units, size_t count, int most,
                           DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  return json_release(inspect_units(net, units, count, (size_t)MAX(most, 0), job), job);
}

char *dendex_inspect_view(const DendexNet *net, size_t object, DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  return json_release(inspect_view(net, object, job), job);
}

char *dendex_drivers(const DendexNet *net, const DendexScenes *scenes, uint64_t unit, int most,
                     DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  if (scenes && !net_check_questions(net, scenes, job)) return NULL;
  return json_release(inspect_drivers(net, scenes, unit, (size_t)MAX(most, 0), job), job);
}

char *dendex_evidence(const DendexNet *net, const DendexScenes *scenes, size_t scene,
                      const char *object, DendexJob *job) {
  if (!net_settle(net, job)) return NULL;
  if (scene >= scenes_count(scenes)) return fail_null(job, "there is no such scene");
  if (!net_check_questions(net, scenes, job)) return NULL;
  return json_release(inspect_evidence(net, scenes, scene, object, job), job);
}
