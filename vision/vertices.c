// The front end for line drawings (section 7): it attends to the vertices where segments meet.
#include "vision/front_end.h"

typedef struct {
  double gap;
} VertexKeys;

static const Param params[] = {
    {KEY(shifter, VertexKeys, gap), PARAM_REAL, "0.08",
     "Segments meet if their ends are within this share of the drawing's RMS radius.", 0, 1,
     .structural = true},
    {0},
};

// A drawing in which no segments meet gives no features.
static bool perceive(const void *own, void *scratch, Perceiving how, Percept *percept) {
  (void)how;
  const VertexKeys *keys = own;
  Drawing *drawing = scratch;
  percept->drawing = drawing;
  if (!drawing_join(drawing, percept->given, keys->gap)) return false;
  if (drawing_has_vertex(drawing)) percept->features = drawing_map(drawing);
  return true;
}

static void free_scratch(void *scratch) { drawing_free(scratch); }

const FrontEnd vertex_front_end = {
    {"vertices",
     "Attends to the vertices where segments meet. A vertex's type is the set of tiles in which "
     "its edges end.",
     NO_ANCHOR_ANGLES, VERTICES | FREE_FIXATIONS | WARPABLE, params, .size = sizeof(VertexKeys),
     .scratch_size = sizeof(Drawing), .free_scratch = free_scratch},
    perceive,
    "line drawings",
    "no vertex, or too few,",
    "Segments make a vertex where their ends meet, not where they cross; shifter.gap says how near "
    "ends must be"};
