#include "sim/plan.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "net/build.h"
#include "net/settings.h"
#include "net/variants.h"
#include "net/watch.h"

enum { MOST_STEPS = 10000 };

static const char *keep_text(Plan *plan, Text *text, Job *job) {
  char *string = text_release(text, job);
  if (!string || list_push(&plan->strings, string)) return string;
  free(string);
  return no_memory(job);
}

static const char *join_key(Plan *plan, const char *section, const char *name, Job *job) {
  Text key = {0};
  text_format(&key, "%s.%s", section, name);
  return keep_text(plan, &key, job);
}

// What follows "section." in a key, or NULL if the key is not in that section.
static const char *within(const char *key, const char *section) {
  size_t length = strlen(section);
  return strncasecmp(key, section, length) == 0 && key[length] == '.' ? key + length + 1 : NULL;
}

// A path in a file starts from that file's folder, and one in an assignment from the current one.
static bool resolve_path(Plan *plan, const char **path, const Node *value, Job *job) {
  if (!*path || *path != value->text) return true;
  char folder[PATH_MAX];
  Text full = {0};
  if (**path != '/' && realpath(value->line ? plan->config->folder : ".", folder))
    text_format(&full, "%s/", folder);
  text_add(&full, *path);
  return (*path = keep_text(plan, &full, job));
}

static bool is_network_section(const Plan *plan, const char *key) {
  return !strchr(key, '.') && settings_have_section(plan->net, key) &&
         !settings_find(plan->net, key, &(Job){0});
}

static bool assign_in_step(Plan *plan, size_t at, const char *key, const Node *value, Job *job) {
  Step *step = &plan->steps.at[at];
  if (step->kind == STEP_SET && value->null)
    return is_network_section(plan, key) ||
           settings_assign(plan->net, key, (Words){.absent = true}, job);
  if (step->kind != STEP_SET || value->kind != NODE_MAP)
    return step_assign(step, plan->net, key, value, job) &&
           resolve_path(plan, &step->file, value, job);
  for (size_t i = 0; i < value->items.count; i++) {
    const char *joined = join_key(plan, key, value->keys.at[i]->text, job);
    if (!joined || !step_assign(step, plan->net, joined, value->items.at[i], job)) return false;
  }
  return true;
}

static bool read_steps(Plan *plan, const Node *list, Job *job);

static bool read_step_keys(Plan *plan, size_t at, const Node *keys, Job *job) {
  StepKind kind = plan->steps.at[at].kind;
  // A step with one parameter may give just its value, as in `load: net.h5`.
  const Param *params = step_types[kind].params;
  if (!node_is(keys, NODE_MAP))
    return (params[0].name && !params[1].name && kind != STEP_REPEAT
                ? assign_in_step(plan, at, params[0].name, keys, job)
                : fail(job, "%s takes keys and values, as in {key: value}",
                       step_types[kind].name)) ||
           node_blame(keys, job);
  for (size_t i = 0; i < keys->items.count; i++) {
    const Node *key = keys->keys.at[i];
    if (kind == STEP_REPEAT && strcasecmp(key->text, "steps") == 0) {
      if (!read_steps(plan, keys->items.at[i], job)) return false;
    } else if (!assign_in_step(plan, at, key->text, keys->items.at[i], job)) {
      return node_blame(key, job);
    }
  }
  plan->steps.at[at].body = plan->steps.count - at - 1;
  return true;
}

static bool read_steps(Plan *plan, const Node *list, Job *job) {
  static const Node nothing = {NODE_MAP};
  if (!node_is(list, NODE_LIST))
    return fail_on(list, job, "steps are a list, each starting with '- '");
  for (size_t i = 0; i < list->items.count; i++) {
    const Node *item = list->items.at[i];
    if (item->null) continue;
    bool bare = item->kind == NODE_SCALAR;
    StepKind kind;
    size_t at = plan->steps.count;
    if (!bare && item->keys.count != 1)
      return fail_on(item, job,
                     "a step is one name with its keys indented under it, as in `- test: "
                     "{trials: 100}`");
    if (at == MOST_STEPS)
      return fail_on(item, job, "the protocol is over the limit of %d steps", MOST_STEPS);
    if (!step_kind(bare ? item->text : item->keys.at[0]->text, &kind, job))
      return node_blame(item, job);
    if (!list_resize(&plan->steps, at + 1)) return fail_memory(job);
    step_preset(&plan->steps.at[at], kind);
    plan->steps.at[at].node = item;
    if (!read_step_keys(plan, at, bare ? &nothing : item->items.at[0], job)) return false;
  }
  return true;
}

static void clear_steps(Plan *plan) {
  for (size_t i = 0; i < plan->steps.count; i++) free(plan->steps.at[i].entries.at);
  plan->steps.count = 0;
}

