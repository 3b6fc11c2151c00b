// Decodes an image, and looks at a small one.
#include "io/pixels.h"
#include "tests/fuzz/fuzz.h"
#include "tests/images.h"

enum { MOST_LOOKED_AT = 1 << 14 };

static bool is_sound(const Image *image) {
  for (size_t i = 0; i < image->grey.count; i++)
    if (!(image->grey.at[i] >= 0 && image->grey.at[i] <= 255)) return false;
  return image->grey.count && image->grey.count == (size_t)image->width * (size_t)image->height;
}

static void look_at(const uint8_t *data, size_t size, Job *job) {
  static DendexNet *net;
  if (!net) net = net_of("vision: {detector: strokes}", job);
  DendexScenes *scenes = read_as("input.png", data, size, job);
  DendexScenes *seen = scenes ? dendex_look(net, scenes, job) : NULL;
  require(seen, "an image that decodes can be looked at", job);
  dendex_scenes_free(seen);
  dendex_scenes_free(scenes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *file = malloc(size + !size);
  if (!file) abort();
  memcpy(file, data, size);
  if (size > 1 && data[1] == 'P') png_mend_checksums((char *)file, size);
  Job job = {.threads = 1};
  Image image = {0};
  bool decoded = image_decode(&image, file, size, &job);
  require(decoded ? is_sound(&image) : *job.error, "an image is whole or has an error", &job);
  if (decoded && image.grey.count <= MOST_LOOKED_AT) look_at(file, size, &job);
  free(image.grey.at);
  free(file);
  return 0;
}
