// The rigid MATCH for line drawings. It aligns vertices, and then asks that the edges agree too. A
// solid has thousands of views, so only those whose corners are most like the scene's are tried.
#include "verify/corner_histogram.h"
#include "verify/rigid.h"

enum { NEIGHBOURS_ALIGNED = 4 };

typedef struct {
  double coverage;
  Array histograms;  // by view
} WireFrames;

typedef struct {
  Rigid rigid;
  CornerHistogram histogram;  // the scene's
  Drawing view;
  LIST(DendexPair) pairs;
  LIST(int32_t) partners;
} WireFrameState;

static const CornerHistogram *histogram_of(const WireFrames *own, size_t view) {
  static const CornerHistogram blank;
  if (view >= own->histograms.count / sizeof blank) return &blank;
  return array_span(&own->histograms, view * sizeof blank, sizeof blank);
}

static bool begin(MatchState *state) {
  ((WireFrameState *)state)->histogram = corner_histogram_of(state->percept->drawing);
  return rigid_begin(state);
}

// Users know a vertex by its first end.
static void name_by_ends(const Drawing *view, DendexPair *pairs, size_t count) {
  for (size_t i = 0; i < count; i++) pairs[i].view = view->first_ends.at[pairs[i].view];
}

static bool edges_agree(Rigid *rigid) {
  WireFrameState *wire = (WireFrameState *)rigid;
  size_t count = rigid->aligner.pair_count;
  rigid->state.failed |=
      !list_resize(&wire->pairs, count) || !list_resize(&wire->partners, wire->view.ends.count);
  if (rigid->state.failed) return false;
  aligner_report(&rigid->aligner, count, wire->pairs.at);
  name_by_ends(&wire->view, wire->pairs.at, count);
  return drawings_overlap(rigid->state.percept->drawing, &wire->view, wire->pairs.at, count,
                          wire->partners.at) >= ((const WireFrames *)rigid->state.own)->coverage;
}

// Lists views, the likeliest first, each in the low half of a key.
static size_t shortlist_views(const WireFrameState *wire, const Hypothesis *hypothesis,
                              uint64_t *keys) {
  const MatchState *state = &wire->rigid.state;
  const Views *views = &state->verifier->views;
  size_t count = 0, most = (size_t)state->verifier->params.shortlist;
  bool narrowed = hypothesis->within > 0 && hypothesis->within < 180;
  double least_cosine = cos(radians(hypothesis->within));
  for (Span own = views_of(views, hypothesis->object); own.first < own.end; own.first++) {
    size_t view = array_get(&views->by_object.items, own.first);
    uint64_t key = (uint64_t)histogram_distance(&wire->histogram, histogram_of(state->own, view))
                       << 32 |
                   (uint32_t)view;
    if (count && count == most && key > keys[count - 1]) continue;
    if (narrowed &&
        viewpoints_cosine(hypothesis->around, views_viewpoint(views, view)) < least_cosine)
      continue;
    count = keep_best(keys, count, most, key, key < other);
  }
  return count;
}

// A branch on vertices also says where their edges lead, which rules out most alignments quickly.
static Configuration with_neighbours(const Drawing *drawing, const Configuration *seen) {
  Configuration wider = *seen;
  int most = MIN(seen->count + NEIGHBOURS_ALIGNED, LARGEST_CONFIGURATION);
  for (uint32_t spoke = 0; spoke < NEIGHBOURS_ALIGNED; spoke++)
    for (int i = 0; i < seen->count && wider.count < most; i++) {
      Junction junction = drawing->junctions.at[seen->features[i]];
      if (spoke >= junction.degree) continue;
      int at = 0;
      wider.features[wider.count] = drawing->spokes.at[junction.first_spoke + spoke];
      while (wider.features[at] != wider.features[wider.count]) at++;
      wider.count += at == wider.count;
    }
  return wider;
}

static Match match(MatchState *state, const Hypothesis *hypothesis) {
  WireFrameState *wire = (WireFrameState *)state;
  const Drawing *scene = state->percept->drawing;
  uint64_t keys[LONGEST_SHORTLIST + 1];
  Configuration wider = with_neighbours(scene, &hypothesis->seen);
  Match best = NO_MATCH;
  rigid_start_hypothesis(&wire->rigid);
  for (size_t i = 0, count = shortlist_views(wire, hypothesis, keys); i < count; i++) {
    uint32_t view = (uint32_t)keys[i];
    state->failed |=
        !drawing_join(&wire->view, views_map(&state->verifier->views, view), scene->gap);
    rigid_match_view(&wire->rigid, view, drawing_vertices(&wire->view), &wider, edges_agree, &best);
    if (best.view == view)
      name_by_ends(&wire->view, state->pairs.at + best.first_pair, best.pair_count);
  }
  return best;
}

static void free_scratch(void *scratch) {
  WireFrameState *wire = scratch;
  rigid_free(&wire->rigid);
  drawing_free(&wire->view);
  free(wire->pairs.at);
  free(wire->partners.at);
}

static bool note_histogram(void *histograms, size_t view, const Percept *percept) {
  ((CornerHistogram *)histograms)[view] = corner_histogram_of(percept->drawing);
  return true;
}

static void retract(void *own, size_t first) {
  ((WireFrames *)own)->histograms.count = first * sizeof(CornerHistogram);
}

static bool extend(void *own, const Replay *replay, size_t first, Job *job) {
  Array *histograms = &((WireFrames *)own)->histograms;
  return (array_extend(histograms, 0, views_count(replay->views) * sizeof(CornerHistogram)) ||
          fail_memory(job)) &&
         replay->show(replay, first, (Observer){histograms->data, note_histogram}, job);
}

// The views that the network already had keep their histograms.
static bool derive(void *own, const void *before, const Replay *replay, Job *job) {
  const Array *old = &((const WireFrames *)before)->histograms;
  size_t known = MIN(old->count / sizeof(CornerHistogram), views_count(replay->views));
  return (array_copy(&((WireFrames *)own)->histograms, KIND_UNSIGNED, 1, array_whole(old),
                     known * sizeof(CornerHistogram)) ||
          fail_memory(job)) &&
         extend(own, replay, known, job);
}

static const Param params[] = {
    {KEY(verify, WireFrames, coverage), PARAM_REAL, "0.75",
     "Two drawings match only if they share this much of the view's edges, and of the scene's at "
     "the matched vertices.",
     0, 1},
    {0},
};

// Format 1 fixes the array's name.
static const Saved saved[] = {
    {"index/gists", offsetof(WireFrames, histograms), KIND_UNSIGNED,
     "Each view's histogram of corners; empty unless the network attends to vertices.",
     sizeof(CornerHistogram), .width = 1},
    {0},
};

const Matcher wire_frame_matcher = {
    {"rigid", "For vertices: lays a view over the scene, and asks that their edges agree too.",
     VERTICES | SCENE_UNITS, ALIGNMENT | SHORTLIST | FALSE_ALARMS, params, saved,
     .size = sizeof(WireFrames), .scratch_size = sizeof(WireFrameState),
     .free_scratch = free_scratch, .derive = derive, extend, retract},
    begin,
    match,
    describe_plane_pose};
