// The search of a drawing. A first glance takes in the whole scene as one upright figure. Unless
// MATCH is sure of that, chords follow in ever longer rounds, until it is sure of enough figures.
// After each round, net/proposals.h chooses what goes to MATCH. A full pass has one round.
//
// A figure passes for any other that has most of its contours, and the right one may not have been
// proposed yet. So once MATCH is sure of an affine fit, a last round takes a closer look, along
// only the chords that touch what it has found.
#include "net/proposals.h"

enum { FIRST_ROUND = 250, CLOSER_LOOK = 125 };  // chords

// A match is ranked by its merit and this power of its input. The first was chosen on Omniglot's
// background alphabets, and the second on random outlines and the glyphs of fonts.
static const double TRUST_IN_GLANCE = 0.05, TRUST_IN_CHORD = 0.3;
// MATCH is sure when its false alarms are this far below the limit, as a logarithm.
static const double SURE = 5;

typedef LIST(Finding) Findings;

typedef struct {
  Proposals proposals;
  Findings glances, fits;  // what MATCH made of the whole figure, and of chords
  LIST(bool) taken;        // by feature: a detected figure explains it
  int round_end;           // in fixations
  bool proposed, exhausted, looking_closer;
} GlanceFirst;

static void begin(Activity *activity) {
  GlanceFirst *search = search_state(activity);
  proposals_begin(&search->proposals);
  search->glances.count = search->fits.count = search->taken.count = 0;
  search->proposed = search->exhausted = search->looking_closer = false;
  search->round_end = activity->query->search ? 1 : INT32_MAX;
}

static void listen(Activity *activity, Volley volley) {
  GlanceFirst *search = search_state(activity);
  candidates_add(activity, &search->proposals.candidates, volley);
}

// No one match is reliable enough to overrule the network, so its input counts as well.
static double merit_of(const Finding *finding) {
  double trust = is_glance(&finding->witness) ? TRUST_IN_GLANCE : TRUST_IN_CHORD;
  return finding->match.merit + trust * log(finding->score);
}

static void hear(Activity *activity, const Hypothesis *hypothesis, Finding finding) {
  GlanceFirst *search = search_state(activity);
  Findings *kind = is_glance(&hypothesis->witness) ? &search->glances : &search->fits;
  if (!finding.match.pair_count || (activity->failed |= !list_reserve(kind, kind->count + 1)))
    return;
  kind->count =
      keep_best(kind->at, kind->count, SIZE_MAX, finding, merit_of(&finding) > merit_of(&other));
}

static bool is_explained(const Activity *activity, const GlanceFirst *search, const Match *match) {
  size_t taken = 0;
  for (size_t i = match->first_pair; i < match->first_pair + match->pair_count; i++)
    taken += search->taken.at[activity->matcher->pairs.at[i].scene];
  return 3 * taken > match->pair_count;
}

// Pairs are a sample, so a match explains the contour between neighbouring ones too.
static void explain(const Activity *activity, GlanceFirst *search, const Match *match) {
  enum { LONGEST_GAP = 64 };
  const DendexPair *pairs = activity->matcher->pairs.at + match->first_pair;
  for (size_t i = 0; i < match->pair_count; i++) {
    int here = pairs[i].scene, next = pairs[MIN(i + 1, match->pair_count - 1)].scene;
    if (abs(next - here) > LONGEST_GAP) next = here;
    for (int at = MIN(here, next); at <= MAX(here, next); at++) search->taken.at[at] = true;
  }
}

// Some part of a view nearly always fits some part of a figure. So an affine fit that is not
// detected beats a glance only if the glance's view could not be bent onto the scene.
static bool glance_wins(const Finding *glance, const Finding *fit) {
  if (!fit || !glance) return !fit;
  return fit->detected ? glance->log_false_alarms < fit->log_false_alarms : glance->match.merit > 0;
}

