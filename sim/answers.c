// Recognition of many scenes at once, for the public interface.
#include <string.h>

#include "net/recall.h"

// Scenes are answered in groups, each with lists of its own, which are then joined in order.
typedef struct {
  LIST(DendexAnswer) answers;
  LIST(DendexPair) pairs;
  size_t blanks, first_blank;  // drawings with no vertex
} Group;

typedef struct {
  const Net *net;
  const Scenes *scenes;
  Query query;
  Crew crew;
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

static bool answer_group(void *context, size_t item, int thread, Job *job) {
  const Batch *batch = context;
  Activity **activity = &batch->crew.at[thread];
  Group group = {0};
  bool ok =
      *activity || (*activity = recall_activity(batch->net, &batch->query)) || fail_memory(job);
  size_t first = item * batch->group_size,
         end = MIN(first + batch->group_size, scenes_count(batch->scenes));
  for (size_t scene = first; ok && scene < end; scene++) {
    ok = net_recall_scene(*activity, batch->scenes, scene, &batch->query, job) &&
         (add_answers(&group, *activity, scene) || fail_memory(job));
    bool blank = (*activity)->attention.drawing && !(*activity)->scene.count;
    if (blank && !group.blanks++) group.first_blank = scene;
  }
  batch->groups[item] = group;
  return ok && activity_check(*activity, job);
}

static DendexAnswers *join_groups(const Group *groups, size_t count) {
  size_t answers = 0, pairs = 0;
  for (size_t i = 0; i < count; i++) {
    answers += groups[i].answers.count;
    pairs += groups[i].pairs.count;
  }
  DendexAnswers *all =
      malloc(sizeof *all + answers * sizeof(DendexAnswer) + pairs * sizeof(DendexPair));
  if (!all) return NULL;
  *all = (DendexAnswers){.answers = (DendexAnswer *)(all + 1)};
  all->pairs = (DendexPair *)(all->answers + answers);
  for (const Group *group = groups; group < groups + count; group++) {
    for (size_t i = 0; i < group->answers.count; i++) {
      all->answers[all->count] = group->answers.at[i];
      all->answers[all->count++].first_pair += (int64_t)all->pair_count;
    }
    list_copy(all->pairs, &all->pair_count, group->pairs.at, group->pairs.count,
              sizeof(DendexPair));
  }
  return all;
}

static void mention_closed_gate(const Net *net, Job *job) {
  size_t exposures = net->verifier.views.labels.items.count, gate = (size_t)net->memory.params.gate;
  if (exposures < gate * net_object_count(net))
    job_notice(job,
               "learn.gate is %zu, but an object has had only %.3g exposures on average, so most "
               "synapses are silent; "
               "set learn.gate=1, or train further",
               gate, (double)exposures / (double)net_object_count(net));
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
  mention_closed_gate(net, job);
  size_t count = scenes_count(scenes), size = group_size(net, scenes, query);
  size_t groups = (count + size - 1) / size, top = (size_t)query.top;
  Batch batch = {net,
                 scenes,
                 {top, top, query.search},
                 .groups = calloc(groups + 1, sizeof(Group)),
                 .group_size = size};
  bool ok = (batch.groups || fail_memory(job)) && net_check_scenes(net, scenes, job) &&
            crew_open(&batch.crew, job) &&
            job_spread(job, "recognising", groups, answer_group, &batch);
  DendexAnswers *answers = ok ? join_groups(batch.groups, groups) : NULL;
  if (ok) report_blanks(&batch, groups, job);
  if (ok && !answers) (void)fail_memory(job);
  for (size_t i = 0; batch.groups && i < groups; i++) {
    free(batch.groups[i].answers.at);
    free(batch.groups[i].pairs.at);
  }
  free(batch.groups);
  crew_free(&batch.crew);
  return answers;
}

void dendex_answers_free(DendexAnswers *answers) { free(answers); }

enum { ROWS_IN_A_PAGE = 1024 };

typedef struct {
  const DendexAnswers *answers;
  const Net *net;
  const Scenes *scenes;
  Text *pages;
} Printer;

static void add_integer_cell(Text *csv, int64_t value) {
  text_add_char(csv, ',');
  text_add_integer(csv, value);
}

static void add_match_cells(const Printer *printer, const DendexAnswer *answer, Text *csv) {
  DendexPose pose = answer->pose;
  // A place is given to a small share of a tile, however far out it lies.
  double tiles = fmax(fabs(pose.x), fabs(pose.y)) / printer->net->shifter.tile;
  int place_digits = tiles < 1e3 ? 6 : 15;
  const double values[] = {pose.x, pose.y, pose.rotation, pose.scale};
  const double negligible[] = {1e-5 * printer->net->shifter.tile, 1e-5 * printer->net->shifter.tile,
                               1e-5, 0};
  for (size_t i = 0; i < LENGTH(values); i++) {
    text_add_char(csv, ',');
    if (answer->pair_count)
      text_add_number(csv, fabs(values[i]) < negligible[i] ? 0 : values[i],
                      i < 2 ? place_digits : 6);
  }
  text_add_char(csv, ',');
  if (answer->pair_count) text_add_integer(csv, answer->view);
  text_add_char(csv, ',');
  for (int i = 0; i < answer->pair_count; i++) {
    DendexPair pair = printer->answers->pairs[answer->first_pair + i];
    if (i) text_add_char(csv, ' ');
    text_add_integer(csv, pair.scene);
    text_add_char(csv, '>');
    text_add_integer(csv, pair.view);
  }
}

static void add_viewpoint_cells(const Views *views, const DendexAnswer *answer, Text *csv) {
  Viewpoint viewpoint = views_viewpoint(views, (size_t)answer->view);
  text_add_char(csv, ',');
  text_add_number(csv, viewpoint.azimuth, 5);
  text_add_char(csv, ',');
  text_add_number(csv, viewpoint.elevation, 5);
}

static bool print_page(void *context, size_t item, int thread, Job *job) {
  (void)thread;
  const Printer *printer = context;
  Text csv = {0};
  for (size_t i = item * ROWS_IN_A_PAGE;
       i < MIN((item + 1) * ROWS_IN_A_PAGE, printer->answers->count); i++) {
    const DendexAnswer *answer = &printer->answers->answers[i];
    text_add_cell(&csv, names_at(&printer->scenes->names, (size_t)answer->scene));
    add_integer_cell(&csv, answer->rank);
    text_add_char(&csv, ',');
    if (answer->object >= 0)
      text_add_cell(&csv, net_object_name(printer->net, (size_t)answer->object));
    text_add_char(&csv, ',');
    text_add_number(&csv, answer->score, 6);
    add_integer_cell(&csv, answer->detected);
    add_match_cells(printer, answer, &csv);
    add_integer_cell(&csv, answer->fixations);
    add_integer_cell(&csv, answer->match_calls);
    if (printer->net->verifier.views.viewpoints.count)
      add_viewpoint_cells(&printer->net->verifier.views, answer, &csv);
    text_add_char(&csv, '\n');
  }
  printer->pages[item] = csv;
  return !csv.failed || fail_memory(job);
}

char *dendex_answers_csv(const DendexAnswers *answers, const DendexNet *net,
                         const DendexScenes *scenes, DendexJob *job) {
  size_t pages = (answers->count + ROWS_IN_A_PAGE - 1) / ROWS_IN_A_PAGE;
  Printer printer = {answers, net, scenes, calloc(pages + 1, sizeof(Text))};
  bool ok = (printer.pages || fail_memory(job)) &&
            job_spread(job, NULL, pages, print_page, &printer) && store_check(net->store, job);
  Text csv = {0};
  text_add(&csv,
           "scene,rank,object,score,detected,x,y,rotation,scale,view,pairs,fixations,match_calls");
  text_add(&csv, net->verifier.views.viewpoints.count ? ",azimuth,elevation\n" : "\n");
  for (size_t i = 0; printer.pages && i < pages; i++) {
    text_add_bytes(&csv, printer.pages[i].bytes.at, printer.pages[i].bytes.count);
    text_free(&printer.pages[i]);
  }
  free(printer.pages);
  if (ok) return text_release(&csv, job);
  text_free(&csv);
  return NULL;
}
