#include "net/settings.h"

#include <string.h>
#include <strings.h>

#include "dendrite/tiles.h"

static const double MOST_WIRED_TILES = 0x1p27;

static void add_key(const Part *part, const Param *param, Text *text) {
  text_format(text, "%s%s%s", part->stage->name, *part->stage->name ? "." : "", param->name);
}

void settings_offer_sections(Nearest *nearest) {
  params_offer(net_parts[0].stage->params, nearest);
  for (size_t i = 1; i < PART_COUNT; i++) nearest_offer(nearest, net_parts[i].stage->name);
}

// The name may be misspelt, or be right but in another section.
static bool refuse_key(const char *key, const char *name, const Part *section, Job *job) {
  Nearest nearest = {.wanted = name};
  const Part *holder = section;
  if (section) params_offer(section->stage->params, &nearest);
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++) {
    const char *before = nearest.best;
    if (!section || params_find(part->stage->params, name))
      params_offer(part->stage->params, &nearest);
    if (nearest.best != before) holder = part;
  }
  const char *prefix = holder ? holder->stage->name : "";
  return fail(job, "unknown key '%s'; did you mean '%s%s%s'?", key, prefix, *prefix ? "." : "",
              nearest.best);
}

bool settings_find(const char *key, const Part **part, const Param **param, Job *job) {
  const char *dot = strchr(key, '.'), *name = dot ? dot + 1 : key;
  size_t length = dot ? (size_t)(dot - key) : 0;
  for (*part = net_parts; *part < net_parts + PART_COUNT; ++*part) {
    const Stage *stage = (*part)->stage;
    if (strlen(stage->name) != length || strncasecmp(stage->name, key, length) != 0) continue;
    *param = params_find(stage->params, name);
    return *param || refuse_key(key, name, dot ? *part : NULL, job);
  }
  return refuse_key(key, name, NULL, job);
}

bool settings_assign(Net *net, const char *key, Words words, Job *job) {
  const Part *part;
  const Param *param;
  return settings_find(key, &part, &param, job) &&
         param_parse(param, net_member(net, part, 0), words, job);
}

static bool values_agree(const Net *a, const Net *b, const Part *part, const Param *param,
                         Job *job) {
  Text key = {0}, first = {0}, second = {0};
  add_key(part, param, &key);
  param_format(param, net_member(a, part, 0), &first);
  param_format(param, net_member(b, part, 0), &second);
  bool same = strcmp(text_string(&first), text_string(&second)) == 0 ||
              fail(job, "%s is %s in one network and %s in the other", text_string(&key),
                   text_string(&first), text_string(&second));
  if (key.failed || first.failed || second.failed) same = fail_memory(job);
  text_free(&key);
  text_free(&first);
  text_free(&second);
  return same;
}

bool settings_change(Net *net, const char *key, Words words, Job *job) {
  const Part *part;
  const Param *param;
  Net changed = *net;
  if (!settings_find(key, &part, &param, job) ||
      !param_parse(param, net_member(&changed, part, 0), words, job))
    return false;
  if (param->structural && !values_agree(net, &changed, part, param, job))
    return !job_lacked_memory(job) &&
           fail(job, "%s shapes what is learned, so it cannot change once a network is made", key);
  if (!settings_check(&changed, job)) return false;
  *net = changed;
  return true;
}

bool settings_agree(const Net *a, const Net *b, Job *job) {
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    for (const Param *param = part->stage->params; param->name; param++)
      if (!values_agree(a, b, part, param, job)) return false;
  return true;
}

static bool is_rising(const Numbers *numbers) {
  for (int i = 1; i < numbers->count; i++)
    if (numbers->at[i] <= numbers->at[i - 1]) return false;
  return numbers->count > 0;
}

// The most branches of one size that a fixation grows.
static double widest_round(const Net *net, int anchors, int largest) {
  double choices = 1, widest = 1, members = (double)net->shifter.params.capacity - anchors;
  for (int taken = 1; taken <= largest - anchors; taken++) {
    choices *= (members - taken + 1) / taken;
    widest = MAX(widest, choices);
  }
  return widest;
}

static bool check_random_wiring(const Net *net, Job *job) {
  const DendriteParams *dendrite = &net->dendrites.params;
  double tiles = 0;
  for (int i = 0; i < dendrite->sizes.count; i++)
    tiles += dendrite->sizes.at[i] * tiling_count(dendrite) * (double)dendrite->units *
             (double)dendrite->branches;
  if (tiles > MOST_WIRED_TILES)
    return fail(job,
                "dendrite.wiring: random wiring holds at most %.0f tiles over all its branches; "
                "set dendrite.units and dendrite.branches lower",
                MOST_WIRED_TILES);
  return !net->memory.params.growth ||
         fail(job, "learn.growth: randomly wired branches do not grow");
}

static bool check_figures(const Net *net, Job *job) {
  const DendriteParams *dendrite = &net->dendrites.params;
  bool elastic = net->verifier.params.match == MATCH_ELASTIC;
  if (isfinite(dendrite->place) &&
      (frame_anchors(net->shifter.params.frame) != 1 || dendrite->wiring == WIRING_RANDOM))
    return fail(job,
                "dendrite.place: it needs complete wiring, and the frame `translate` or `orient`");
  if (net->shifter.params.standardize && !elastic)
    return fail(job, "shifter.standardize: a standardised figure needs verify.match: elastic");
  return !(elastic && shifter_sees_drawings(&net->shifter)) ||
         fail(job, "verify.match: `elastic` matches points, not vertices");
}

