#include "net/ranking.h"

#include "base/sort.h"

static const uint32_t ANY_OBJECT = UINT32_MAX;

// Part of one solid can pass for the whole of another. So after a detection, this many more
// proposals are tried, of the chains that touch it.
enum { SECOND_OPINIONS = 200 };

// Polishing seldom gains more evidence than this.
static const double POLISH_GAIN = 8;

void ranking_hear(Activity *activity, Volley volley) {
  for (size_t i = 0; i < volley.count; i++) {
    uint32_t centre = lookup_centre(&activity->branches->lookup, volley.at[i].unit);
    activity->failed |= !list_push(&activity->proposals.all, (Proposal){volley.at[i], centre});
  }
}

static bool rank_proposals(Proposals *proposals) {
  size_t count = proposals->all.count;
  if (!list_resize(&proposals->order, count)) return false;
  for (uint32_t i = 0; i < count; i++)
    proposals->order.at[i] = sort_key(-proposals->all.at[i].firing.log_activation, i);
  return keys_sort(&proposals->order);
}

static const Proposal *proposal_at(const Activity *activity, size_t rank) {
  return &activity->proposals.all.at[(uint32_t)activity->proposals.order.at[rank]];
}

static const Chain *chain_of(const Activity *activity, const Proposal *proposal) {
  return attention_chain(&activity->attention, proposal->firing.fixation);
}

static uint32_t object_of(const Net *net, const Proposal *proposal) {
  return views_object(&net->verifier.views,
                      (size_t)centres_origin(&net->dendrites.centres, proposal->centre).view);
}

// NULL unless the probe is being recorded. Its next row belongs to the proposal's fixation.
static Trace *trace_for(Activity *activity, const Probe *probe, const Proposal *proposal) {
  Trace *trace = recorder_trace(activity->recorder, probe);
  if (trace) trace->prefix[1] = proposal->firing.fixation.anchors[0];
  return trace;
}

static Projection try_proposal(Activity *activity, size_t rank) {
  const Proposal *proposal = proposal_at(activity, rank);
  Origin origin = centres_origin(&activity->net->dendrites.centres, proposal->centre);
  Projection match = projector_match(&activity->proposals.projector, chain_of(activity, proposal),
                                     (size_t)origin.view, origin.ends);
  activity->match_calls++;
  Trace *trace = trace_for(activity, &projection_probe, proposal);
  if (trace && isfinite(match.evidence)) {
    DendexStance at = pose3d_report(&match.overlay.pose);
    trace_row(trace, (double)rank + 1, match.object, match.evidence, at.tx, at.ty, at.tz, at.rx,
              at.ry, at.rz);
  }
  return match;
}

static bool touches(const Activity *activity, const Proposal *proposal, Standing standing) {
  const Chain *chain = chain_of(activity, proposal);
  for (int i = 0; i < chain->size; i++)
    if (activity->proposals.segments.at[chain->ends[i] / 2] == standing) return true;
  return false;
}

static void mark_segments(Proposals *proposals, const Projection *projection, Standing standing) {
  int32_t view_end;
  for (size_t i = 0; i < proposals->segments.count; i++)
    if (proposals->segments.at[i] != SEGMENT_TAKEN)
      proposals->segments.at[i] =
          projection_explains(&proposals->projector, projection, (int)i, &view_end) ? standing
                                                                                    : SEGMENT_FREE;
}

// The best of the proposals that have been tried.
typedef struct {
  const Proposal *proposal;  // NULL if none has
  Projection match;
  double merit;
  bool detected;
} Leader;

static bool is_eligible(const Activity *activity, const Proposal *proposal, uint32_t wanted,
                        const Leader *leader) {
  if (touches(activity, proposal, SEGMENT_TAKEN) ||
      (leader->detected && !touches(activity, proposal, SEGMENT_CLAIMED)))
    return false;
  uint32_t object = object_of(activity->net, proposal);
  return (wanted == ANY_OBJECT || object == wanted) &&
         objects_hear(&activity->objects, proposal->firing.unit, object);
}

// An object's best match so far is polished, if that might make it the one detected.
static Leader challenger(Activity *activity, size_t rank, const Leader *leader) {
  Projector *projector = &activity->proposals.projector;
  // Each solid has its own chances of a false alarm.
  double needed = activity->net->projection.evidence + log((double)net_object_count(activity->net));
  Projection match = try_proposal(activity, rank);
  double *record = &activity->proposals.records.at[match.object];
  if (match.evidence > *record && match.evidence + POLISH_GAIN >= needed &&
      projection_merit(projector, &match) + POLISH_GAIN > leader->merit) {
    *record = match.evidence;
    match = projector_polish(projector, match);
  }
  return (Leader){proposal_at(activity, rank), match, projection_merit(projector, &match),
                  match.evidence >= needed};
}