// Each figure that is detected explains its contours away. Returns whether MATCH is sure of all
// that was asked for.
static bool report_search(Activity *activity, GlanceFirst *search) {
  const Finding *glance = search->glances.count ? search->glances.at : NULL,
                *fit = search->fits.count ? search->fits.at : NULL;
  size_t top = activity->query->top, sure = 0;
  double limit = activity->matcher->log_limit;
  if (glance_wins(glance, fit)) {
    for (size_t i = 0; i < search->glances.count && activity->findings.count < top; i++)
      if (!search_has_reported(activity, search->glances.at[i].object))
        search_report(activity, search->glances.at[i]);
    return glance && glance->log_false_alarms < limit - SURE;
  }
  if ((activity->failed |= !list_resize(&search->taken, (size_t)activity->percept.features.count)))
    return true;
  memset(search->taken.at, 0, search->taken.count * sizeof *search->taken.at);
  for (; fit < search->fits.at + search->fits.count && activity->findings.count < top; fit++) {
    if (is_explained(activity, search, &fit->match) ||
        (!fit->detected && search_has_reported(activity, fit->object)))
      continue;
    search_report(activity, *fit);
    if (fit->detected) explain(activity, search, &fit->match);
    sure += fit->log_false_alarms < limit - SURE;
  }
  return sure == top;
}

static const Finding *best_for(const Findings *findings, uint32_t object) {
  for (size_t i = 0; i < findings->count; i++)
    if (findings->at[i].object == object) return &findings->at[i];
  return NULL;
}

// The leading object units fill any places that are left. In a full pass, that is all of them.
static void report_leaders(Activity *activity, const GlanceFirst *search) {
  Objects *objects = &activity->objects;
  size_t top = activity->query->top;
  objects_rank(objects, top);
  for (size_t rank = 0; rank < objects->ranking.count && activity->findings.count < top; rank++) {
    Hypothesis leader = hypothesis_of(&objects->active.at[objects->ranking.at[rank]]);
    if (search_has_reported(activity, leader.object)) continue;
    const Finding *glance = best_for(&search->glances, leader.object),
                  *fit = best_for(&search->fits, leader.object);
    const Finding *verified = activity->query->search    ? NULL
                              : glance_wins(glance, fit) ? glance
                                                         : fit;
    Finding finding = verified ? *verified : finding_of(&leader);
    finding.score = leader.score;
    finding.witness = leader.witness;
    search_report(activity, finding);
  }
}

// False if the round is over.
static bool fixate(Activity *activity, GlanceFirst *search) {
  Attention *attention = &activity->attention;
  if (activity->fixations >= search->round_end) return false;
  while (search->looking_closer && attention->next < attention->queue.count &&
         !marked_ends(&activity->percept, attention->queue.at[attention->next].fixation,
                      search->taken.at))
    attention->next++;
  search->exhausted = !search_fixate(activity);
  return !search->exhausted;
}

// Reports what has been found so far. False if that is final. A glance takes no features.
static bool plan_round(Activity *activity, GlanceFirst *search) {
  bool sure = report_search(activity, search);
  if (search->exhausted || search->looking_closer || (sure && !search->taken.count)) return false;
  int chords = activity->fixations - 1;
  search->looking_closer = sure;
  search->round_end += sure ? CLOSER_LOOK : MAX(chords, FIRST_ROUND);
  return true;
}

static bool proceed(Activity *activity) {
  GlanceFirst *search = search_state(activity);
  if (!search->proposed) {
    if (fixate(activity, search)) return true;
    bool seeks_others = activity->query->top > 1 && search->taken.count && !search->looking_closer;
    proposals_make(&search->proposals, activity, seeks_others ? search->taken.at : NULL);
    return search->proposed = true;
  }
  if (!activity->query->search || !plan_round(activity, search)) {
    report_leaders(activity, search);
    return false;
  }
  activity->findings.count = 0;
  search->proposed = false;
  return true;
}

static void free_scratch(void *scratch) {
  GlanceFirst *search = scratch;
  proposals_free(&search->proposals);
  free(search->glances.at);
  free(search->fits.at);
  free(search->taken.at);
}

const Search glance_first_search = {
    {"glance first", "Takes in the whole figure, and goes on to chords until MATCH is sure.",
     CONTOURS | ORIGINS, .scratch_size = sizeof(GlanceFirst), .free_scratch = free_scratch},
    begin,
    NULL,
    hear,
    proceed,
    listen};
