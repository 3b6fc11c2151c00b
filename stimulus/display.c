#include "stimulus/display.h"

#include "signal/drawing.h"
#include "stimulus/layout.h"
#include "stimulus/painting.h"
#include "stimulus/render.h"

#define LEVELS(name, factor) name, offsetof(DisplayParams, levels[factor])

const Param display_params[] = {
    {LEVELS("x", FACTOR_X), PARAM_REALS, "0", "The display's centre, before jitter.", -1e12, 1e12},
    {LEVELS("y", FACTOR_Y), PARAM_REALS, "0", "The same, downwards.", -1e12, 1e12},
    {LEVELS("rotation", FACTOR_ROTATION), PARAM_REALS, "random", "In degrees.", -720, 720,
     CHOICES("random")},
    {LEVELS("size", FACTOR_SIZE), PARAM_REALS, "1", "A factor on the whole display.", 1e-3, 1e3},
    {LEVELS("noise", FACTOR_NOISE), PARAM_REALS, "0",
     "Each coordinate is off by up to this much, uniformly. In pixels, it is the standard "
     "deviation of their noise, as a share of the range of greys.",
     0, 1e12},
    {LEVELS("visible", FACTOR_VISIBLE), PARAM_INTEGERS, "all",
     "How many of an object's features, or segments, are not occluded.", 0, MOST_FEATURES,
     CHOICES("all")},
    {LEVELS("clutter", FACTOR_CLUTTER), PARAM_INTEGERS, "0",
     "Stray features, segments, or curved lines.", 0, MOST_FEATURES},
    {LEVELS("morph", FACTOR_MORPH), PARAM_REALS, "0",
     "How far each feature has moved to its counterpart in `toward`. Past a half, that is the "
     "object shown.",
     0, 1},
    {LEVELS("azimuth", FACTOR_AZIMUTH), PARAM_REALS, "random",
     "A solid is seen from this far round its y axis, in degrees. Exposure follows `views.layout` "
     "if both angles are random.",
     -720, 720, CHOICES("random")},
    {LEVELS("elevation", FACTOR_ELEVATION), PARAM_REALS, "random", "And from this far above.", -720,
     720, CHOICES("random")},
    {LEVELS("contrast", FACTOR_CONTRAST), PARAM_REALS, "1",
     "In pixels: how far ink is from paper, as a share of the range of greys.", 0, 1},
    {LEVELS("occlusion", FACTOR_OCCLUSION), PARAM_REALS, "0",
     "In pixels: the share of an object's contour that a grey disc hides.", 0, 1},
    {LEVELS("deletion", FACTOR_DELETION), PARAM_REALS, "0",
     "In pixels: the share of an object's contour that is erased, in small gaps.", 0, 1},
    {LEVELS("set_size", FACTOR_SET_SIZE), PARAM_INTEGERS, "none",
     "Makes a search display of this many items, the target included, in random cells of a square "
     "grid.",
     1, 10000, CHOICES("none")},
    {LEVELS("present", FACTOR_PRESENT), PARAM_INTEGERS, "1",
     "With 0, a distractor takes the target's place or, if it stands alone, strays do.", 0, 1},
    {LEVELS("flankers", FACTOR_FLANKERS), PARAM_INTEGERS, "0",
     "Distractors beside the target: further from the origin, nearer to it, and then on either "
     "side.",
     0, MOST_FLANKERS},
    {LEVELS("spacing", FACTOR_SPACING), PARAM_REALS, "auto",
     "From the centre of one item, or cell, to the next. `auto` is five of an object's radii.", 0,
     1e12, CHOICES("auto")},
    {LEVELS("duration", FACTOR_DURATION), PARAM_REALS, "unlimited",
     "How long a timed search is shown the scene, in ms.", 0.001, INFINITY, CHOICES("unlimited")},
    {LEVELS("mask", FACTOR_MASK), PARAM_INTEGERS, "0",
     "Stray features that then take the scene's place.", 0, MOST_FEATURES},
    {PARAM(DisplayParams, objects), PARAM_WORDS, "",
     "The objects to choose from, by name or as a range such as `o0..o99`; all if empty."},
    {PARAM(DisplayParams, distractors), PARAM_WORDS, "",
     "The objects that the other items are dealt from, in equal shares; all if empty. The target "
     "is never one."},
    {PARAM(DisplayParams, toward), PARAM_TEXT, "",
     "The object at the far end of a morph. A table's features pair off by row, and random ones by "
     "nearness."},
    {PARAM(DisplayParams, jitter), PARAM_REAL, "0.5",
     "An object is moved along each axis by up to this many of its radii.", 0, 1e6},
    {PARAM(DisplayParams, area), PARAM_REAL, "1",
     "Clutter fills a disc of this many times an object's area.", 1e-3, 1e9},
    {PARAM(DisplayParams, together), PARAM_INTEGER, "1", "Objects in each scene.", 1,
     MOST_TOGETHER},
    {PARAM(DisplayParams, separation), PARAM_REAL, "0",
     "How far apart they stand, from left to right.", 0, 1e12},
    {PARAM(DisplayParams, affinity), PARAM_REAL, "0",
     "The chance that an object's companion is its partner: o0 and o1 are partners, and so on.", 0,
     1},
    {PARAM(DisplayParams, noise_shape), PARAM_CHOICE, "square",
     "The region around a feature that noise fills evenly.", .choices = CHOICES("square", "disc")},
    {PARAM(DisplayParams, mirror), PARAM_FLAG, "false",
     "Shows mirror images, which a test counts as no object."},
    {0},
};