// What follows a key's name for this step, or NULL. That name is its place, as in "protocol.3", or
// its kind, or a test's own name.
static const char *within_step(const Plan *plan, size_t at, const char *key) {
  const Step *step = &plan->steps.at[at];
  char place[32];
  snprintf(place, sizeof place, "protocol.%zu", at);
  const char *rest = within(key, place), *kind = step_types[step->kind].name;
  if (rest) return within(rest, kind) ?: rest;
  return within(key, kind) ?: step->name ? within(key, step->name) : NULL;
}

static bool refuse_section(const Plan *plan, const char *key, Job *job) {
  char section[64];
  snprintf(section, sizeof section, "%.*s", (int)strcspn(key, "."), key);
  Nearest nearest = {.wanted = section};
  Names sections = {0};
  if (!settings_list_sections(plan->net, &sections)) names_truncate(&sections, 0);
  for (size_t i = 0; i < names_count(&sections); i++)
    nearest_offer(&nearest, names_at(&sections, i));
  for (const char *const *name = CHOICES("world", "protocol", "sweep"); *name; name++)
    nearest_offer(&nearest, *name);
  for (size_t i = 0; strchr(key, '.') && i < plan->steps.count; i++)
    nearest_offer(&nearest, step_types[plan->steps.at[i].kind].name);
  StepKind kind;
  if (within(key, "protocol"))
    job_set_error(job, "'%s' names no step; the %zu steps count from protocol.0", key,
                  plan->steps.count);
  else if (!strchr(key, '.') && step_kind(key, &kind, &(Job){0}) && kind != STEP_GATE)
    job_set_error(job, "`%s` is a step; list it under `protocol:`", key);
  else if (nearest.distance > 8 && !strchr(key, '.'))
    settings_find(plan->net, key, job);
  else
    job_set_error(job, "unknown key '%s'; did you mean '%s'?", section, nearest.best);
  names_free(&sections);
  return false;
}

static bool assign_value(Plan *plan, const char *key, const Node *value, Job *job) {
  Words words;
  if (within(key, "sweep")) return assignments_put(&plan->sweep, within(key, "sweep"), value, job);
  if (within(key, "world"))
    return params_assign(world_params, &plan->world, within(key, "world"), value, "world", job) &&
           resolve_path(plan, &plan->world.file, value, job);
  if (settings_have_section(plan->net, key))
    return node_words(value, &words, job) && settings_assign(plan->net, key, words, job) &&
           assignments_put(&plan->made, key, value, job);
  bool named = false;
  for (size_t at = 0; at < plan->steps.count; at++) {
    const char *rest = within_step(plan, at, key);
    named |= rest != NULL;
    if (rest && !assign_in_step(plan, at, rest, value, job)) return false;
  }
  return named || refuse_section(plan, key, job);
}

// `place` is the node to blame.
static bool assign(Plan *plan, const char *key, const Node *value, const Node *place, Job *job) {
  bool sweep = strcasecmp(key, "sweep") == 0;
  if (strcasecmp(key, "protocol") == 0) {
    if (!value->null) clear_steps(plan);
    return read_steps(plan, value, job);
  }
  if (!sweep && strcasecmp(key, "world") != 0 && !is_network_section(plan, key))
    return assign_value(plan, key, value, job) || node_blame(place, job);
  if (!node_is(value, NODE_MAP))
    return fail_on(place, job, "%s takes keys and values, as in {key: value}", key);
  if (sweep && !value->null) plan->sweep.count = 0;
  for (size_t i = 0; i < value->items.count; i++) {
    const char *joined = join_key(plan, key, value->keys.at[i]->text, job);
    if (!joined || !assign(plan, joined, value->items.at[i], value->keys.at[i], job)) return false;
  }
  return true;
}

static bool check_settings(const Plan *plan, Job *job) {
  if (settings_check(plan->net, job)) return true;
  const Assignment *blamed = NULL;
  for (const Assignment *made = plan->made.at; made < plan->made.at + plan->made.count; made++) {
    const char *mention = strcasestr(job->error, made->key);
    if (mention && (!blamed || mention == job->error)) blamed = made;
  }
  return blamed && node_blame(blamed->value, job);
}

static bool try_step(const Step *step, Net *net, bool with_parts, Job *job) {
  if (with_parts && step->kind == STEP_LESION && !step->entries.count && step->scope.fraction != 1)
    return fail_on(step->node, job,
                   "this lesion has a fraction but no target; write, say, {units: 0.5}");
  for (const Assignment *entry = step->entries.at; entry < step->entries.at + step->entries.count;
       entry++) {
    Words words;
    const Part *part;
    const Target *target;
    if (step->kind == STEP_SET &&
        !(node_words(entry->value, &words, job) && settings_change(net, entry->key, words, job)))
      return node_blame(entry->value, job);
    if (step->kind == STEP_LESION && with_parts &&
        !(lesion_find_target(net, entry->key, &part, &target, job) &&
          check_acts(net, part, target->needs, "lesion", entry->key, job)))
      return node_blame(entry->value, job);
  }
  for (size_t i = 0; with_parts && i < step->probes.count; i++)
    if (!probe_find(net, step->probes.at[i], job)) return node_blame(step->node, job);
  return true;
}

