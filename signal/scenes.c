#include "signal/scenes.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "base/text.h"

static bool check_name(const char *name, Job *job) {
  if (!is_utf8(name)) return fail(job, "a name is not UTF-8 text; save the file as UTF-8");
  return strlen(name) <= LONGEST_NAME ||
         fail(job, "a name is over the limit of %d bytes", LONGEST_NAME);
}

bool scenes_label(Scenes *scenes, const char *object, Job *job) {
  if (!*object) return fail(job, "an object needs a name");
  Spelling room;
  object = name_composed(object, &room);
  if (!check_name(object, job)) return false;
  uint32_t label;
  if (!names_intern(&scenes->objects, object, &label)) return fail_memory(job);
  size_t count = scenes->label_ends.count;
  for (size_t i = count ? scenes->label_ends.at[count - 1] : 0; i < scenes->labels.count; i++)
    if (scenes->labels.at[i] == label) return true;
  return list_push(&scenes->labels, label) || fail_memory(job);
}

bool scenes_finish(Scenes *scenes, const char *name, Job *job) {
  size_t count = scenes_count(scenes);
  size_t features = scenes->features.count - (count ? scenes->feature_ends.at[count - 1] : 0);
  Spelling room;
  name = name_composed(name, &room);
  if (!check_name(name, job)) return false;
  if (features > MOST_FEATURES)
    return fail(job, "scene '%s' has %zu features, over the limit of %d; split it or thin it", name,
                features, MOST_FEATURES);
  return (names_append(&scenes->names, name) &&
          list_push(&scenes->label_ends, scenes->labels.count) &&
          list_push(&scenes->cell_ends, names_count(&scenes->cells)) &&
          list_push(&scenes->feature_ends, scenes->features.count)) ||
         fail_memory(job);
}

static void picture_free(Picture *picture) {
  free(picture->path);
  free(picture->image.grey.at);
}

static void truncate_pictures(Scenes *scenes, size_t count) {
  while (scenes->pictures.count > count)
    picture_free(&scenes->pictures.at[--scenes->pictures.count]);
}

bool scenes_finish_picture(Scenes *scenes, Picture picture, Look *look, const char *name,
                           Job *job) {
  size_t scene = scenes_count(scenes);
  if (!(list_reserve(&scenes->pictures, scene + 1) || fail_memory(job)) ||
      !scenes_finish(scenes, name, job)) {
    picture_free(&picture);
    return false;
  }
  while (scenes->pictures.count < scene)
    scenes->pictures.at[scenes->pictures.count++] = (Picture){0};
  scenes->pictures.at[scenes->pictures.count++] = picture;
  scenes->look = look;
  return true;
}

bool scenes_set_viewpoint(Scenes *scenes, Viewpoint viewpoint, Job *job) {
  while (scenes->viewpoints.count < scenes_count(scenes))
    if (!list_push(&scenes->viewpoints, (Viewpoint){NAN, NAN})) return fail_memory(job);
  scenes->viewpoints.at[scenes->viewpoints.count - 1] = viewpoint;
  return true;
}

bool scenes_look(const Scenes *scenes, size_t scene, const Vision *vision, Percept *percept,
                 FeatureMap *map, Job *job) {
  const Picture *picture = scenes_picture(scenes, scene);
  *map = scenes_map(scenes, scene);
  percept->features.count = 0;
  if (!picture) return true;
  if (!scenes->look(picture, vision, percept, job)) return false;
  *map = (FeatureMap){percept->features.at, (int)percept->features.count};
  return true;
}

void percept_free(Percept *percept) {
  free(percept->image.grey.at);
  free(percept->features.at);
  edges_free(&percept->edges);
}

static bool add_copy(Scenes *scenes, const Scenes *from, size_t scene, FeatureMap map, Job *job) {
  Labels labels = scenes_labels(from, scene);
  if (!list_append(&scenes->features, map.at, (size_t)map.count)) return fail_memory(job);
  for (size_t at = 0; at < labels.count; at++)
    if (!scenes_label(scenes, names_at(&from->objects, labels.at[at]), job)) return false;
  return scenes_finish(scenes, names_at(&from->names, scene), job);
}

typedef struct {
  const Scenes *scenes;
  const Vision *vision;
  Percept *percepts;  // by thread
  Features *seen;     // by scene
} Looking;

