// No one fixation on a bent figure is reliable enough to stop at. So this search makes a full pass,
// sends the leaders to MATCH, and ranks them again by
//
//   output^trust / false alarms
#include "base/sort.h"
#include "net/full_pass.h"

typedef struct {
  int64_t candidates;
  double trust;
} Reranking;

static void begin(Activity *activity) {
  const Reranking *keys = search_own(activity);
  size_t wider = MAX(activity->query->top, (size_t)keys->candidates);
  full_pass_start(activity, wider, wider);
}

static double merit_of(const Reranking *keys, const Finding *finding) {
  return keys->trust * log(finding->score) + finding->match.merit;
}

static bool proceed(Activity *activity) {
  if (full_pass_proceed(activity)) return true;
  const Reranking *keys = search_own(activity);
  for (size_t sorted = 0; sorted < MIN((size_t)keys->candidates, activity->findings.count);) {
    Finding next = activity->findings.at[sorted];
    sorted = keep_best(activity->findings.at, sorted, SIZE_MAX, next,
                       merit_of(keys, &next) > merit_of(keys, &other));
  }
  activity->findings.count = MIN(activity->findings.count, activity->query->top);
  return false;
}

static const Param params[] = {
    {KEY(elastic, Reranking, candidates), PARAM_INTEGER, "5",
     "How many of the full pass's answers are ranked again.", 1, 1e6},
    {KEY(elastic, Reranking, trust), PARAM_REAL, "5",
     "They are ranked by this power of their output, over their false alarms.", 0, 1000},
    {0},
};

const Search reranking_search = {
    {"reranking", "Makes a full pass, and ranks its leaders again by how well they match.",
     SEARCHING | WHOLE_FIGURES, 0, params, .size = sizeof(Reranking),
     .scratch_size = sizeof(FullPass)},
    begin,
    full_pass_watch,
    full_pass_hear,
    proceed};
