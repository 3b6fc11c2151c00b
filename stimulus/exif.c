#include "stimulus/exif.h"

#include "base/compiler.h"

enum { ORIENTATION_TAG = 0x112, ENTRY_BYTES = 12, VALUE_OFFSET = 8, ORIENTATIONS = 8 };

// 0 past the end.
static size_t number_at(const uint8_t *bytes, size_t size, size_t at, size_t width) {
  size_t number = 0;
  for (size_t i = 0; at + width <= size && i < width; i++)
    number = number << 8 | bytes[at + (bytes[0] == 'M' ? i : width - 1 - i)];
  return number;
}

int exif_orientation(const uint8_t *bytes, size_t size) {
  size_t directory = number_at(bytes, size, 4, 4), entries = number_at(bytes, size, directory, 2);
  for (size_t i = 0, entry = directory + 2; i < entries; i++, entry += ENTRY_BYTES)
    if (number_at(bytes, size, entry, 2) == ORIENTATION_TAG) {
      size_t orientation = number_at(bytes, size, entry + VALUE_OFFSET, 2);
      return orientation <= ORIENTATIONS ? (int)orientation : 0;
    }
  return 0;
}

// How far on in the saved pixels a step right is in the upright image, and a step down.
typedef struct {
  ptrdiff_t right, down;
} Steps;

static void copy_turned(const Image *saved, Steps steps, Image *upright) {
  // Strips keep the saved rows in the cache while columns are read from them.
  enum { STRIP = 64 };
  ptrdiff_t width = upright->width, height = upright->height;
  const float *corner =
      saved->grey.at - MIN(steps.right, 0) * (width - 1) - MIN(steps.down, 0) * (height - 1);
  for (ptrdiff_t left = 0; left < width; left += STRIP)
    for (ptrdiff_t y = 0; y < height; y++)
      for (ptrdiff_t x = left; x < MIN(left + STRIP, width); x++)
        upright->grey.at[y * width + x] = corner[y * steps.down + x * steps.right];
}

bool exif_turn_upright(Image *image, int orientation) {
  if (orientation <= 1) return true;
  ptrdiff_t row = image->width;
  const Steps steps[ORIENTATIONS] = {{1, row}, {-1, row}, {-1, -row}, {1, -row},
                                     {row, 1}, {-row, 1}, {-row, -1}, {row, -1}};
  Image upright = {image->width, image->height};
  if (orientation > ORIENTATIONS / 2) SWAP(upright.width, upright.height);
  if (!list_resize(&upright.grey, image->grey.count)) return false;
  copy_turned(image, steps[orientation - 1], &upright);
  free(image->grey.at);
  *image = upright;
  return true;
}