// Takes the `set` steps on a copy of the keys, as far as any `load`, and notes which keys act.
static bool try_steps(Plan *plan, bool with_parts, Job *job) {
  Job quiet = {0};
  Net *net = net_copy_keys(plan->net, &quiet);
  bool ok = net && settings_check(net, &quiet);
  for (const Step *step = plan->steps.at; ok; step++) {
    EACH_KEY (net, key) plan->acting[key - net->keys] |= key_acts(net, key);
    if (step == plan->steps.at + plan->steps.count || step->kind == STEP_LOAD) break;
    ok = try_step(step, net, with_parts, &quiet);
  }
  net_free(net);
  return ok || fail(job, "%s", quiet.error);
}

bool plan_check_steps(Plan *plan, Job *job) { return try_steps(plan, true, job); }

static bool check_files(const Plan *plan, Job *job) {
  for (size_t at = 0; at < plan->steps.count; at++) {
    const Step *step = &plan->steps.at[at];
    if (step->camera.count && (step->camera.count != 4 || !step->file))
      return fail_on(step->node, job,
                     "a camera is four numbers, [fx, fy, cx, cy], and goes with a file");
    if (step->file && step->display_key)
      return fail_on(step->node, job,
                     "a file is shown as it is, so %s cannot apply; to vary your own objects, use "
                     "`world: {kind: table, file: ...}`",
                     step->display_key);
  }
  return true;
}

static const char *fault_in_display(const Step *step) {
  const DisplayParams *display = &step->display;
  bool gridded = display_gives(display, FACTOR_SET_SIZE), items = display_has_items(display);
  const Numbers *sizes = &display->levels[FACTOR_SET_SIZE];
  for (Factor factor = (Factor)FIRST_TEST_FACTOR; factor < FACTORS; factor++)
    if (step->kind != STEP_TEST && display_gives(display, factor))
      return "only a test can have set_size, present, flankers, spacing, duration or mask";
  if (step->kind != STEP_TEST && display->distractors.count)
    return "only a test can have distractors";
  if (gridded && display_gives(display, FACTOR_FLANKERS))
    return "give set_size or flankers, but not both";
  for (int i = 0; gridded && i < sizes->count; i++)
    if (isnan(sizes->at[i])) return "every level of set_size must be a number";
  if (items && display->together > 1) return "together cannot go with set_size or flankers";
  if (step->cue && display->together > 1)
    return "a cue is of one object, so together cannot go with it";
  if (display_gives(display, FACTOR_MASK) && !display_gives(display, FACTOR_DURATION))
    return "a mask needs the duration after which it comes";
  if (step->cue == CUE_PLACE && (step->file || !step->search))
    return "`cue: place` needs `search: true`, and cannot go with a file";
  return NULL;
}

static bool check_displays(const Plan *plan, Job *job) {
  for (const Step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++) {
    const char *fault = fault_in_display(step);
    if (fault) return fail_on(step->node, job, "%s", fault);
  }
  return true;
}

static bool name_tests(Plan *plan, Job *job) {
  for (size_t at = 0, tests = 0; at < plan->steps.count; at++) {
    Step *step = &plan->steps.at[at];
    if (step->kind != STEP_TEST) continue;
    Text name = {0};
    if (!step->name) text_format(&name, tests ? "test%zu" : "test", tests + 1);
    if (!step->name && !(step->name = keep_text(plan, &name, job))) return false;
    if (!step->trials) step->trials = step->file ? 1 : 1000;
    tests++;
    bool fit = strlen(step->name) <= 100 && !strchr(step->name, '/') &&
               strcmp(step->name, ".") != 0 && strcmp(step->name, "checksums") != 0;
    if (!fit) return fail_on(step->node, job, "'%.100s' cannot name a test", step->name);
  }
  return true;
}

static bool assign_all(Plan *plan, const Node *root, Job *job) {
  for (size_t i = 0; i < root->items.count; i++)
    if (strcasecmp(root->keys.at[i]->text, "shipped") != 0 &&
        !assign(plan, root->keys.at[i]->text, root->items.at[i], root->keys.at[i], job))
      return false;
  return true;
}