bool display_gives(const DisplayParams *params, Factor factor) {
  Param alone = display_params[factor];
  alone.offset = 0;
  Numbers preset;
  params_preset((Param[]){alone, {0}}, &preset);
  const Numbers *levels = &params->levels[factor];
  return levels->count != 1 ||
         !(levels->at[0] == preset.at[0] || (isnan(levels->at[0]) && isnan(preset.at[0])));
}

static bool holds(const Display *display, int count, uint32_t object) {
  for (int i = 0; i < count; i++)
    if (display->objects[i] == object) return true;
  return false;
}

void display_add_companions(Display *display, const DisplayParams *params, const uint32_t *choices,
                            size_t count, Random *random) {
  for (int place = 1; place < params->together; place++) {
    size_t at = random_below(random, count);
    if (place == 1 && random_unit(random) < params->affinity)
      for (size_t i = 0; i < count; i++)
        if (choices[i] == (display->objects[0] ^ 1)) at = i;
    for (size_t tried = 0; tried < count && holds(display, place, choices[at]); tried++)
      at = (at + 1) % count;
    display->objects[place] = choices[at];
  }
}

static void shuffle_front(Feature *features, size_t size, size_t parts, size_t front,
                          Random *random) {
  for (size_t i = 0; i < front; i++) {
    size_t other = i + random_below(random, parts - i);
    for (size_t at = 0; at < size; at++) SWAP(features[i * size + at], features[other * size + at]);
  }
}

// A stray takes its type, strength and length from one of the world's features.
static bool add_stray(const World *world, double radius, Random *random, Features *features) {
  Feature stray = world->objects.features.at[random_below(random, world->objects.features.count)];
  random_in_disc(random, radius, &stray.x, &stray.y);
  if (!isnan(stray.angle)) stray.angle = (float)random_between(random, -180, 180);
  if (!world->segments) return list_push(features, stray);
  double dx = stray.length * cos(radians(stray.angle)) / 2,
         dy = stray.length * sin(radians(stray.angle)) / 2;
  return segment_add(features, stray.x - dx, stray.y - dy, stray.x + dx, stray.y + dy);
}

static Feature morphed(Feature from, Feature to, double share) {
  Feature feature = share > 0.5 ? to : from;
  feature.x = from.x + share * (to.x - from.x);
  feature.y = from.y + share * (to.y - from.y);
  feature.angle = from.angle + (float)share * remainderf(to.angle - from.angle, 360);
  return feature;
}

// Random points have no counterparts, so they are swapped until no swap shortens the morph.
static void pair_off(Feature *from, FeatureMap toward) {
  for (bool shortened = true; shortened;) {
    shortened = false;
    for (int i = 0; i < toward.count; i++)
      for (int j = 0; j < i; j++) {
        double kept = features_squared_distance(&from[i], &toward.at[i]) +
                      features_squared_distance(&from[j], &toward.at[j]);
        if (features_squared_distance(&from[j], &toward.at[i]) +
                features_squared_distance(&from[i], &toward.at[j]) >=
            kept)
          continue;
        SWAP(from[i], from[j]);
        shortened = true;
      }
  }
}

