// Recognition of many scenes at once, for the public interface.
#include <string.h>

#include "net/checks.h"
#include "net/misfit.h"
#include "net/workers.h"

// Scenes are answered in groups, each with lists of its own, which are then joined in order.
typedef struct {
  LIST(DendexAnswer) answers;
  LIST(DendexPair) pairs;
  LIST(DendexStance) stances;
  size_t detected;             // scenes
  size_t blanks, first_blank;  // drawings with no vertex
} Group;

typedef struct {
  const Net *net;
  const Scenes *scenes;
  Query query;
  Group *groups;
  size_t group_size;
} Batch;

static bool add_answers(Group *group, const Activity *activity, size_t scene) {
  DendexAnswer none = {
      (int64_t)scene, 1, -1, .fixations = activity->fixations, .match_calls = activity->match_calls,
      .view = -1};
  for (size_t i = 0; i < activity->findings.count; i++) {
    const Finding *finding = &activity->findings.at[i];
    const Match *match = &finding->match;
    DendexAnswer answer = {none.scene,
                           (int32_t)i + 1,
                           (int32_t)finding->object,
                           finding->score,
                           finding->detected,
                           none.fixations,
                           none.match_calls,
                           (int32_t)match->pair_count,
                           (int64_t)group->pairs.count,
                           match->view,
                           match->pose};
    if (!list_push(&group->answers, answer) ||
        (match->pair_count &&
         !list_append(&group->pairs, activity->matcher.pairs.at + match->first_pair,
                      match->pair_count)))
      return false;
  }
  return activity->findings.count || list_push(&group->answers, none);
}

static bool add_stances(Group *group, const Activity *activity) {
  bool ok = true;
  for (size_t i = 0; ok && i < activity->findings.count; i++)
    ok = list_push(&group->stances,
                   activity->findings.at[i].match.pair_count
                       ? pose3d_report(&activity->proposals.projections.at[i].overlay.pose)
                       : NO_POSE3D);
  return ok && (activity->findings.count || list_push(&group->stances, NO_POSE3D));
}

static bool answer_group(void *context, size_t item, Activity *activity, Job *job) {
  const Batch *batch = context;
  Group group = {0};
  bool ok = true;
  size_t first = item * batch->group_size,
         end = MIN(first + batch->group_size, scenes_count(batch->scenes));
  for (size_t scene = first; ok && scene < end; scene++) {
    ok = net_recall_scene(activity, batch->scenes, scene, &batch->query, job) &&
         ((add_answers(&group, activity, scene) &&
           (!shifter_sees_chains(&batch->net->shifter) || add_stances(&group, activity))) ||
          fail_memory(job));
    group.detected += activity->findings.count && activity->findings.at[0].detected;
    bool blank = activity->attention.drawing && !activity->scene.count;
    if (blank && !group.blanks++) group.first_blank = scene;
  }
  batch->groups[item] = group;
  return ok;
}

static DendexAnswers *join_groups(const Group *groups, size_t count) {
  size_t answers = 0, pairs = 0, stances = 0, placed = 0;
  for (size_t i = 0; i < count; i++) {
    answers += groups[i].answers.count;
    pairs += groups[i].pairs.count;
    stances += groups[i].stances.count;
  }
  DendexAnswers *all = malloc(sizeof *all + answers * sizeof(DendexAnswer) +
                              pairs * sizeof(DendexPair) + stances * sizeof(DendexStance));
  if (!all) return NULL;
  *all = (DendexAnswers){.answers = (DendexAnswer *)(all + 1)};
  all->pairs = (DendexPair *)(all->answers + answers);
  all->stances = stances ? (DendexStance *)(all->pairs + pairs) : NULL;
  for (const Group *group = groups; group < groups + count; group++) {
    for (size_t i = 0; i < group->answers.count; i++) {
      all->answers[all->count] = group->answers.at[i];
      all->answers[all->count++].first_pair += (int64_t)all->pair_count;
    }
    list_copy(all->stances, &placed, group->stances.at, group->stances.count, sizeof(DendexStance));
    list_copy(all->pairs, &all->pair_count, group->pairs.at, group->pairs.count,
              sizeof(DendexPair));
  }
  return all;
}

static void mention_camera(const Net *net, const Scenes *scenes, Job *job) {
  bool needed = shifter_sees_chains(&net->shifter);
  if (needed && !scenes->camera.fx)
    job_notice(job,
               "no camera was given, so each image's longer side is taken for its focal length; "
               "for true poses, give the camera's FX,FY,CX,CY");
  if (!needed && scenes->camera.fx)
    job_notice(job,
               "the camera is of no use to this network; one for photographs is trained on meshes "
               "with configs/photographs.yaml");
}

static void report_blanks(const Batch *batch, size_t groups, Job *job) {
  size_t blanks = 0, first = 0;
  for (size_t i = groups; i-- > 0;)
    if (batch->groups[i].blanks) {
      blanks += batch->groups[i].blanks;
      first = batch->groups[i].first_blank;
    }
  if (blanks)
    job_notice(job,
               "no vertex in %zu of the drawings, such as '%s'. Segments make a vertex where their "
               "ends meet, not where they cross; shifter.gap says how near ends must be",
               blanks, names_at(&batch->scenes->names, first));
}

static size_t group_size(const Net *net, const Scenes *scenes, DendexQuery query) {
  enum { FEATURES_IN_A_GROUP = 512 };
  size_t count = scenes_count(scenes);
  // In a sequence, each scene waits for the one before.
  if (query.search && net->search.links > 0) return MAX(count, 1);
  // An image has no features yet, but is work enough for a group.
  if (scenes->pictures.count) return 1;
  return CLAMP(FEATURES_IN_A_GROUP * count / (scenes->features.count + 1), 1, count / 64 + 1);
}

DendexAnswers *dendex_recognize(const DendexNet *net, const DendexScenes *scenes, DendexQuery query,
                                DendexJob *job) {
  if (query.top < 1) return fail_null(job, "top must be 1 or more");
  net_mention_silence(net, job);
  mention_camera(net, scenes, job);
  size_t count = scenes_count(scenes), size = group_size(net, scenes, query);
  size_t groups = (count + size - 1) / size, top = (size_t)query.top;
  Batch batch = {net,
                 scenes,
                 {top, top, query.search},
                 .groups = calloc(groups + 1, sizeof(Group)),
                 .group_size = size};
  Workers workers = {net, &batch.query};
  bool ok = (batch.groups || fail_memory(job)) && net_check_questions(net, scenes, job) &&
            workers_run(&workers, (Progress){"recognising", 0, groups}, groups, answer_group,
                        &batch, job);
  size_t detected = 0;
  for (size_t i = 0; ok && i < groups; i++) detected += batch.groups[i].detected;
  ok = ok && net_mention_misfit(net, scenes, detected, job);
  DendexAnswers *answers = ok ? join_groups(batch.groups, groups) : NULL;
  if (ok) report_blanks(&batch, groups, job);
  if (ok && !answers) (void)fail_memory(job);
  for (size_t i = 0; batch.groups && i < groups; i++) {
    free(batch.groups[i].answers.at);
    free(batch.groups[i].pairs.at);
    free(batch.groups[i].stances.at);
  }
  free(batch.groups);
  workers_free(&workers);
  return answers;
}

void dendex_answers_free(DendexAnswers *answers) { free(answers); }