static bool look_at_scene(void *context, size_t scene, int thread, Job *job) {
  const Looking *looking = context;
  FeatureMap map;
  return scenes_look(looking->scenes, scene, looking->vision, &looking->percepts[thread], &map,
                     job) &&
         (list_append(&looking->seen[scene], map.at, (size_t)map.count) || fail_memory(job));
}

static bool look_at_pictures(const Scenes *scenes, const Vision *vision, Features *seen, Job *job) {
  int threads = job_threads(job);
  Looking looking = {scenes, vision, calloc((size_t)threads, sizeof(Percept)), seen};
  if (!looking.percepts) return fail_memory(job);
  bool ok = job_spread(job, "looking", scenes->pictures.count, look_at_scene, &looking);
  for (int i = 0; i < threads; i++) percept_free(&looking.percepts[i]);
  free(looking.percepts);
  return ok;
}

bool scenes_add_seen(Scenes *scenes, const Scenes *from, const Vision *vision, Job *job) {
  size_t pictures = from->pictures.count;
  Features *seen = calloc(pictures + 1, sizeof *seen);
  if (!seen) return fail_memory(job);
  bool ok = look_at_pictures(from, vision, seen, job);
  for (size_t i = 0; ok && i < scenes_count(from); i++) {
    FeatureMap map =
        i < pictures ? (FeatureMap){seen[i].at, (int)seen[i].count} : scenes_map(from, i);
    ok = add_copy(scenes, from, i, map, job);
  }
  for (size_t i = 0; i < pictures; i++) free(seen[i].at);
  free(seen);
  scenes->typed |= from->typed;
  scenes->wild_row = from->wild_row;
  if (from->small_angles.count) scenes->small_angles = from->small_angles;
  return ok;
}

// The copies start at `first`. Fails if there is nothing else to learn.
static bool mention_blanks(const Scenes *copies, size_t first, const Scenes *from, Job *job) {
  size_t blanks = 0, example = 0;
  for (size_t i = 0; i < from->pictures.count; i++)
    if (scenes_picture(from, i) && !scenes_map(copies, first + i).count && !blanks++) example = i;
  if (!blanks) return true;
  job_set_error(job, "nothing to learn in %zu of the images, such as '%s', which looks blank",
                blanks, scenes_picture(from, example)->path ?: names_at(&from->names, example));
  if (blanks == scenes_count(from) && !from->undrawn.solids) return false;
  job_notice(job, "%s", job->error);
  return true;
}

bool scenes_add_drawn(Scenes *scenes, const Scenes *from, const Vision *vision,
                      const Viewing *viewing, uint64_t seed, Job *job) {
  size_t first = scenes_count(scenes);
  if (!scenes_add_seen(scenes, from, vision, job) || !mention_blanks(scenes, first, from, job))
    return false;
  const Undrawn *undrawn = &from->undrawn;
  return !undrawn->solids || undrawn->draw(undrawn->solids, viewing, seed, scenes, job);
}

ScenesMark scenes_mark(const Scenes *scenes) {
  return (ScenesMark){scenes_count(scenes), names_count(&scenes->objects)};
}

void scenes_rewind(Scenes *scenes, ScenesMark mark) {
  size_t count = scenes->feature_ends.count = scenes->label_ends.count = scenes->cell_ends.count =
      mark.scenes;
  scenes->features.count = count ? scenes->feature_ends.at[count - 1] : 0;
  scenes->labels.count = count ? scenes->label_ends.at[count - 1] : 0;
  names_truncate(&scenes->cells, count ? scenes->cell_ends.at[count - 1] : 0);
  truncate_pictures(scenes, count);
  names_truncate(&scenes->names, count);
  names_truncate(&scenes->objects, mark.objects);
}

const char *scenes_cell(const Scenes *scenes, size_t scene, size_t column) {
  size_t cell = (scene ? scenes->cell_ends.at[scene - 1] : 0) + column;
  return cell < scenes->cell_ends.at[scene] ? names_at(&scenes->cells, cell) : "";
}

