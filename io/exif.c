#include "io/exif.h"

#include <string.h>

#include "base/compiler.h"

enum { ORIENTATION_TAG = 0x112, ENTRY_BYTES = 12, VALUE_OFFSET = 8, ORIENTATIONS = 8 };

// 0 past the end.
static size_t number_at(Bytes exif, size_t at, size_t width) {
  size_t number = 0;
  for (size_t i = 0; at + width <= exif.size && i < width; i++)
    number = number << 8 | exif.at[at + (exif.at[0] == 'M' ? i : width - 1 - i)];
  return number;
}

// The standard asks for a short, but some programs write a long or a fraction.
static size_t value_of(Bytes exif, size_t entry) {
  enum { SHORT = 3, LONG = 4, RATIONAL = 5, SIGNED_SHORT = 8, SIGNED_LONG = 9 };
  size_t type = number_at(exif, entry + 2, 2), value = number_at(exif, entry + VALUE_OFFSET, 4);
  if (type == SHORT || type == SIGNED_SHORT) return number_at(exif, entry + VALUE_OFFSET, 2);
  if (type == RATIONAL)
    return number_at(exif, value, 4) / (number_at(exif, value + 4, 4) ?: SIZE_MAX);
  return type == LONG || type == SIGNED_LONG ? value : 0;
}

int exif_orientation(Bytes exif, Bytes xmp) {
  static const char label[] = "Exif\0";
  while (exif.size >= sizeof label && memcmp(exif.at, label, sizeof label) == 0)
    exif = (Bytes){exif.at + sizeof label, exif.size - sizeof label};
  size_t directory = number_at(exif, 4, 4), entries = number_at(exif, directory, 2);
  for (size_t i = 0, entry = directory + 2; i < entries; i++, entry += ENTRY_BYTES)
    if (number_at(exif, entry, 2) == ORIENTATION_TAG) {
      size_t orientation = value_of(exif, entry);
      return orientation <= ORIENTATIONS ? (int)orientation : 0;
    }
  return xmp_orientation(xmp);
}

// XMP is XML, in which the orientation is either an attribute or an element.
int xmp_orientation(Bytes xmp) {
  static const char *const leads[] = {"tiff:Orientation=\"", "tiff:Orientation>"};
  for (size_t i = 0; xmp.size && i < LENGTH(leads); i++) {
    const char *lead = memmem(xmp.at, xmp.size - 1, leads[i], strlen(leads[i]));
    int orientation = lead ? lead[strlen(leads[i])] - '0' : 0;
    if (orientation >= 1 && orientation <= ORIENTATIONS) return orientation;
  }
  return 0;
}

// How far on in the saved pixels a step right is in the upright image, and a step down.
typedef struct {
  ptrdiff_t right, down;
} Steps;

static bool copy_turned(const Image *saved, Steps steps, Image *upright, Job *job) {
  // Strips keep the saved rows in the cache while columns are read from them.
  enum { STRIP = 64 };
  ptrdiff_t width = upright->width, height = upright->height;
  const float *corner =
      saved->grey.at - MIN(steps.right, 0) * (width - 1) - MIN(steps.down, 0) * (height - 1);
  for (ptrdiff_t left = 0; left < width; left += STRIP) {
    for (ptrdiff_t y = 0; y < height; y++)
      for (ptrdiff_t x = left; x < MIN(left + STRIP, width); x++)
        upright->grey.at[y * width + x] = corner[y * steps.down + x * steps.right];
    if (!image_progress((size_t)left / STRIP, STRIP * (size_t)height, (size_t)width / STRIP + 1,
                        job))
      return false;
  }
  return true;
}

bool exif_turn_upright(Image *image, int orientation, Job *job) {
  if (orientation <= 1) return true;
  ptrdiff_t row = image->width;
  const Steps steps[ORIENTATIONS] = {{1, row}, {-1, row}, {-1, -row}, {1, -row},
                                     {row, 1}, {-row, 1}, {-row, -1}, {row, -1}};
  Image upright = {image->width, image->height};
  if (orientation > ORIENTATIONS / 2) SWAP(upright.width, upright.height);
  if (!list_resize(&upright.grey, image->grey.count)) return fail_memory(job);
  bool ok = copy_turned(image, steps[orientation - 1], &upright, job);
  if (ok) SWAP(*image, upright);
  free(upright.grey.at);
  return ok;
}