static bool add_pattern(const World *world, const DisplayParams *params, const Display *display,
                        int place, Features *features) {
  FeatureMap object = scenes_map(&world->objects, display->objects[place]);
  FeatureMap toward = scenes_map(&world->objects, display->toward);
  if (!list_append(features, object.at, (size_t)object.count)) return false;
  Feature *added = features->at + features->count - object.count;
  double morph = display->factors[FACTOR_MORPH];
  if (params->toward && world->scattered) pair_off(added, toward);
  for (int i = 0; morph > 0 && i < MIN(object.count, toward.count); i++)
    added[i] = morphed(added[i], toward.at[i], morph);
  return true;
}

static bool add_view(const World *world, const Display *display, int place, Random *random,
                     Features *features, double drawn[FACTORS]) {
  Viewpoint at = viewpoint_random(random);
  if (!isnan(display->factors[FACTOR_AZIMUTH]))
    at.azimuth = (float)display->factors[FACTOR_AZIMUTH];
  if (!isnan(display->factors[FACTOR_ELEVATION]))
    at.elevation = (float)display->factors[FACTOR_ELEVATION];
  drawn[FACTOR_AZIMUTH] = at.azimuth;
  drawn[FACTOR_ELEVATION] = at.elevation;
  return solid_draw(&world->gallery.solids.at[display->objects[place]], at, world->lines, features,
                    NULL);
}

// Takes away some of the features from `first` on or, for an absent object, puts strays instead.
static bool occlude(const World *world, const Display *display, size_t first, Random *random,
                    Features *features) {
  size_t size = world_part_size(world), parts = (features->count - first) / size;
  double visible = display->factors[FACTOR_VISIBLE];
  size_t shown = isnan(visible) ? parts : MIN((size_t)visible, parts);
  if (shown < parts) shuffle_front(features->at + first, size, parts, shown, random);
  features->count = first + (display->absent ? 0 : shown * size);
  for (size_t i = 0; display->absent && i < shown; i++)
    if (!add_stray(world, world->radius, random, features)) return false;
  return true;
}

static void move_all(Features *features, size_t first, Similarity by, double rotation,
                     bool mirror) {
  for (size_t i = first; i < features->count; i++) {
    Feature *feature = &features->at[i];
    if (mirror) {
      feature->y = -feature->y;
      feature->angle = -feature->angle;
    }
    *feature = similarity_move(by, *feature);
    feature->length *= (float)hypot(by.cos, by.sin);
    feature->angle =
        isnan(feature->angle) ? NAN : remainderf(feature->angle + (float)rotation, 360);
  }
}

static Similarity draw_pose(const World *world, const DisplayParams *params, const Display *display,
                            int place, Random *random, double drawn[FACTORS]) {
  const double *factors = display->factors;
  double jitter = params->jitter * world->radius, rotation = random_between(random, -180, 180),
         size = factors[FACTOR_SIZE];
  drawn[FACTOR_ROTATION] = rotation =
      isnan(factors[FACTOR_ROTATION]) ? rotation : factors[FACTOR_ROTATION];
  drawn[FACTOR_X] = factors[FACTOR_X] + random_between(random, -jitter, jitter) +
                    params->separation * (place - (double)(params->together - 1) / 2);
  drawn[FACTOR_Y] = factors[FACTOR_Y] + random_between(random, -jitter, jitter);
  return (Similarity){size * cos(radians(rotation)), size * sin(radians(rotation)), drawn[FACTOR_X],
                      drawn[FACTOR_Y]};
}

// Clutter lies around the first object, and moves with it.
static bool add_placed_object(const World *world, const DisplayParams *params,
                              const Display *display, int place, Random *random, Features *features,
                              double drawn[FACTORS]) {
  const double *factors = display->factors;
  Random occlusion = random_branch(random), clutter = random_branch(random);
  size_t first = features->count;
  bool added = world_is_solid(world) ? add_view(world, display, place, random, features, drawn)
                                     : add_pattern(world, params, display, place, features);
  if (!added || !occlude(world, display, first, &occlusion, features)) return false;
  for (int i = 0; place == 0 && i < factors[FACTOR_CLUTTER]; i++)
    if (!add_stray(world, world->radius * sqrt(params->area), &clutter, features)) return false;
  Similarity by = draw_pose(world, params, display, place, random, drawn);
  move_all(features, first, by, drawn[FACTOR_ROTATION], params->mirror);
  return true;
}