static const char *const NOT_FOR_CHAINS[] = {"views.noise",
                                             "warp.copies",
                                             "shifter.effort",
                                             "shifter.capacity",
                                             "dendrite.scales",
                                             "dendrite.offsets",
                                             "dendrite.tiling",
                                             "dendrite.edges",
                                             "dendrite.sigma",
                                             "dendrite.units",
                                             "dendrite.noise",
                                             "learn.growth",
                                             "verify.tolerance",
                                             "verify.false_alarms",
                                             "verify.coverage",
                                             "verify.shortlist",
                                             "search.stop",
                                             "search.support",
                                             "search.tries",
                                             "search.caution",
                                             "search.enough",
                                             "search.links",
                                             NULL};

static bool check_chains(const Net *net, Job *job) {
  enum { MOST_VIEWS = 2000 };
  const DendriteParams *dendrite = &net->dendrites.params;
  int parts = shifter_sees_chains(&net->shifter) + (dendrite->wiring == WIRING_KD_TREE) +
              (net->verifier.params.match == MATCH_PROJECTION);
  if (!parts) return true;
  if (parts < 3 || net->vision.detector != DETECTOR_SEGMENTS ||
      net->shifter.params.frame != FRAME_PAIR_SCALE)
    return fail(
        job,
        "shifter.features: `chains` go together with the frame `pair-scale`, the wiring `kd-tree`, "
        "the match `projection` and the detector `segments`; start from photographs.yaml");
  if (dendrite->sizes.at[0] < 3 || dendrite->sizes.at[dendrite->sizes.count - 1] > LONGEST_CHAIN)
    return fail(job, "dendrite.sizes: a chain has 3 or 4 segments");
  if (dendrite->widths.count != 3) return fail(job, "dendrite.widths: list three");
  if (net->viewing.count > MOST_VIEWS)
    return fail(job, "views.count: chains are learned from at most %d views", MOST_VIEWS);
  Net usual = {0};
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    params_preset(part->stage->params, net_member(&usual, part, 0));
  const Part *part;
  const Param *param;
  for (const char *const *key = NOT_FOR_CHAINS; *key; key++)
    if (!settings_find(*key, &part, &param, job) || !values_agree(net, &usual, part, param, job))
      return !job_lacked_memory(job) &&
             fail(job,
                  "%s: it does not apply to chains; projection.evidence sets how readily a solid "
                  "is detected",
                  *key);
  return true;
}

bool settings_check(const Net *net, Job *job) {
  const DendriteParams *dendrite = &net->dendrites.params;
  int anchors = frame_anchors(net->shifter.params.frame);
  if (!is_rising(&dendrite->sizes)) return fail(job, "dendrite.sizes: list one or more, rising");
  if (!is_rising(&dendrite->scales)) return fail(job, "dendrite.scales: list one or more, rising");
  int smallest = (int)dendrite->sizes.at[0],
      largest = (int)dendrite->sizes.at[dendrite->sizes.count - 1];
  if (dendrite->sizes.count * tiling_count(dendrite) > MOST_POOLS)
    return fail(job,
                "dendrite.scales: sizes times scales times offsets is over the limit of %d pools",
                MOST_POOLS);
  if (smallest < anchors)
    return fail(job, "dendrite.sizes: a pair's configuration holds at least its two anchors");
  if (largest > net->shifter.params.capacity)
    return fail(job, "dendrite.sizes: a size of %d needs a shifter.capacity of at least that",
                largest);
  if (widest_round(net, anchors, largest) > MOST_BRANCHES)
    return fail(job,
                "shifter.capacity: a fixation would grow over %d branches of one size; "
                "lower it, or the largest of dendrite.sizes",
                MOST_BRANCHES);
  if (shifter_sees_drawings(&net->shifter) &&
      (net->shifter.params.frame == FRAME_ORIENT || dendrite->wiring == WIRING_RANDOM))
    return fail(job,
                "shifter.features: vertices need complete wiring, and a frame other than `orient`");
  return check_figures(net, job) && check_chains(net, job) &&
         (dendrite->wiring != WIRING_RANDOM || check_random_wiring(net, job));
}

void settings_format(const Net *net, Text *text) {
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    for (const Param *param = part->stage->params; param->name; param++) {
      add_key(part, param, text);
      text_add(text, ": ");
      param_format(param, net_member(net, part, 0), text);
      text_add_char(text, '\n');
    }
}

bool settings_parse(Net *net, const char *text, Job *job) {
  char *copy = strdup(text), *rest;
  bool ok = copy || fail_memory(job);
  for (char *line = ok ? strtok_r(copy, "\n", &rest) : NULL; ok && line;
       line = strtok_r(NULL, "\n", &rest)) {
    const char *key = strsep(&line, ":");
    const Part *part;
    const Param *param;
    ok = settings_find(key, &part, &param, job) &&
         param_parse_spaced(param, net_member(net, part, 0), line ? line : "", job);
  }
  free(copy);
  return ok;
}
