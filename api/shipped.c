// The configs that `train` takes when it is given none.
#include <dendex.h>

#include "signal/drawing.h"

#define SHIP(name)                                                                          \
  __asm__(".pushsection .rodata\n.globl " #name "_config\n.hidden " #name "_config\n" #name \
          "_config: .incbin \"configs/" #name ".yaml\"\n.byte 0\n.popsection");             \
  extern const char name##_config[] __attribute__((visibility("hidden")))

SHIP(drawings);
SHIP(points);
SHIP(solids);

DendexConfig *dendex_config_for(const DendexScenes *scenes, DendexJob *job) {
  if (scenes->pictures.count) {
    job_notice(
        job, "no config was given, so these images are learned with the shipped drawings.yaml");
    return dendex_config_parse(drawings_config, "drawings.yaml", job);
  }
  size_t features = scenes->features.count;
  if (scenes_have_meshes(scenes) ||
      (features && features_are_segments(scenes->features.at, features))) {
    job_notice(job, "no config was given, so these %s are learned with the shipped solids.yaml",
               scenes_have_meshes(scenes) ? "meshes" : "drawings");
    return dendex_config_parse(solids_config, "solids.yaml", job);
  }
  job_notice(
      job,
      "no config was given, so these %zu feature maps are learned with the shipped points.yaml",
      scenes_count(scenes));
  return dendex_config_parse(points_config, "points.yaml", job);
}