void scenes_type_name(const Scenes *scenes, uint32_t type, char name[LONGEST_NAME + 1]) {
  snprintf(name, LONGEST_NAME + 1, "%u", type);
  for (size_t i = 0; i < names_count(&scenes->types); i++)
    if (feature_type(names_at(&scenes->types, i)) == type)
      snprintf(name, LONGEST_NAME + 1, "'%s'", names_at(&scenes->types, i));
}

bool scenes_note_type(Scenes *scenes, const char *name, Job *job) {
  uint32_t number;
  return names_count(&scenes->types) == MOST_TYPE_NAMES ||
         names_intern(&scenes->types, name, &number) || fail_memory(job);
}

const Feature *scenes_find_wild(const Scenes *scenes, size_t *scene) {
  for (; *scene < scenes_count(scenes); ++*scene) {
    FeatureMap map = scenes_map(scenes, *scene);
    Spread spread = spread_of(map);
    for (int i = 0; isfinite(spread.reach) && i < map.count; i++)
      if (is_wild(spread, &map.at[i])) return &map.at[i];
  }
  return NULL;
}

void bare_angles_add(BareAngles *angles, size_t count, double least, double most) {
  if (!count) return;
  angles->least = angles->count ? MIN(angles->least, least) : least;
  angles->most = angles->count ? MAX(angles->most, most) : most;
  angles->count += count;
}

static bool look_like_radians(const BareAngles *angles) {
  return angles->count >= 20 && angles->most - angles->least > 3;
}

// Tables are pooled, since each may hold one object and too few angles to judge by.
void scenes_note_angles(Scenes *scenes, const BareAngles *angles, const char *path) {
  const double rounded_turn = 6.3;
  BareAngles *small = &scenes->small_angles;
  if (!angles->count || MAX(angles->most, -angles->least) > rounded_turn ||
      look_like_radians(small))
    return;
  bare_angles_add(small, angles->count, angles->least, angles->most);
  snprintf(small->table, sizeof small->table, "%s",
           path + strlen(path) - MIN(strlen(path), sizeof small->table - 1));
}

bool scenes_check_angles(const Scenes *scenes, Job *job) {
  const BareAngles *small = &scenes->small_angles;
  return !look_like_radians(small) ||
         fail(job,
              "%s: the angles have no unit, which means degrees, but they run from %.3g to %.3g, "
              "as radians would; name the column `angle (rad)` or `angle (deg)`",
              small->table, small->least, small->most);
}

void scenes_mention_angles(const Scenes *scenes, Job *job) {
  Job check = {0};
  if (!scenes_check_angles(scenes, &check)) job_notice(job, "%s", check.error);
}

bool feature_check(const Feature *feature, Job *job) {
  if (!(fabs(feature->x) <= LARGEST_COORDINATE && fabs(feature->y) <= LARGEST_COORDINATE))
    return fail(job, "x and y must be numbers within %g of zero", LARGEST_COORDINATE);
  if (isinf(feature->angle)) return fail(job, "angle must be finite");
  if (!(feature->length >= 0 && isfinite(feature->length)))
    return fail(job, "length must be finite, and 0 or more");
  return (feature->strength >= 0 && isfinite(feature->strength)) ||
         fail(job, "strength must be finite, and 0 or more");
}

// Whole numbers keep the lower half of the range, and names, in any letter case, hash into the
// upper.
uint32_t feature_type(const char *name) {
  double number;
  if (!*name) return 0;
  if (number_parse(name, &number) && number >= 0 && number <= INT32_MAX && number == floor(number))
    return (uint32_t)number;
  char folded[LONGEST_NAME + 1];
  name_fold(name, folded);
  return (uint32_t)XXH3_64bits(folded, strlen(folded)) | 0x80000000;
}

void scenes_free(Scenes *scenes) {
  if (scenes->undrawn.solids) scenes->undrawn.free(scenes->undrawn.solids);
  truncate_pictures(scenes, 0);
  free(scenes->pictures.at);
  free(scenes->viewpoints.at);
  free(scenes->places.at);
  free(scenes->features.at);
  free(scenes->feature_ends.at);
  free(scenes->labels.at);
  free(scenes->cell_ends.at);
  free(scenes->label_ends.at);
  names_free(&scenes->names);
  names_free(&scenes->objects);
  names_free(&scenes->types);
  names_free(&scenes->columns);
  names_free(&scenes->cells);
  *scenes = (Scenes){0};
}
