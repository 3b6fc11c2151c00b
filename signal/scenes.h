// A sequence of named scenes, each with its features and its list of labels.
#pragma once

#include "base/job.h"
#include "base/names.h"
#include "signal/geometry.h"
#include "signal/image.h"
#include "signal/solid.h"
#include "signal/viewing.h"

typedef LIST(Vector) Places;

// An image waits in its file, or else in memory, until a network looks at it.
typedef struct {
  char *path;
  Image image;
} Picture;

// One scene as it came.
typedef struct {
  FeatureMap features;
  const Picture *picture;  // in their place, unless it is NULL
  DendexCamera camera;
} Scene;

// Angles that came with no unit, and so were read as degrees. All zeros is none.
typedef struct {
  size_t count, larger;          // those that could be radians, and the others that are not wild
  double least, most;            // of the first kind
  char table[LONGEST_NAME + 1];  // the end of the path of a table that has them
} BareAngles;

void bare_angles_add(BareAngles *angles, double angle);
void bare_angles_join(BareAngles *angles, const BareAngles *more);

static inline bool is_wild_angle(double angle) { return fabs(angle) > 720; }
#define WILD_ANGLE "an angle is over two turns; if it stands for a missing value, write NaN"

// Where a table has its first wild feature.
typedef struct {
  Feature feature;
  char place[LONGEST_NAME + 1];  // as "file:line: ", or empty
} WildRow;

// Types' names serve only in messages, so only this many are kept.
enum { MOST_TYPE_NAMES = 1000 };

// All zeros is empty.
typedef struct DendexScenes {
  Features features;
  LIST(size_t) feature_ends;
  LIST(uint32_t) labels;  // numbers in `objects`
  LIST(size_t) label_ends;
  Names names, objects;
  Names types;              // the names that the features' types had, as far as they are known
  bool typed;               // types were given, even if all are 0
  BareAngles small_angles;  // of the tables in which nearly all are small enough to be radians
  WildRow wild_row;
  // A table's other columns, and each scene's cells in them.
  Names columns, cells;
  LIST(size_t) cell_ends;
  LIST(Viewpoint) viewpoints;  // as far as the last scene that is a view of a solid
  Places places;               // by feature, if all are ends of placed views
  Codes codes;                 // by feature, if all are keypoints
  DendexCamera camera;         // zeros if it is not known
  Gallery meshes;              // which become scenes once a network says how to view them
  LIST(Picture) pictures;      // as far as the last scene that is an image
  LIST(bool) follows;          // as far as the last scene that follows on from the one before
  size_t torn;                 // a scene whose rows are in several sequences, plus one; or 0
} Scenes;

typedef struct {
  const uint32_t *at;
  size_t count;
} Labels;

static inline size_t scenes_count(const Scenes *scenes) { return scenes->feature_ends.count; }

static inline FeatureMap scenes_map(const Scenes *scenes, size_t scene) {
  size_t first = scene ? scenes->feature_ends.at[scene - 1] : 0;
  size_t count = scenes->feature_ends.at[scene] - first;
  bool coded = count && scenes->codes.count == scenes->features.count;
  return (FeatureMap){count ? scenes->features.at + first : NULL, (int)count,
                      coded ? scenes->codes.at + first : NULL};
}

static inline Labels scenes_labels(const Scenes *scenes, size_t scene) {
  size_t first = scene ? scenes->label_ends.at[scene - 1] : 0;
  size_t count = scenes->label_ends.at[scene] - first;
  return (Labels){count ? scenes->labels.at + first : NULL, count};
}

static inline Viewpoint scenes_viewpoint(const Scenes *scenes, size_t scene) {
  return scene < scenes->viewpoints.count ? scenes->viewpoints.at[scene] : (Viewpoint){NAN, NAN};
}

// NULL unless the scene is an image, in which case it has no features of its own.
static inline const Picture *scenes_picture(const Scenes *scenes, size_t scene) {
  const Picture *picture = scene < scenes->pictures.count ? &scenes->pictures.at[scene] : NULL;
  return picture && (picture->path || picture->image.width) ? picture : NULL;
}

static inline Scene scenes_at(const Scenes *scenes, size_t scene) {
  return (Scene){scenes_map(scenes, scene), scenes_picture(scenes, scene), scenes->camera};
}

static inline bool scenes_have_meshes(const Scenes *scenes) { return scenes->meshes.solids.count; }

// Empty if the scene's table had no such column.
const char *scenes_cell(const Scenes *scenes, size_t scene, size_t column);

// A scene is built by adding to `features` and `cells` and calling scenes_label, and then
// scenes_finish.
bool scenes_label(Scenes *scenes, const char *object, Job *job);
bool scenes_finish(Scenes *scenes, const char *name, Job *job);
// Adds a scene, with this label besides any that it has been given.
bool scenes_add_view(Scenes *scenes, FeatureMap view, const char *label, Job *job);
// These finish a scene that is an image. The second takes it, and frees it on failure.
bool scenes_finish_image_file(Scenes *scenes, const char *path, const char *name, Job *job);
bool scenes_finish_image(Scenes *scenes, Image image, const char *name, Job *job);
bool scenes_set_camera(Scenes *scenes, DendexCamera camera, Job *job);
// For the scene just finished.
bool scenes_set_viewpoint(Scenes *scenes, Viewpoint viewpoint, Job *job);
// Says that the scene just finished follows on from the one before.
bool scenes_set_following(Scenes *scenes, Job *job);

// Where the scenes end, so that a reader that fails can take back what it added.
typedef struct {
  size_t scenes, objects;
} ScenesMark;

ScenesMark scenes_mark(const Scenes *scenes);
void scenes_rewind(Scenes *scenes, ScenesMark mark);

bool scenes_note_type(Scenes *scenes, const char *name, Job *job);
// A type's name in quotes, or else its number.
void scenes_type_name(const Scenes *scenes, uint32_t type, char name[LONGEST_NAME + 1]);

// Remembers a table's angles, if they could be radians.
void scenes_note_angles(Scenes *scenes, const BareAngles *angles, const char *path);
// For scenes to be learned: fails if angles that were read as degrees look like radians.
bool scenes_check_angles(const Scenes *scenes, Job *job);
// For scenes to be recognised: says the same in a notice.
void scenes_mention_angles(const Scenes *scenes, Job *job);

// Says what is wrong with a feature, if anything.
bool feature_check(const Feature *feature, Job *job);
// The number that stands for a type's name.
uint32_t feature_type(const char *name);

void scenes_free(Scenes *scenes);