static Leader try_in_order(Activity *activity, uint32_t wanted) {
  Proposals *proposals = &activity->proposals;
  for (size_t i = 0; i < proposals->records.count; i++) proposals->records.at[i] = -INFINITY;
  Leader leader = {.merit = -INFINITY};
  int64_t left = activity->net->projection.hypotheses;
  for (size_t rank = 0;
       left > 0 && rank < proposals->order.count && heartbeat(&activity->beat, 1000); rank++) {
    if (!is_eligible(activity, proposal_at(activity, rank), wanted, &leader)) continue;
    left--;
    Leader next = challenger(activity, rank, &leader);
    bool wins = next.detected == leader.detected ? next.merit > leader.merit : next.detected;
    if (!wins && leader.proposal) continue;
    if (next.detected && !leader.detected) left = SECOND_OPINIONS;
    if (next.detected) mark_segments(proposals, &next.match, SEGMENT_CLAIMED);
    leader = next;
  }
  return leader;
}

static Match pair_up(Activity *activity, const Projection *projection) {
  Matcher *matcher = &activity->matcher;
  Match match = NO_MATCH;
  match.first_pair = matcher->pairs.count;
  if (isinf(projection->evidence)) return match;
  for (int32_t i = 0, end; i < (int32_t)activity->proposals.segments.count; i++)
    if (projection_explains(&activity->proposals.projector, projection, i, &end))
      activity->failed |= !list_push(&matcher->pairs, (DendexPair){2 * i, end}) ||
                          !list_push(&matcher->pairs, (DendexPair){2 * i + 1, end ^ 1});
  match.pair_count = matcher->pairs.count - match.first_pair;
  if (match.pair_count) match.view = (int64_t)projection->view;
  return match;
}

// Returns whether it is detected.
static bool add_finding(Activity *activity, const Leader *leader, double score) {
  Firing witness = leader->proposal->firing;
  Finding finding = {leader->match.object, score, witness,
                     attention_configuration(&activity->attention, &witness),
                     pair_up(activity, &leader->match)};
  finding.detected = leader->detected && finding.match.pair_count;
  activity->failed |= !list_push(&activity->proposals.projections, leader->match) ||
                      !list_push(&activity->findings, finding);
  return finding.detected && !activity->failed;
}

static void search(Activity *activity, size_t top) {
  while (activity->findings.count < top) {
    Leader leader = try_in_order(activity, ANY_OBJECT);
    if (!leader.proposal ||
        !add_finding(activity, &leader, expf(leader.proposal->firing.log_activation)))
      return;
    mark_segments(&activity->proposals, &leader.match, SEGMENT_TAKEN);
  }
}

static void decide(Activity *activity, size_t top) {
  Objects *objects = &activity->objects;
  objects_rank(objects, top);
  for (size_t rank = 0; rank < objects->ranking.count && !activity->failed; rank++) {
    const Hypothesis *hypothesis = &objects->active.at[objects->ranking.at[rank]];
    Leader leader = try_in_order(activity, hypothesis->object);
    if (leader.proposal) add_finding(activity, &leader, hypothesis->output);
  }
}

static void probe_proposals(Activity *activity) {
  for (size_t rank = 0; rank < activity->proposals.order.count; rank++) {
    const Proposal *proposal = proposal_at(activity, rank);
    Trace *trace = trace_for(activity, &hypothesis_probe, proposal);
    if (!trace) return;
    trace_row(trace, (double)rank + 1, (double)proposal->firing.unit,
              object_of(activity->net, proposal), expf(proposal->firing.log_activation));
  }
}

static bool prepare_to_match(Activity *activity) {
  const Net *net = activity->net;
  Proposals *proposals = &activity->proposals;
  Projector *projector = &proposals->projector;
  if (!list_resize(&proposals->segments, (size_t)activity->given.count / 2)) return false;
  for (size_t i = 0; i < proposals->segments.count; i++) proposals->segments.at[i] = SEGMENT_FREE;
  return rank_proposals(proposals) && list_resize(&proposals->records, net_object_count(net)) &&
         (projector->views || projector_open(projector, &net->verifier.views)) &&
         projector_see(projector, &activity->percept.edges, activity->camera, activity->given,
                       activity->scene);
}

void ranking_recall(Activity *activity, const Query *query) {
  Proposals *proposals = &activity->proposals;
  proposals->all.count = proposals->projections.count = activity->matcher.pairs.count = 0;
  recall_reset(activity, 0);
  while (recall_fixate(activity))
    while (recall_read(activity)) {
    }
  activity->failed = activity->failed || !prepare_to_match(activity);
  if (activity->failed) return;
  probe_proposals(activity);
  (query->search ? search : decide)(activity, query->top);
}
