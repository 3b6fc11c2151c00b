#include "vision/vision.h"

#include <math.h>

static const Param params[] = {
    {PARAM(Vision, detector), PARAM_CHOICE, "none",
     "What early vision finds in an image. `strokes` are oriented points along the lines of a "
     "drawing, or the outline of a silhouette. `segments` are the straight edges in a photograph.",
     .choices = CHOICES("none", "strokes", "segments"), .structural = true},
    {PARAM(Vision, spacing), PARAM_REAL, "0.15",
     "`strokes`: the distance between features, as a share of the drawing's RMS radius.", 0.01, 2,
     .structural = true},
    {PARAM(Vision, pen), PARAM_REAL, "1",
     "`strokes`: the widest line, as a share of the ink's RMS radius. Anything wider is a filled "
     "shape, and gives its outline.",
     0, INFINITY, .structural = true},
    {PARAM(Vision, speck), PARAM_REAL, "0.02",
     "`strokes`: blots with less than this share of the largest one's area are ignored.", 0, 1,
     .structural = true},
    {PARAM(Vision, contrast), PARAM_REAL, "0.004",
     "`segments`: the least gradient of an edge, as a share of the image's range of greys in each "
     "pixel.",
     1e-4, 1},
    {PARAM(Vision, bridge), PARAM_REAL, "15",
     "`segments`: the longest gap that is bridged in a straight edge, in pixels.", 0, 100},
    {0},
};

const Probe feature_probe = {"vision", CHOICES("#feature", "x", "y", "angle", "length"),
                             "The feature map: for an image, what early vision finds in it."};

const Stage vision_stage = {"vision", params, (const Saved[]){{0}}, (const Target[]){{0}},
                            (const Probe *const[]){&feature_probe, NULL}};
