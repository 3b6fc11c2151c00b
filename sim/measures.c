#include "sim/measures.h"

#include "base/json.h"
#include "base/sort.h"

enum { MOST_CONFUSIONS = 100 };

const char *const outcome_columns[OUTCOME_COLUMNS + 1] = {
    "#trial",    "#condition", "#shown",   "#object",   "#answer",    "#correct",     "#rank",
    "#in_top",   "#found",     "score",    "#detected", "#fixations", "#match_calls", "sparseness",
    "#code",     "time",       "#cued",    "x",         "y",          "rotation",     "size",
    "noise",     "visible",    "clutter",  "morph",     "azimuth",    "elevation",    "contrast",
    "occlusion", "deletion",   "set_size", "#present",  "flankers",   "spacing",      "duration",
    "mask"};

static void add(Mean *mean, double value) {
  if (isnan(value)) return;
  mean->sum += value;
  mean->count++;
}

static double value_of(Mean mean) { return mean.count ? mean.sum / mean.count : NAN; }

static void add_point(Line *line, double x, double y) {
  if (isnan(x) || isnan(y)) return;
  *line = (Line){line->count + 1, line->x + x, line->y + y, line->xx + x * x, line->xy + x * y};
}

// NaN unless x varies.
static double slope_of(Line line) {
  double spread = line.count * line.xx - line.x * line.x;
  return spread > 0 ? (line.count * line.xy - line.x * line.y) / spread : NAN;
}

void measures_add(Measures *measures, const double *outcome) {
  int shown = (int)MIN(outcome[OUTCOME_SHOWN], MOST_TOGETHER);
  unsigned found = (unsigned)outcome[OUTCOME_FOUND];
  add(&measures->fixations, outcome[OUTCOME_FIXATIONS]);
  add(&measures->match_calls, outcome[OUTCOME_MATCH_CALLS]);
  add(&measures->sparseness, outcome[OUTCOME_SPARSENESS]);
  // Under a cue, "no" is an answer like "yes".
  add(shown || outcome[OUTCOME_CUED] ? &measures->accuracy : &measures->rejections,
      outcome[OUTCOME_CORRECT]);
  add(&measures->times[shown > 0], outcome[OUTCOME_TIME]);
  if (outcome[OUTCOME_CORRECT])
    add_point(&measures->slopes[shown > 0], outcome[OUTCOME_FACTORS + FACTOR_SET_SIZE],
              outcome[OUTCOME_TIME]);
  if (!shown) {
    add(&measures->false_alarms, outcome[OUTCOME_DETECTED]);
    if (outcome[OUTCOME_CUED]) add(&measures->cued_false_alarms, outcome[OUTCOME_DETECTED]);
    return;
  }
  add(&measures->top_k, outcome[OUTCOME_IN_TOP]);
  add(&measures->rank, outcome[OUTCOME_RANK] ? outcome[OUTCOME_RANK] : NAN);
  add(&measures->hits, found == (1U << shown) - 1);
  for (int place = 0; place < shown; place++) add(&measures->found[place], found >> place & 1);
}

void wilson_interval(Mean proportion, double *low, double *high) {
  const double z = 1.959963984540054;
  double n = proportion.count, p = value_of(proportion), shrink = 1 + z * z / n;
  double centre = (p + z * z / (2 * n)) / shrink,
         half = z * sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / shrink;
  *low = p == 0 ? 0 : centre - half;
  *high = p == 1 ? 1 : centre + half;
}

void measures_mention_false_alarms(const Measures *measures, const char *test, Job *job) {
  const double too_often = 0.1;
  double low, high;
  wilson_interval(measures->cued_false_alarms, &low, &high);
  if (!(low > too_often)) return;
  job_notice(job,
             "test '%s' said yes in %.0f%% of the trials without its target. A part of an object "
             "is evidence for all of it, so items that share parts need a %s",
             test, 100 * value_of(measures->cued_false_alarms),
             measures->times[0].count ? "higher time.bound" : "lower verify.false_alarms");
}

static double normal_quantile(double p) {
  double z = 0;
  for (int digit = 2; digit > -50; digit--)
    z += ldexp(erfc(-z * M_SQRT1_2) / 2 < p ? 1 : -1, digit);
  return z;
}

double d_prime(Mean hits, Mean false_alarms) {
  if (!hits.count || !false_alarms.count) return NAN;
  return normal_quantile((hits.sum + 0.5) / (hits.count + 1)) -
         normal_quantile((false_alarms.sum + 0.5) / (false_alarms.count + 1));
}

