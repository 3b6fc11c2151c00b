#include "verify/verify.h"

#include "verify/chance.h"

enum { NEIGHBOURS_ALIGNED = 4 };

#define VERIFY(member) #member, offsetof(Verifier, params.member)

static const Param params[] = {
    {VERIFY(match), PARAM_CHOICE, "rigid",
     "How MATCH lays a view over the scene. `elastic` bends it onto the whole scene, upright. "
     "`projection` solves for a solid's pose before a camera.",
     .choices = CHOICES("rigid", "elastic", "projection")},
    {VERIFY(tolerance), PARAM_REAL, "0.9", "How far apart matching features may lie, in tiles.",
     0.01, 100},
    {VERIFY(false_alarms), PARAM_REAL, "0.01",
     "An object is detected if chance would give fewer matches as good as this in a scene.", 0,
     1e300},
    {VERIFY(coverage), PARAM_REAL, "0.75",
     "Two drawings match only if they share this much of the view's edges, and of the scene's at "
     "the matched vertices.",
     0, 1},
    {VERIFY(shortlist), PARAM_INTEGER, "4",
     "Of an object's drawings, MATCH aligns only this many, those whose corners are most like the "
     "scene's or, if it is `elastic`, those that fit best unbent.",
     1, LONGEST_SHORTLIST},
    {0},
};

#define VIEWS(member) offsetof(Verifier, views.member)

static const Saved saved[] = {
    {"views/features", VIEWS(features.items), KIND_FEATURE, "The features of every exposure."},
    {"views/feature_starts", VIEWS(features.starts), KIND_SIGNED,
     "Where each view's features start."},
    {"views/labels", VIEWS(labels.items), KIND_SIGNED, "The objects that were present."},
    {"views/label_starts", VIEWS(labels.starts), KIND_SIGNED, "Where each view's labels start."},
    {"views/viewpoints", VIEWS(viewpoints), KIND_REAL,
     "Each view's azimuth and elevation; empty if none is of a solid.", 2},
    {"views/places", VIEWS(places), KIND_REAL,
     "Only if the network sees chains: where each feature is, in its mesh's own coordinates.", 3,
     true},
    {"index/gists", VIEWS(gists), KIND_UNSIGNED,
     "Each drawing's histogram of corners; empty for points.", sizeof(CornerHistogram)},
    {"index/views", VIEWS(by_object.items), KIND_SIGNED, "Views, listed by object."},
    {"index/view_starts", VIEWS(by_object.starts), KIND_SIGNED, "Where each object's views start."},
    {0},
};

const Stage verify_stage = {"verify", params, saved, (const Target[]){{0}},
                            (const Probe *const[]){NULL}};

// A regular pattern fits a configuration in many ways; only so many are followed up in one view.
enum { MOST_ALIGNMENTS = 16 };

void matcher_begin(Matcher *matcher, const Verifier *verifier, Frame frame, Sight sight) {
  matcher->verifier = verifier;
  matcher->pairs.count = 0;
  matcher->failed |=
      !aligner_see(&matcher->aligner, frame, sight, sight.grain * verifier->params.tolerance);
}

void matcher_see_drawing(Matcher *matcher, const Drawing *drawing, double gap) {
  matcher->drawing = drawing;
  matcher->gist = corner_histogram_of(drawing);
  matcher->gap = gap;
}

static bool open_view(Matcher *matcher, size_t view, const Configuration *configuration) {
  FeatureMap model = views_map(&matcher->verifier->views, view);
  if (matcher->drawing) {
    matcher->failed |= !drawing_join(&matcher->view, model, matcher->gap);
    model = drawing_vertices(&matcher->view);
  }
  matcher->failed |= !aligner_open(&matcher->aligner, model, configuration);
  return !matcher->failed && heartbeat(&matcher->aligner.beat, 64 * (size_t)model.count);
}

// Adds the first `count` pairs after the matcher's own. A vertex goes by its first end.
static DendexPair *report_pairs(Matcher *matcher, size_t first, size_t count) {
  matcher->failed |= !list_reserve(&matcher->pairs, first + count + 1);
  if (matcher->failed) return NULL;
  DendexPair *pairs = matcher->pairs.at + first;
  aligner_report(&matcher->aligner, count, pairs);
  for (size_t i = 0; matcher->drawing && i < count; i++)
    pairs[i].view = matcher->view.first_ends.at[pairs[i].view];
  return pairs;
}

static bool edges_agree(Matcher *matcher) {
  size_t count = matcher->aligner.pair_count;
  const DendexPair *pairs = report_pairs(matcher, matcher->pairs.count, count);
  matcher->failed |= !list_resize(&matcher->partners, matcher->view.ends.count);
  return !matcher->failed &&
         drawings_overlap(matcher->drawing, &matcher->view, pairs, count, matcher->partners.at) >=
             matcher->verifier->params.coverage;
}

