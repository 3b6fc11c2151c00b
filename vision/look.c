#include "vision/look.h"

#include <string.h>

#include "io/pixels.h"
#include "vision/segments.h"
#include "vision/strokes.h"

static bool detect(const Image *image, const Vision *vision, Percept *percept, Job *job) {
  Features *features = &percept->features;
  switch (vision->detector) {
    case DETECTOR_STROKES: return strokes_find(image, vision, features, job);
    case DETECTOR_SEGMENTS: return segments_find(image, vision, features, &percept->edges, job);
    default:
      return fail(job,
                  "this network cannot see images, since its vision.detector is none; train one on "
                  "drawings with no config or, for photographs of solids, on meshes with --config "
                  "configs/photographs.yaml");
  }
}

static bool look(const Picture *picture, const Vision *vision, Percept *percept, Job *job) {
  if (!picture->path) return detect(&picture->image, vision, percept, job);
  return image_read(&percept->image, picture->path, job) &&
         (detect(&percept->image, vision, percept, job) || fail_at(job, "%s", picture->path));
}

bool scenes_finish_image_file(Scenes *scenes, const char *path, const char *name, Job *job) {
  Picture picture = {strdup(path)};
  return picture.path ? scenes_finish_picture(scenes, picture, look, name, job) : fail_memory(job);
}

bool scenes_finish_image(Scenes *scenes, Image image, const char *name, Job *job) {
  return scenes_finish_picture(scenes, (Picture){.image = image}, look, name, job);
}
