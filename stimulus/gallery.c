#include "stimulus/gallery.h"

#include <string.h>
#include <xxhash.h>

#include "signal/drawing.h"
#include "signal/purposes.h"
#include "stimulus/render.h"
#include "stimulus/symmetry.h"

static const double MOST_DRAWN_FEATURES = 2e9;

Viewpoint viewpoint_random(Random *random) {
  double azimuth = random_between(random, -180, 180);
  return (Viewpoint){(float)azimuth, (float)degrees(asin(random_between(random, -1, 1)))};
}

// The Fibonacci lattice divides the sphere into any number of nearly equal cells.
static Viewpoint viewpoint_even(size_t view, size_t count) {
  const double golden_angle = 137.50776405003785;
  return (Viewpoint){(float)remainder((double)view * golden_angle, 360),
                     (float)degrees(asin((2 * (double)view + 1) / (double)count - 1))};
}

Viewpoint viewpoint_of(const Viewing *viewing, size_t view, size_t count, Random *random) {
  if (viewing->layout == LAYOUT_RANDOM) return viewpoint_random(random);
  if (viewing->layout == LAYOUT_EVEN) return viewpoint_even(view, count);
  return (Viewpoint){(float)viewing->azimuths.at[view % (size_t)viewing->azimuths.count],
                     (float)viewing->elevations.at[view % (size_t)viewing->elevations.count]};
}

static size_t views_of_each(const Viewing *viewing) {
  if (viewing->layout != LAYOUT_LISTED) return (size_t)viewing->count;
  return (size_t)MAX(viewing->azimuths.count, viewing->elevations.count);
}

static void shake_and_scale(Feature *ends, size_t count, double noise, double radius,
                            Random *random) {
  for (size_t i = 0; i < count; i++) {
    ends[i].x = radius * (ends[i].x + (noise ? noise * random_normal(random) : 0));
    ends[i].y = radius * (ends[i].y + (noise ? noise * random_normal(random) : 0));
    if (i % 2) segment_aim(&ends[i - 1]);
  }
}

// A type names one end of one edge of one solid. It is 0 in a view that repeats another.
static void name_edges(Feature *ends, size_t count, uint64_t solid, bool principal) {
  for (size_t i = 0; i < count; i++)
    ends[i].type = principal ? (uint32_t)scramble_pair(solid, ends[i].type) | 1 : 0;
}

// Views are keyed by the solid's name, so that training in parts equals training at once.
static bool draw_views(const Solid *solid, const Symmetries *symmetries, const char *name,
                       const Viewing *viewing, uint64_t seed, Scenes *scenes, Job *job) {
  uint64_t key = XXH3_64bits(name, strlen(name));
  bool slow = solid->edges.count * solid->corners.count > 100000;
  for (size_t view = 0, count = views_of_each(viewing); view < count; view++) {
    if (!job_progress_every(job, "reading", view, count, slow ? 1 : 256)) return false;
    Random random = random_stream(seed, FOR_VIEWS, key, view);
    Viewpoint viewpoint = viewpoint_of(viewing, view, count, &random);
    Features *features = &scenes->features;
    size_t first = features->count;
    if (!solid_draw(solid, viewpoint, viewing->lines, features,
                    viewing->placed ? &scenes->places : NULL))
      return fail_memory(job);
    shake_and_scale(features->at + first, features->count - first,
                    viewing->placed ? 0 : viewing->noise, solid->radius, &random);
    if (viewing->placed)
      name_edges(features->at + first, features->count - first, key,
                 is_principal_sight(symmetries, viewpoint_axes(viewpoint).z));
    if (!scenes_label(scenes, name, job) || !scenes_finish(scenes, name, job) ||
        !scenes_set_viewpoint(scenes, viewpoint, job))
      return false;
  }
  return true;
}

// Only views that cover the sphere are sure to hold the principal ones.
static bool draw_solid(const Solid *solid, const char *name, const Viewing *viewing, uint64_t seed,
                       Scenes *scenes, Job *job) {
  Symmetries symmetries = {0};
  bool ok = (!viewing->placed || viewing->layout == LAYOUT_LISTED ||
             solid_symmetries(solid, &symmetries) || fail_memory(job)) &&
            draw_views(solid, &symmetries, name, viewing, seed, scenes, job);
  free(symmetries.at);
  return ok;
}

// A pose has to say which mesh it is of.
static bool check_names(const Gallery *gallery, const Viewing *viewing, Job *job) {
  Names distinct = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < gallery->solids.count; i++) {
    const char *name = names_at(&gallery->names, i);
    bool repeated = names_find(&distinct, name) >= 0;
    uint32_t number;
    if (repeated && !viewing->placed)
      job_notice(job, "two meshes are named '%s', so they are one object", name);
    ok = repeated && viewing->placed ? fail(job, "two meshes are named '%s'; rename one", name)
                                     : names_intern(&distinct, name, &number) || fail_memory(job);
  }
  names_free(&distinct);
  return ok;
}

bool gallery_draw(const Gallery *gallery, const Viewing *viewing, uint64_t seed, Scenes *scenes,
                  Job *job) {
  if (!check_names(gallery, viewing, job)) return false;
  double edges = 0;
  for (size_t i = 0; i < gallery->solids.count; i++)
    edges += (double)gallery->solids.at[i].edges.count;
  if (2 * edges * (double)views_of_each(viewing) > MOST_DRAWN_FEATURES)
    return fail(job, "the views would hold over %g features; lower views.count",
                MOST_DRAWN_FEATURES);
  for (size_t i = 0; i < gallery->solids.count; i++)
    if (!job_progress(job, "drawing", i, gallery->solids.count) ||
        !draw_solid(&gallery->solids.at[i], names_at(&gallery->names, i), viewing, seed, scenes,
                    job))
      return false;
  return true;
}
