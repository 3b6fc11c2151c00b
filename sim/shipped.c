// The configs that `train` takes when it is given none.
#include <dendex.h>

#include "base/scenes.h"

#define SHIP(name)                                                                          \
  __asm__(".pushsection .rodata\n.globl " #name "_config\n.hidden " #name "_config\n" #name \
          "_config: .incbin \"configs/" #name ".yaml\"\n.byte 0\n.popsection");             \
  extern const char name##_config[] __attribute__((visibility("hidden")))

SHIP(points);

DendexConfig *dendex_config_for(const DendexScenes *scenes, DendexJob *job) {
  job_notice(
      job,
      "no config was given, so these %zu feature maps are learned with the shipped points.yaml",
      scenes_count(scenes));
  return dendex_config_parse(points_config, "points.yaml", job);
}
