// A sequence of named scenes, each with its features and its list of labels.
#pragma once

#include "base/job.h"
#include "base/names.h"
#include "signal/edges.h"
#include "signal/image.h"
#include "signal/viewing.h"
#include "vision/vision.h"

typedef LIST(Feature) Features;
typedef LIST(Vector) Places;

// Solids are read before a network says how to view them, so they wait among the scenes.
typedef struct {
  void *solids;  // NULL if there are none
  bool (*draw)(const void *solids, const Viewing *viewing, uint64_t seed,
               struct DendexScenes *scenes, Job *job);
  void (*free)(void *solids);
} Undrawn;

// An image waits likewise, in its file or else in memory, until a network looks at it.
typedef struct {
  char *path;
  Image image;
} Picture;

// What early vision makes of one picture. All zeros will do to start.
typedef struct {
  Image image;  // scratch space for a file's pixels
  Features features;
  EdgeMap edges;  // behind the features, if they are segments
} Percept;

typedef bool Look(const Picture *picture, const Vision *vision, Percept *percept, Job *job);

// Angles that came with no unit, and so were read as degrees. All zeros is none.
typedef struct {
  size_t count;
  double least, most;
  char table[LONGEST_NAME + 1];  // the end of the path of a table that has them
} BareAngles;

void bare_angles_add(BareAngles *angles, size_t count, double least, double most);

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
  BareAngles small_angles;  // of the tables in which all are small enough to be radians
  WildRow wild_row;
  // A table's other columns, and each scene's cells in them.
  Names columns, cells;
  LIST(size_t) cell_ends;
  LIST(Viewpoint) viewpoints;  // as far as the last scene that is a view of a solid
  Places places;               // by feature, if all are ends of placed views
  DendexCamera camera;         // zeros if it is not known
  Undrawn undrawn;
  LIST(Picture) pictures;  // as far as the last scene that is an image
  Look *look;              // set with the first of them
} Scenes;

typedef struct {
  const uint32_t *at;
  size_t count;
} Labels;

static inline size_t scenes_count(const Scenes *scenes) { return scenes->feature_ends.count; }

static inline FeatureMap scenes_map(const Scenes *scenes, size_t scene) {
  size_t first = scene ? scenes->feature_ends.at[scene - 1] : 0;
  size_t count = scenes->feature_ends.at[scene] - first;
  return (FeatureMap){count ? scenes->features.at + first : NULL, (int)count};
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

// Gives a scene's features or, if it is an image, those that early vision puts in the percept.
bool scenes_look(const Scenes *scenes, size_t scene, const Vision *vision, Percept *percept,
                 FeatureMap *map, Job *job);
void percept_free(Percept *percept);

// Empty if the scene's table had no such column.
const char *scenes_cell(const Scenes *scenes, size_t scene, size_t column);

// A scene is built by adding to `features` and `cells` and calling scenes_label, and then
// scenes_finish.
bool scenes_label(Scenes *scenes, const char *object, Job *job);
bool scenes_finish(Scenes *scenes, const char *name, Job *job);
// Finishes a scene that is an image. Takes the picture, and frees it on failure.
bool scenes_finish_picture(Scenes *scenes, Picture picture, Look *look, const char *name, Job *job);
// For the scene just finished.
bool scenes_set_viewpoint(Scenes *scenes, Viewpoint viewpoint, Job *job);

// Adds copies of other scenes, with features in place of images.
bool scenes_add_seen(Scenes *scenes, const Scenes *from, const Vision *vision, Job *job);
// The same for scenes to be learned: it speaks of blank images, and then adds views of the solids.
bool scenes_add_drawn(Scenes *scenes, const Scenes *from, const Vision *vision,
                      const Viewing *viewing, uint64_t seed, Job *job);

// Where the scenes end, so that a reader that fails can take back what it added.
typedef struct {
  size_t scenes, objects;
} ScenesMark;

ScenesMark scenes_mark(const Scenes *scenes);
void scenes_rewind(Scenes *scenes, ScenesMark mark);

bool scenes_note_type(Scenes *scenes, const char *name, Job *job);
// A type's name in quotes, or else its number.
void scenes_type_name(const Scenes *scenes, uint32_t type, char name[LONGEST_NAME + 1]);

// The first wild feature from `*scene` on, and its scene. NULL if there is none.
const Feature *scenes_find_wild(const Scenes *scenes, size_t *scene);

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