// A test that is not timed has none of these.
static int report_times(const Measures *measures, json_t *report) {
  const Mean *times = measures->times;
  Mean all = {times[0].sum + times[1].sum, times[0].count + times[1].count};
  if (!all.count) return 0;
  return json_object_update_new(
      report,
      json_pack("{so so so so so}", "time", json_measure(value_of(all)), "time_present",
                json_measure(value_of(times[1])), "time_absent", json_measure(value_of(times[0])),
                "slope_present", json_measure(slope_of(measures->slopes[1])), "slope_absent",
                json_measure(slope_of(measures->slopes[0]))));
}

bool measures_report(const Measures *measures, json_t *report) {
  // Where no trial shows an object, the right answer is to detect none.
  Mean accuracy = measures->accuracy.count ? measures->accuracy : measures->rejections;
  double low, high;
  wilson_interval(accuracy, &low, &high);
  const struct {
    const char *name;
    double value;
  } values[] = {
      {"accuracy", value_of(accuracy)},
      {"accuracy_low", low},
      {"accuracy_high", high},
      {"top_k", value_of(measures->top_k)},
      {"rank", value_of(measures->rank)},
      {"hits", value_of(measures->hits)},
      {"false_alarms", value_of(measures->false_alarms)},
      {"d_prime", d_prime(measures->hits, measures->false_alarms)},
      {"fixations", value_of(measures->fixations)},
      {"match_calls", value_of(measures->match_calls)},
      {"sparseness", value_of(measures->sparseness)},
  };
  json_t *found = json_array();
  int status =
      json_object_set_new(report, "trials", json_integer((json_int_t)measures->fixations.count));
  for (size_t i = 0; i < LENGTH(values); i++)
    status |= json_object_set_new(report, values[i].name, json_measure(values[i].value));
  status |= report_times(measures, report);
  for (int place = 0; place < MOST_TOGETHER && measures->found[place].count; place++)
    status |= json_array_append_new(found, json_measure(value_of(measures->found[place])));
  return (json_object_set_new(report, "found", found) | status) == 0;
}

static bool sort(uint64_t *keys, size_t count) {
  uint64_t *spare = calloc(count + 1, sizeof *spare);
  if (!spare) return false;
  sort_keys(keys, count, spare);
  free(spare);
  return true;
}

bool times_report(uint64_t *times, size_t count, json_t *report) {
  if (!sort(times, count)) return false;
  double middle[2];
  memcpy(&middle[0], &times[(count - 1) / 2], sizeof(double));
  memcpy(&middle[1], &times[count / 2], sizeof(double));
  return json_object_set_new(report, "time_median", json_measure((middle[0] + middle[1]) / 2)) == 0;
}

bool codes_report(uint64_t *codes, size_t count, json_t *report) {
  if (!sort(codes, count)) return false;
  json_int_t distinct = 0, once = 0;
  for (size_t first = 0, end = 0; first < count; first = end, distinct++) {
    while (end < count && codes[end] == codes[first]) end++;
    once += end - first == 1;
  }
  return json_object_update_new(report,
                                json_pack("{sI so}", "distinct", distinct, "covered",
                                          json_measure(1 - (double)once / (double)count))) == 0;
}

json_t *confusions_report(Confusions *confusions, const Names *labels) {
  size_t count = confusions->count, kinds = 0;
  uint64_t *spare = calloc(2 * count + 1, sizeof *spare), *ranked = spare + count;
  json_t *report = spare ? json_array() : NULL;
  if (report) sort_keys(confusions->at, count, spare);
  for (size_t first = 0, end = 0; report && first < count; first = end) {
    while (end < count && confusions->at[end] == confusions->at[first]) end++;
    ranked[kinds++] = (uint64_t) ~(uint32_t)(end - first) << 32 | first;
  }
  if (report) sort_keys(ranked, kinds, spare);
  for (size_t i = 0; report && i < MIN(kinds, (size_t)MOST_CONFUSIONS); i++) {
    uint64_t pair = confusions->at[(uint32_t)ranked[i]];
    json_t *row = json_pack("{ss ss sI}", "object", names_at(labels, pair >> 32), "answer",
                            names_at(labels, (uint32_t)pair), "count",
                            (json_int_t)(uint32_t) ~(ranked[i] >> 32));
    json_push(&report, row);
  }
  free(spare);
  return report;
}
