#include "base/vision.h"

static const Param params[] = {
    {PARAM(Vision, detector), PARAM_CHOICE, "none",
     "What early vision finds in an image. `strokes` are oriented points along the lines of a "
     "drawing, or the outline of a silhouette.",
     .choices = CHOICES("none", "strokes"), .structural = true},
    {0},
};

const Probe feature_probe = {"features", CHOICES("#feature", "x", "y", "angle", "length"),
                             "The feature map: for an image, what early vision finds in it."};

const Stage vision_stage = {"vision", params, (const Saved[]){{0}}, (const Target[]){{0}},
                            (const Probe *const[]){&feature_probe, NULL}};
