#include "shifter/shifter.h"

#include "vision/chains.h"

#define SHIFTER(member) #member, offsetof(Shifter, params.member)

static const Param params[] = {
    {SHIFTER(frame), PARAM_CHOICE, "pair", "What a fixation is, and so what the shifter removes.",
     .choices = CHOICES("none", "translate", "orient", "pair", "pair-scale"), .structural = true},
    {SHIFTER(features), PARAM_CHOICE, "points",
     "What is attended: features as they are, the vertices where segments meet, or chains of "
     "segments. A vertex's type is the tiles that its edges reach.",
     .choices = CHOICES("points", "vertices", "chains"), .structural = true},
    {SHIFTER(gap), PARAM_REAL, "0.08",
     "Segments meet if their ends are within this share of the drawing's RMS radius.", 0, 1},
    {SHIFTER(standardize), PARAM_FLAG, "false",
     "Whether a scene is one figure, which is first centred and given an RMS radius of 1. Tiles "
     "and lesions of the map are then in that unit.",
     .structural = true},
    {SHIFTER(squaring), PARAM_REAL, "0.5",
     "How much of the difference between its width and its height goes too.", 0, 1,
     .structural = true},
    {SHIFTER(corner), PARAM_REAL, "10",
     "`chains`: segments make a corner if their lines cross within this many pixels of an end of "
     "each.",
     0.1, 100},
    {SHIFTER(chains), PARAM_INTEGER, "1500",
     "`chains`: the most that are attended in a scene, the longest and neatest first.", 1,
     MOST_CHAINS},
    {SHIFTER(capacity), PARAM_INTEGER, "10",
     "The most features, anchors included, in a fixation that is learned. With 2, every pair is a "
     "fixation, and routes nothing else.",
     1, MOST_ROUTED, .structural = true},
    {SHIFTER(window), PARAM_REAL, ".inf",
     "Unless it is a pair, a fixation routes only the features within this many tiles.", 0,
     INFINITY, .structural = true},
    {SHIFTER(acuity), PARAM_REAL, "0.1",
     "Like features closer than this many tiles are seen as one.", 0.01, 100, .structural = true},
    {SHIFTER(slack), PARAM_REAL, "0.4",
     "A pair owns a configuration in which no pair is longer by more than this many tiles.", 0,
     INFINITY, .structural = true},
    {SHIFTER(focus), PARAM_INTEGER, "11",
     "Bottom-up attention starts with the pairs that route about this many features.", 2,
     MOST_ROUTED},
    {SHIFTER(effort), PARAM_REAL, "12000",
     "Recall stops after this many of the smallest configurations for each feature of the scene.",
     1, INFINITY},
    {SHIFTER(range), PARAM_REAL, ".inf", "The largest shift along each axis, in the data's units.",
     0, INFINITY},
    {SHIFTER(turn), PARAM_REAL, "180", "The largest turn, in degrees.", 0, 180},
    {SHIFTER(zoom), PARAM_REAL, ".inf", "The largest factor by which it enlarges or shrinks.", 1,
     INFINITY},
    {SHIFTER(noise), PARAM_REAL, "0", "The standard deviation of noise in the shift, in tiles.", 0,
     1000},
    {SHIFTER(turn_noise), PARAM_REAL, "0",
     "The standard deviation of noise in the turn, in degrees.", 0, 360},
    {0},
};

static const Target targets[] = {
    {"map", offsetof(Shifter, map), PARTS_BY_PLACE,
     "Tile-sized cells of the feature map. A feature in a dead one is not seen, even by MATCH."},
    {"relays", offsetof(Shifter, relays), PARTS_BY_ID,
     "A feature is lost if any relay on its way is dead."},
    {"shifted_map", offsetof(Shifter, shifted_map), PARTS_BY_PLACE,
     "The same after the shifter, by place in the fixation's frame."},
    {"top_down", offsetof(Shifter, top_down), PARTS_BY_OBJECT,
     "These objects can no longer steer attention."},
    {0},
};

const Probe fixation_probe = {
    "attention", CHOICES("#first", "#second", "x", "y", "#routed", "#top_down"),
    "Each fixation: its anchors, its place, the features routed, and whether it was steered."};

const Probe relay_probe = {
    "relays", CHOICES("#stage", "#control", "#digit", "#feature", "x", "y", "#relay"),
    "Each feature after each relay stage. `control` is 0 for a shift, 1 a turn and 2 a zoom."};

const Stage shifter_stage = {"shifter", params, (const Saved[]){{0}}, targets,
                             (const Probe *const[]){&fixation_probe, &relay_probe, NULL}};

void shifter_build(Shifter *shifter, double tile) {
  shifter->tile = tile;
  for (int i = 0; i < 1 << HALF_TURN_DIGITS; i++) {
    double coarse = ldexp(2 * M_PI * i, -HALF_TURN_DIGITS), fine = ldexp(coarse, -HALF_TURN_DIGITS);
    shifter->coarse_turns[i] = (Rotation){cos(coarse), sin(coarse)};
    shifter->fine_turns[i] = (Rotation){cos(fine), sin(fine)};
  }
}
