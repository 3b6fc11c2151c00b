#include "stimulus/painting.h"

#include "base/sort.h"

enum { MARGIN = 8, STRAYS_FOR_AN_OBJECT = 3, CONTOUR_SAMPLES = 256 };

// The radius of a gap in the contour, in the world's radius.
static const double GAP = 0.12;
static const float OCCLUDER_SHADE = 0.5f;

typedef struct {
  int count;
  Feature at[CONTOUR_SAMPLES];
} Contour;

static Contour contour_of(const World *world, const Placement *placement, bool mirror) {
  FeatureMap map = scenes_map(&world->objects, placement->object);
  Contour contour = {MIN(map.count, CONTOUR_SAMPLES)};
  for (int i = 0; i < contour.count; i++) {
    Feature point = map.at[i * map.count / contour.count];
    contour.at[i] =
        similarity_move(placement->pose, feature_at(point.x, mirror ? -point.y : point.y));
  }
  return contour;
}

// A grey disc around a point of the contour, just large enough to hide that share of it.
static void occlude(Canvas *canvas, const Contour *contour, double share, Random *random) {
  Feature centre = contour->at[random_below(random, (uint64_t)contour->count)];
  double distances[CONTOUR_SAMPLES];
  for (int i = 0; i < contour->count; i++)
    distances[i] = features_distance(&contour->at[i], &centre);
  if (share > 0)
    canvas_blot(canvas, centre.x, centre.y,
                quantile(distances, contour->count, share) + (share < 1 ? 0 : MARGIN),
                OCCLUDER_SHADE);
}

// Erases small discs around points of the contour, until that share of it has gone.
static void delete_contour(Canvas *canvas, Contour contour, double share, double radius,
                           Random *random) {
  for (int kept = (int)((1 - share) * contour.count); contour.count > kept;) {
    Feature centre = contour.at[random_below(random, (uint64_t)contour.count)];
    canvas_blot(canvas, centre.x, centre.y, radius, 0);
    for (int i = contour.count; i-- > 0;)
      if (features_distance(&contour.at[i], &centre) <= MAX(radius - 1, 0))
        contour.at[i] = contour.at[--contour.count];
  }
}

static void paint_object(Canvas *canvas, const World *world, const Painting *painting,
                         Placement *placement) {
  double radius = world->radius * painting->size;
  for (int i = 0; painting->absent && i < STRAYS_FOR_AN_OBJECT; i++)
    canvas_scribble(canvas, placement->pose.x, placement->pose.y, radius, &placement->occlusion);
  if (painting->absent) return;
  Contour contour = contour_of(world, placement, painting->mirror);
  Random deletion = random_branch(&placement->occlusion);
  canvas_stamp(canvas, &world->figures.at[placement->object], placement->pose, painting->mirror);
  delete_contour(canvas, contour, painting->deletion, GAP * radius, &deletion);
  occlude(canvas, &contour, painting->occlusion, &placement->occlusion);
}

// The paper reaches a little beyond all the objects and the clutter.
static bool open_paper(Canvas *canvas, const World *world, const Painting *painting,
                       double clutter) {
  const Placement *placements = painting->placements;
  double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
  for (int place = 0; place < painting->count; place++) {
    FeatureMap map = scenes_map(&world->objects, placements[place].object);
    double reach = world->radius;
    for (int i = 0; i < map.count; i++)
      reach = MAX(reach, (double)sqrtf(squared((float)map.at[i].x, (float)map.at[i].y)));
    reach = fmax(reach * painting->size, place ? 0 : clutter) + MARGIN;
    Similarity pose = placements[place].pose;
    left = fmin(left, pose.x - reach), right = fmax(right, pose.x + reach);
    top = fmin(top, pose.y - reach), bottom = fmax(bottom, pose.y + reach);
  }
  return canvas_open(canvas, left, top, right, bottom);
}

static bool add_seen(const World *world, const Canvas *canvas, Features *features) {
  Detection found = {0};
  bool ok = world->vision.detector->detect(world->vision.own, &canvas->ink, &found, &(Job){0});
  for (size_t i = 0; ok && i < found.features.count; i++) {
    Feature feature = similarity_move((Similarity){canvas->pixel, 0, canvas->left, canvas->top},
                                      found.features.at[i]);
    feature.length *= (float)canvas->pixel;
    ok = list_push(features, feature);
  }
  free(found.features.at);
  edges_free(&found.edges);
  return ok;
}

bool painting_show(const World *world, const Painting *painting, Random *noise,
                   Features *features) {
  Placement *placements = painting->placements;
  double radius = world->radius * painting->size, field = radius * sqrt(painting->area);
  Canvas canvas;
  bool ok = open_paper(&canvas, world, painting, painting->clutter ? field + radius : 0);
  for (int place = 0; ok && place < painting->count; place++)
    paint_object(&canvas, world, painting, &placements[place]);
  for (int i = 0; ok && i < painting->clutter; i++) {
    double x, y;
    random_in_disc(&placements->clutter, field, &x, &y);
    canvas_scribble(&canvas, placements->pose.x + x, placements->pose.y + y, radius,
                    &placements->clutter);
  }
  if (ok) canvas_develop(&canvas, painting->contrast, painting->noise, noise);
  ok = ok && add_seen(world, &canvas, features);
  free(canvas.ink.grey.at);
  return ok;
}