// A grid is the smallest square that holds the largest set, so every set size fills the same area.
static ItemLayout layout_of(const World *world, const DisplayParams *params,
                            const Display *display) {
  const double radii_apart = 5, *factors = display->factors;
  size_t side = (size_t)ceil(sqrt(levels_highest(&params->levels[FACTOR_SET_SIZE])));
  return (ItemLayout){(size_t)(side ? factors[FACTOR_SET_SIZE] : 1 + factors[FACTOR_FLANKERS]),
                      side,
                      isnan(factors[FACTOR_SPACING])
                          ? radii_apart * world->radius * factors[FACTOR_SIZE]
                          : factors[FACTOR_SPACING],
                      atan2(factors[FACTOR_Y], factors[FACTOR_X]),
                      display_object(display, 0),
                      display->distractors,
                      display->distractor_count};
}

// Each item is drawn as a lone object would be. Only the first has clutter, and only the target a
// morph.
static bool add_items(const World *world, const DisplayParams *params, const Display *display,
                      Random *random, Features *features, double drawn[FACTORS]) {
  Items items = {0};
  ItemLayout layout = layout_of(world, params, display);
  bool ok = layout_items(&layout, random, &items);
  for (size_t i = 0; ok && i < items.count; i++) {
    Display alone = *display, others;
    alone.absent = false;
    alone.factors[FACTOR_X] += items.at[i].x;
    alone.factors[FACTOR_Y] += items.at[i].y;
    if (i) alone.factors[FACTOR_CLUTTER] = 0;
    if (i || display->absent) {
      alone.objects[0] = items.at[i].distractor;
      alone.factors[FACTOR_MORPH] = 0;
    }
    ok = add_placed_object(world, params, &alone, 0, random, features, i ? others.factors : drawn);
  }
  free(items.at);
  return ok;
}

bool display_mask(const World *world, FeatureMap scene, size_t count, Random *random,
                  Features *mask) {
  Spread spread = scene.count ? spread_of(scene) : (Spread){0};
  double radius = world->radius;
  for (int i = 0; i < scene.count; i++)
    radius = fmax(radius, hypot(scene.at[i].x - spread.x, scene.at[i].y - spread.y));
  size_t first = mask->count;
  for (size_t i = 0; i < count; i++)
    if (!add_stray(world, radius, random, mask)) return false;
  move_all(mask, first, (Similarity){1, 0, spread.x, spread.y}, 0, false);
  return true;
}

static bool draw_pixels(const World *world, const DisplayParams *params, Display *display,
                        Random *random, Features *features) {
  Random noise = random_branch(random);
  Placement placements[MOST_TOGETHER];
  Display drawn = *display, others;
  for (int place = 0; place < params->together; place++) {
    placements[place].object = display->objects[place];
    placements[place].occlusion = random_branch(random);
    placements[place].clutter = random_branch(random);
    placements[place].pose =
        draw_pose(world, params, display, place, random, place ? others.factors : drawn.factors);
  }
  *display = drawn;
  const double *factors = display->factors;
  Painting painting = {placements,
                       (int)params->together,
                       .size = factors[FACTOR_SIZE],
                       .contrast = factors[FACTOR_CONTRAST],
                       .noise = factors[FACTOR_NOISE],
                       .occlusion = factors[FACTOR_OCCLUSION],
                       .deletion = factors[FACTOR_DELETION],
                       .clutter = factors[FACTOR_CLUTTER],
                       .area = params->area,
                       .mirror = params->mirror,
                       .absent = display->absent};
  return painting_show(world, &painting, &noise, features);
}

bool display_draw(const World *world, const DisplayParams *params, Display *display, Random *random,
                  Features *features) {
  if (world->figures.count) return draw_pixels(world, params, display, random, features);
  size_t first = features->count;
  Random noise = random_branch(random);
  Display drawn = *display, others;
  bool among_items = display_has_items(params);
  if (among_items && !add_items(world, params, display, random, features, drawn.factors))
    return false;
  for (int place = 0; !among_items && place < params->together; place++)
    if (!add_placed_object(world, params, display, place, random, features,
                           place ? others.factors : drawn.factors))
      return false;
  *display = drawn;
  double most = display->factors[FACTOR_NOISE];
  for (size_t i = first; i < features->count; i++) {
    double x = random_between(&noise, -1, 1), y = random_between(&noise, -1, 1);
    if (params->noise_shape == NOISE_DISC) random_in_disc(&noise, 1, &x, &y);
    features->at[i].x += most * x;
    features->at[i].y += most * y;
  }
  for (size_t i = first; world->segments && i < features->count; i += 2)
    segment_aim(&features->at[i]);
  return true;
}
