// Reads a mesh, in the format that the first byte picks, and learns a small one's views.
#include "stimulus/gallery.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_LEARNED = 30 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const names[] = {"input.off", "input.obj", "input.ply", "input.stl"};
  Job job = {.threads = 1};
  Scenes *scenes = size ? read_as(names[*data % LENGTH(names)], data + 1, size - 1, &job) : NULL;
  if (!scenes) return 0;
  const Gallery *gallery = &scenes->meshes;
  if (gallery->solids.at[0].edges.count <= MOST_LEARNED) {
    DendexNet *net = net_of(DRAWING_NET, &job);
    dendex_net_expose(net, scenes, &job);
    dendex_net_free(net);
  }
  dendex_scenes_free(scenes);
  return 0;
}
