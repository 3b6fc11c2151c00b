#include "net/settings.h"

#include <string.h>
#include <strings.h>

#include "net/replay.h"
#include "net/variants.h"

// Room for the value of any key.
typedef union {
  Numbers numbers;
  int64_t whole;
  double real;
} Value;

static const char *after_section(const char *name) {
  return strchr(name, '.') ? strchr(name, '.') + 1 : name;
}

static bool share_a_section(const char *name, const char *other) {
  size_t length = strcspn(name, ".");
  return length == strcspn(other, ".") && strncasecmp(name, other, length) == 0;
}

bool settings_have_section(const Net *net, const char *name) {
  EACH_KEY (net, key)
    if (share_a_section(key->param->name, name)) return true;
  return false;
}

bool settings_list_sections(const Net *net, Names *sections) {
  EACH_KEY (net, key) {
    char section[32] = "";
    uint32_t number;
    memcpy(section, key->param->name, strcspn(key->param->name, "."));
    if (!names_intern(sections, section, &number)) return false;
  }
  return true;
}

// The name may be misspelt, or be right but in another section.
const Key *settings_find(const Net *net, const char *name, Job *job) {
  EACH_KEY (net, key)
    if (strcasecmp(key->param->name, name) == 0) return key;
  Nearest nearest = {.wanted = after_section(name)};
  bool in_section = strchr(name, '.') && settings_have_section(net, name);
  const char *best = NULL;
  EACH_KEY (net, key) {
    const char *own = after_section(key->param->name);
    if (!in_section || share_a_section(key->param->name, name) ||
        strcasecmp(own, nearest.wanted) == 0)
      nearest_offer(&nearest, own);
    if (nearest.best == own) best = key->param->name;
  }
  return fail_null(job, "unknown key '%s'; did you mean '%s'?", name, best);
}

bool settings_assign(Net *net, const char *name, Words words, Job *job) {
  const Key *key = settings_find(net, name, job);
  return key && param_parse(key->param, key->values, words, job);
}

static void *value_of(const Key *key) { return (char *)key->values + key->param->offset; }

// Parsing leaves no stray bytes in a value, so equal values have equal bytes.
static bool key_has(const Key *key, const void *value) {
  return memcmp(value_of(key), value, param_size(key->param)) == 0;
}

// The key's declaration, for a Value in place of the struct that holds it.
static Param param_alone(const Key *key) {
  Param alone = *key->param;
  alone.offset = 0;
  return alone;
}

static Value value_in(const Key *key) {
  Value value = {0};
  memcpy(&value, value_of(key), param_size(key->param));
  return value;
}

static Value default_of(const Key *key) {
  Value value = {0};
  params_preset((Param[]){param_alone(key), {0}}, &value);
  return value;
}

bool key_has_default(const Key *key) {
  Value preset = default_of(key);
  return key_has(key, &preset);
}

static void key_set(const Key *key, Value value) {
  memcpy(value_of(key), &value, param_size(key->param));
}

void key_reset(const Key *key) { key_set(key, default_of(key)); }

void settings_mention_idle(const Net *net, const Key *key, Job *job) {
  if (key_has_default(key)) return;
  Text lack = {0};
  describe_lack(net, key->part, key->param->needs, &lack);
  job_notice(job, "%s has no effect in this network: %s", key->param->name, text_string(&lack));
  text_free(&lack);
}

// Such a key will never act, since what it needs is fixed once the network is made.
static bool is_idle_for_good(const Net *net, const Key *key) {
  return key->param->structural && !key_acts(net, key);
}

void settings_reset_idle(Net *net) {
  EACH_KEY (net, key)
    if (is_idle_for_good(net, key)) key_reset(key);
}

// Whether the key acts, or would once a `set` step chose another variant, or turned on time or the
// fovea.
static bool could_act(Net *net, const Key *key) {
  bool acts =
      key_acts(net, key) || (key->part->stage->needs | key->param->needs) & (SPIKES | FOVEA);
  for (Choice *choice = net->choices; !acts && choice < net->choices + SEAMS; choice++) {
    if (!choice->param.name || choice->param.structural) continue;
    int asked = choice->asked;
    for (choice->asked = 0; choice->names[choice->asked]; choice->asked++)
      acts |= variants_choose(net, &(Job){0}) && key_acts(net, key);
    choice->asked = asked;
    variants_choose(net, &(Job){0});
  }
  return acts;
}

static bool steers_only_lessons(const Net *net, const Key *key) {
  const LearnParams *learn = &net->memory.params;
  const void *own = value_of(key);
  return own == &learn->figures || own == &learn->discover || own == &learn->patience ||
         own == &learn->trace;
}

// Whether the key can change what decoys match, so that chance must be learned again. They are
// shown in full passes, without noise or the gate.
static bool changes_evidence(const Net *net, const Key *key) {
  const void *harmless[] = {&net->fixations,
                            &net->preview,
                            &net->rate,
                            &net->shifter.priority.salience,
                            &net->shifter.priority.surround,
                            &net->shifter.priority.guidance,
                            &net->shifter.priority.noise,
                            &net->shifter.priority.threshold,
                            &net->verifier.params.false_alarms,
                            &net->memory.params.gate,
                            &net->memory.params.release,
                            &net->shifter.params.noise,
                            &net->shifter.params.turn_noise,
                            &net->dendrites.params.noise};
  for (size_t i = 0; i < LENGTH(harmless); i++)
    if (value_of(key) == harmless[i]) return false;
  return key_acts(net, key) && !(key->part->stage->needs & SEARCHING) &&
         !steers_only_lessons(net, key);
}

