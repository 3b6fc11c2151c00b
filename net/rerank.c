// No one fixation on a bent figure is reliable enough to stop at. So this search makes a full pass,
// sends the leaders to MATCH, and ranks them again by
//
//   output^trust / false alarms
#include "net/rerank.h"

static double merit_of(const ElasticParams *params, const Finding *finding) {
  return params->trust * log(finding->score) - finding->match.log_false_alarms;
}

void net_rerank(Activity *activity, const Query *query) {
  const ElasticParams *params = &activity->net->elastic;
  size_t candidates = (size_t)params->candidates;
  Query wider = *query;
  wider.top = wider.verified = MAX(query->top, candidates);
  recall_full_pass(activity, &wider);
  Finding *findings = activity->findings.at;
  for (size_t next = 1; next < MIN(candidates, activity->findings.count); next++)
    for (size_t at = next;
         at > 0 && merit_of(params, &findings[at]) > merit_of(params, &findings[at - 1]); at--)
      SWAP(findings[at - 1], findings[at]);
  activity->findings.count = MIN(activity->findings.count, query->top);
}
