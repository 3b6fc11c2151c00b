// Reads a table. A small one is then learned and recognised, so odd numbers reach every stage.
#include "signal/drawing.h"
#include "signal/scenes.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_LEARNED = 12 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Job job = {.threads = 1};
  Scenes *scenes = read_as("input.csv", data, size, &job);
  if (!scenes) return 0;
  const Features *features = &scenes->features;
  for (size_t i = 0; i < features->count; i++)
    require(feature_check(&features->at[i], &job), "every feature is sound", &job);
  if (features->count <= MOST_LEARNED) {
    bool drawing = features_are_segments(features->at, features->count);
    DendexNet *net = net_of(drawing ? DRAWING_NET : "dendrite: {sizes: [3, 4]}", &job);
    if (dendex_net_expose(net, scenes, &job)) recognize(net, scenes, &job);
    dendex_net_free(net);
  }
  dendex_scenes_free(scenes);
  return 0;
}