// A search has the arrays that it derives from the views only while it is the chosen one.
static bool change_search(Net *net, const Part *before, Job *job) {
  const Part *now = net->choices[SEAM_SEARCH].part;
  if (now == before || !net_object_count(net)) return true;
  if (now->stage->derive && !net_derive(net, job)) return false;
  EACH_SAVED (before->stage, saved) array_free(part_member(before, saved->offset));
  return true;
}

bool settings_change(Net *net, const char *name, Words words, Job *job) {
  const Key *key = settings_find(net, name, job);
  if (!key) return false;
  Value before = value_in(key);
  const Part *search = net->choices[SEAM_SEARCH].part;
  bool idle = !could_act(net, key), fixed = key->param->structural;
  if (!param_parse(key->param, key->values, words, job)) return false;
  if (key_has(key, &before)) return true;
  bool changed = !fixed && settings_check(net, job) && change_search(net, search, job);
  if (idle && (changed || fixed)) settings_mention_idle(net, key, job);
  if (changed) {
    if (changes_evidence(net, key)) net->chance.views = 0;
    net->novelty.outdated = true;
    return true;
  }
  key_set(key, before);
  variants_choose(net, &(Job){0});
  return fixed &&
         (idle ||
          fail(job, "%s shapes what is learned, so it cannot change once a network is made", name));
}

bool settings_agree(const Net *a, const Net *b, Job *job) {
  EACH_KEY (a, key) {
    const Key *other = &b->keys[key - a->keys];
    if (!key_acts(a, key) || !key_acts(b, other) || key_has(key, value_of(other)) ||
        steers_only_lessons(a, key))
      continue;
    Text values = {0};
    param_format(key->param, key->values, &values);
    text_add(&values, " in one network and ");
    param_format(other->param, other->values, &values);
    job_set_error(job, "%s is %s in the other", key->param->name, text_string(&values));
    text_free(&values);
    return false;
  }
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

static bool check_capacity(const Net *net, Job *job) {
  const Numbers *sizes = &net->dendrites.params.sizes;
  int anchors = frame_anchors(net->shifter.params.frame),
      largest = (int)sizes->at[sizes->count - 1];
  if (sizes->at[0] < anchors)
    return fail(job, "dendrite.sizes: a pair's configuration holds at least its two anchors");
  if (largest > net->shifter.params.capacity)
    return fail(job, "dendrite.sizes: a size of %d needs a shifter.capacity of at least that",
                largest);
  return widest_round(net, anchors, largest) <= MOST_BRANCHES ||
         fail(job,
              "shifter.capacity: a fixation would grow over %d branches of one size; lower it, or "
              "the largest of dendrite.sizes",
              MOST_BRANCHES);
}

bool settings_check(Net *net, Job *job) {
  enum { MOST_PLACED_VIEWS = 2000 };
  const DendriteParams *dendrite = &net->dendrites.params;
  if (!variants_choose(net, job)) return false;
  if (!is_rising(&dendrite->sizes)) return fail(job, "dendrite.sizes: list one or more, rising");
  if (!is_rising(&dendrite->scales)) return fail(job, "dendrite.scales: list one or more, rising");
  if (dendrite->sizes.count * tiling_count(dendrite) > MOST_POOLS)
    return fail(job,
                "dendrite.scales: sizes times scales times offsets is over the limit of %d pools",
                MOST_POOLS);
  if (net_gives(net, MESH_PLACES) && net->viewing.count > MOST_PLACED_VIEWS)
    return fail(job, "views.count: this network learns at most %d views of a mesh",
                MOST_PLACED_VIEWS);
  const Wiring *wiring = net_variant(net, SEAM_WIRING);
  return (!net_gives(net, FREE_FIXATIONS) || check_capacity(net, job)) &&
         (!wiring->check || wiring->check(&net->dendrites, net_own(net, SEAM_WIRING), job));
}

// A checkpoint has the default of a key that will never act, such as the share that a tile was
// measured with. Networks that differ only in such keys then have the same bytes.
void settings_format(const Net *net, bool every_key, Text *text) {
  EACH_KEY (net, key) {
    if (!every_key && !key_acts(net, key)) continue;
    text_format(text, "%s: ", key->param->name);
    Value value = is_idle_for_good(net, key) ? default_of(key) : value_in(key);
    Param alone = param_alone(key);
    param_format(&alone, &value, text);
    text_add_char(text, '\n');
  }
}

// Older checkpoints name these keys, which no longer mean anything.
static bool is_retired(const char *name) {
  static const char *const retired[] = {"projection.evidence"};
  for (size_t i = 0; i < LENGTH(retired); i++)
    if (strcmp(name, retired[i]) == 0) return true;
  return false;
}

bool settings_parse(Net *net, const char *text, Job *job) {
  char *copy = strdup(text), *rest;
  bool ok = copy || fail_memory(job);
  for (char *line = ok ? strtok_r(copy, "\n", &rest) : NULL; ok && line;
       line = strtok_r(NULL, "\n", &rest)) {
    const char *name = strsep(&line, ":");
    if (is_retired(name)) continue;
    const Key *key = settings_find(net, name, job);
    ok = key && param_parse_spaced(key->param, key->values, line ? line : "", job);
  }
  free(copy);
  return ok;
}