// Replaces `best` if some alignment of this view beats it, and returns the view's own best score.
static double match_view(Matcher *matcher, size_t view, Match *best) {
  Aligner *aligner = &matcher->aligner;
  double log_views = log((double)views_count(&matcher->verifier->views)), own = INFINITY;
  for (int tries = 0; tries < MOST_ALIGNMENTS && aligner_next(aligner); tries++) {
    aligner_refine(aligner);
    if (matcher->drawing && !edges_agree(matcher)) continue;
    size_t count;
    double score = log_views + chance_of_match(aligner, &count);
    own = MIN(own, score);
    if (!(score < best->log_false_alarms) || !report_pairs(matcher, best->first_pair, count))
      continue;
    matcher->pairs.count = best->first_pair + count;
    *best = (Match){score, (int64_t)view, aligner_pose(aligner, count), best->first_pair, count};
    if (count == (size_t)aligner->model.count) break;
  }
  return own;
}

static bool has_label(const Views *views, size_t view, uint32_t object) {
  Span labels = view < views_count(views) ? ragged_row(&views->labels, view) : (Span){0, 0};
  for (size_t i = labels.first; i < labels.end; i++)
    if (array_get(&views->labels.items, i) == object) return true;
  return false;
}

static bool is_always_with(const Views *views, Span own_views, uint32_t other) {
  for (size_t i = own_views.first; i < own_views.end; i++)
    if (!has_label(views, array_get(&views->by_object.items, i), other)) return false;
  return true;
}

// A view with several labels does not say which features are whose, so a match with it might be a
// companion's. Companions are ruled out by a matching view without them, if the object has any.
static bool rules_out_companions(Matcher *matcher, uint32_t object, Span own_views, size_t view,
                                 bool first) {
  const Views *views = &matcher->verifier->views;
  Span labels = ragged_row(&views->labels, view);
  if (first) matcher->companions.count = 0;
  for (size_t i = labels.first; first && i < labels.end; i++) {
    uint32_t other = (uint32_t)array_get(&views->labels.items, i);
    if (other != object && !is_always_with(views, own_views, other))
      matcher->failed |= !list_push(&matcher->companions, other);
  }
  size_t left = 0;
  for (size_t i = 0; i < matcher->companions.count; i++)
    if (has_label(views, view, matcher->companions.at[i]))
      matcher->companions.at[left++] = matcher->companions.at[i];
  matcher->companions.count = left;
  return left == 0;
}

size_t shortlist_offer(uint64_t *keys, size_t count, size_t most, uint64_t key) {
  size_t at = count;
  for (; at && key < keys[at - 1]; at--) keys[at] = keys[at - 1];
  keys[at] = key;
  return count + (count < most);
}

// Lists views, the likeliest first, each in the low half of a key.
static size_t shortlist_views(const Matcher *matcher, Span own, Links links, uint64_t *keys) {
  const Views *views = &matcher->verifier->views;
  size_t count = 0, most = (size_t)matcher->verifier->params.shortlist;
  double least_cosine = cos(radians(MIN(links.degrees, 180)));
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = array_get(&views->by_object.items, i);
    uint64_t key = (uint64_t)histogram_distance(&matcher->gist, views_gist(views, view)) << 32 |
                   (uint32_t)view;
    if (count && count == most && key > keys[count - 1]) continue;
    if (links.degrees < 180 &&
        viewpoints_cosine(links.around, views_viewpoint(views, view)) < least_cosine)
      continue;
    count = shortlist_offer(keys, count, most, key);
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

static Match match_drawing(Matcher *matcher, Span own, const Configuration *seen, Links links) {
  uint64_t keys[LONGEST_SHORTLIST + 1];
  Configuration configuration = with_neighbours(matcher->drawing, seen);
  Match best = NO_MATCH;
  best.first_pair = matcher->pairs.count;
  for (size_t i = 0, count = shortlist_views(matcher, own, links, keys); i < count; i++)
    if (open_view(matcher, (uint32_t)keys[i], &configuration))
      match_view(matcher, (uint32_t)keys[i], &best);
  return best;
}

Match verify_match(Matcher *matcher, uint32_t object, const Configuration *configuration,
                   Links links, double log_limit) {
  const Views *views = &matcher->verifier->views;
  Span own = views_of(views, object);
  if (matcher->drawing) return match_drawing(matcher, own, configuration, links);
  Match best = NO_MATCH;
  best.first_pair = matcher->pairs.count;
  bool any_passed = false;
  for (size_t i = own.first; i < own.end; i++) {
    size_t view = array_get(&views->by_object.items, i);
    if (!open_view(matcher, view, configuration) || !(match_view(matcher, view, &best) < log_limit))
      continue;
    if (rules_out_companions(matcher, object, own, view, !any_passed)) return best;
    any_passed = true;
  }
  return any_passed ? NO_MATCH : best;
}

size_t verify_expect(Matcher *matcher, uint32_t object, const Configuration *configuration,
                     const DendexPair **pairs) {
  if (matcher->drawing) return 0;
  const Views *views = &matcher->verifier->views;
  Span own = views_of(views, object);
  for (size_t i = own.first; i < own.end; i++)
    if (open_view(matcher, array_get(&views->by_object.items, i), configuration) &&
        aligner_next(&matcher->aligner)) {
      aligner_report(&matcher->aligner, matcher->aligner.pair_count, matcher->aligner.pairs);
      *pairs = matcher->aligner.pairs;
      return matcher->aligner.pair_count;
    }
  return 0;
}

void matcher_free(Matcher *matcher) {
  aligner_free(&matcher->aligner);
  drawing_free(&matcher->view);
  free(matcher->partners.at);
  free(matcher->pairs.at);
  free(matcher->companions.at);
}
