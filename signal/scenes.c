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

bool scenes_add_view(Scenes *scenes, FeatureMap view, const char *label, Job *job) {
  return ((list_append(&scenes->features, view.at, (size_t)view.count) &&
           (!view.codes || list_append(&scenes->codes, view.codes, (size_t)view.count))) ||
          fail_memory(job)) &&
         scenes_label(scenes, label, job) && scenes_finish(scenes, "", job);
}

static void picture_free(Picture *picture) {
  free(picture->path);
  free(picture->image.grey.at);
}

static void truncate_pictures(Scenes *scenes, size_t count) {
  while (scenes->pictures.count > count)
    picture_free(&scenes->pictures.at[--scenes->pictures.count]);
}

static bool finish_picture(Scenes *scenes, Picture picture, const char *name, Job *job) {
  size_t scene = scenes_count(scenes);
  if (!(list_reserve(&scenes->pictures, scene + 1) || fail_memory(job)) ||
      !scenes_finish(scenes, name, job)) {
    picture_free(&picture);
    return false;
  }
  while (scenes->pictures.count < scene)
    scenes->pictures.at[scenes->pictures.count++] = (Picture){0};
  scenes->pictures.at[scenes->pictures.count++] = picture;
  return true;
}

bool scenes_finish_image_file(Scenes *scenes, const char *path, const char *name, Job *job) {
  Picture picture = {strdup(path)};
  return picture.path ? finish_picture(scenes, picture, name, job) : fail_memory(job);
}

bool scenes_finish_image(Scenes *scenes, Image image, const char *name, Job *job) {
  return finish_picture(scenes, (Picture){.image = image}, name, job);
}

bool scenes_set_camera(Scenes *scenes, DendexCamera camera, Job *job) {
  if (!(fmin(camera.fx, camera.fy) > 1 / LARGEST_COORDINATE &&
        camera.fx + camera.fy + fabs(camera.cx) + fabs(camera.cy) <= LARGEST_COORDINATE))
    return fail(job, "a camera is four finite numbers, fx, fy, cx and cy, the first two above 0");
  scenes->camera = camera;
  return true;
}

bool scenes_set_viewpoint(Scenes *scenes, Viewpoint viewpoint, Job *job) {
  while (scenes->viewpoints.count < scenes_count(scenes))
    if (!list_push(&scenes->viewpoints, (Viewpoint){NAN, NAN})) return fail_memory(job);
  scenes->viewpoints.at[scenes->viewpoints.count - 1] = viewpoint;
  return true;
}

bool scenes_set_following(Scenes *scenes, Job *job) {
  while (scenes->follows.count < scenes_count(scenes))
    if (!list_push(&scenes->follows, false)) return fail_memory(job);
  return scenes->follows.at[scenes->follows.count - 1] = true;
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
  scenes->follows.count = MIN(scenes->follows.count, count);
  if (scenes->torn > count) scenes->torn = 0;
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

void bare_angles_join(BareAngles *angles, const BareAngles *more) {
  angles->larger += more->larger;
  if (!more->count) return;
  angles->least = angles->count ? MIN(angles->least, more->least) : more->least;
  angles->most = angles->count ? MAX(angles->most, more->most) : more->most;
  angles->count += more->count;
}

void bare_angles_add(BareAngles *angles, double angle) {
  const double rounded_turn = 6.3;
  if (fabs(angle) <= rounded_turn) {
    angles->least = angles->count ? MIN(angles->least, angle) : angle;
    angles->most = angles->count++ ? MAX(angles->most, angle) : angle;
  } else if (fabs(angle) > rounded_turn && !is_wild_angle(angle)) {
    angles->larger++;
  }
}

static bool look_like_radians(const BareAngles *angles) {
  return angles->count >= 20 && angles->most - angles->least > 3;
}

// Tables are pooled, since each may hold one object and too few angles to judge by.
void scenes_note_angles(Scenes *scenes, const BareAngles *angles, const char *path) {
  enum { SMALL_FOR_EACH_LARGER = 19 };
  BareAngles *small = &scenes->small_angles;
  if (!angles->count || angles->count < SMALL_FOR_EACH_LARGER * angles->larger ||
      look_like_radians(small))
    return;
  bare_angles_join(small, angles);
  snprintf(small->table, sizeof small->table, "%s",
           path + strlen(path) - MIN(strlen(path), sizeof small->table - 1));
}

bool scenes_check_angles(const Scenes *scenes, Job *job) {
  const BareAngles *small = &scenes->small_angles;
  return !look_like_radians(small) ||
         fail(job,
              "%s: the angles have no unit, which means degrees, but %s run from %.3g to %.3g, "
              "as radians would; name the column `angle (rad)` or `angle (deg)`",
              small->table, small->larger ? "nearly all" : "they", small->least, small->most);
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
  gallery_free(&scenes->meshes);
  truncate_pictures(scenes, 0);
  free(scenes->pictures.at);
  free(scenes->viewpoints.at);
  free(scenes->follows.at);
  free(scenes->places.at);
  free(scenes->codes.at);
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