bool plan_read(Plan *plan, const Config *config, const Assignment *extra, size_t count, Job *job) {
  *plan = (Plan){.config = config, .net = net_new(job)};
  params_preset(world_params, &plan->world);
  bool ok = plan->net && config_wants_base(config, &(bool){false}, job) &&
            (!config->base || assign_all(plan, config->base->root, job)) &&
            assign_all(plan, config->root, job);
  for (size_t i = 0; ok && i < config->assignments.count + count; i++) {
    Assignment next = i < config->assignments.count ? config->assignments.at[i]
                                                    : extra[i - config->assignments.count];
    ok = assign(plan, next.key, next.value, next.value, job);
  }
  // A sweep's config may be incomplete without a cell's levels, so only its cells are checked.
  bool whole = count || !plan->sweep.count;
  if (ok && !whole) {
    variants_choose(plan->net, &(Job){0});
    EACH_KEY (plan->net, key)
      plan->acting[key - plan->net->keys] = key_acts(plan->net, key) || !key_has_default(key);
  }
  return ok && (!whole || (check_settings(plan, job) && try_steps(plan, false, job))) &&
         check_files(plan, job) && check_displays(plan, job) && name_tests(plan, job);
}

static void format_steps(const Plan *plan, size_t first, size_t end, int indent, Text *text) {
  for (size_t at = first; at < end; at += 1 + plan->steps.at[at].body) {
    const Step *step = &plan->steps.at[at];
    text_format(text, "%*s- ", indent, "");
    if (step->kind != STEP_REPEAT) {
      step_format(step, text);
      text_add(text, "}\n");
      continue;
    }
    text_format(text, "repeat:\n%*stimes: %lld\n%*ssteps:\n", indent + 4, "",
                (long long)step->times, indent + 4, "");
    format_steps(plan, at + 1, at + 1 + step->body, indent + 6, text);
  }
}

static void format_assignment(const char *indent, Assignment assignment, Text *text) {
  text_add(text, indent);
  node_format(&(Node){.text = assignment.key}, true, text);
  text_add(text, ": ");
  node_format(assignment.value, true, text);
  text_add_char(text, '\n');
}

static bool loads_a_network(const Plan *plan) {
  for (size_t at = 0; at < plan->steps.count; at++)
    if (plan->steps.at[at].kind == STEP_LOAD) return true;
  return false;
}

void plan_mention_idle_keys(const Plan *plan, Job *job) {
  EACH_KEY (plan->net, key)
    if (!plan->acting[key - plan->net->keys] && !loads_a_network(plan))
      settings_mention_idle(plan->net, key, job);
}

void plan_reset_idle_keys(Plan *plan) {
  EACH_KEY (plan->net, key)
    if (!plan->acting[key - plan->net->keys] && !loads_a_network(plan)) key_reset(key);
}

void plan_take_tile(Plan *plan, double tile) {
  plan->net->dendrites.params.tile = tile;
  EACH_KEY (plan->net, key)
    plan->acting[key - plan->net->keys] &= isnan(tile) || !(key->param->needs & AUTOMATIC_TILE);
}

static void format_section(const Plan *plan, const char *section, Text *text) {
  size_t count = 0;
  EACH_KEY (plan->net, key) {
    const char *name = within(key->param->name, section);
    if (!name || !plan->acting[key - plan->net->keys]) continue;
    text_format(text, "%s%s%s: ", count ? "" : section, count ? ", " : ": {", name);
    param_format(key->param, key->values, text);
    count++;
  }
  if (count) text_add(text, "}\n");
}

// A plan that loads a checkpoint lists only the keys given, since defaults would override its own.
static void format_network(const Plan *plan, Text *text) {
  if (loads_a_network(plan)) {
    text_add(text,
             "# The network's other parameters are those of the checkpoint that is loaded.\n");
    for (size_t i = 0; i < plan->made.count; i++) format_assignment("", plan->made.at[i], text);
    return;
  }
  text_format(text, "seed: %lld\n", (long long)plan->net->seed);
  Names sections = {0};
  text->failed |= !settings_list_sections(plan->net, &sections);
  for (size_t i = 0; i < names_count(&sections); i++)
    format_section(plan, names_at(&sections, i), text);
  names_free(&sections);
}

void plan_format(const Plan *plan, Text *text) {
  format_network(plan, text);
  text_add(text, "world: {");
  params_format(world_params, &plan->world, text);
  text_add(text, "}\nprotocol:\n");
  format_steps(plan, 0, plan->steps.count, 2, text);
  if (plan->sweep.count) text_add(text, "sweep:\n");
  for (size_t i = 0; i < plan->sweep.count; i++) format_assignment("  ", plan->sweep.at[i], text);
}

void plan_free(Plan *plan) {
  clear_steps(plan);
  net_free(plan->net);
  for (size_t i = 0; i < plan->strings.count; i++) free(plan->strings.at[i]);
  free(plan->strings.at);
  free(plan->steps.at);
  free(plan->sweep.at);
  free(plan->made.at);
}
