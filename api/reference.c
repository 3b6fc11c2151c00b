// The reference page, written from the lists that the folders declare.
#include "net/checkpoint.h"
#include "sim/steps.h"

static void add_params(Text *page, const char *title, const char *prefix, const Param *params) {
  if (title) text_format(page, "\n### %s\n", title);
  if (!params->name) return;
  text_add(page, "\n| key | default | takes | meaning |\n|---|---|---|---|\n");
  for (const Param *param = params; param->name; param++) {
    text_format(page, "| `%s%s%s`%s | %s | ", prefix, *prefix ? "." : "", param->name,
                param->structural ? " †" : "", param->preset);
    param_describe(param, page);
    text_format(page, " | %s |\n", param->meaning);
  }
}

static void add_steps(Text *page) {
  text_add(page, "\n## Steps\n");
  for (const StepType *type = step_types; type < step_types + STEP_KINDS; type++) {
    text_format(page, "\n### %s\n\n%s%s\n", type->name, type->meaning,
                type->displays ? " It also takes the display keys." : "");
    add_params(page, NULL, "", type == &step_types[STEP_LESION] ? lesion_params : type->params);
  }
  add_params(page, "Display keys", "", display_params);
}

static void add_targets_and_probes(Text *page) {
  text_add(page, "\n## Lesion targets\n\n| target | effect |\n|---|---|\n");
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    for (const Target *target = part->stage->targets; target->name; target++)
      text_format(page, "| `%s` | %s |\n", target->name, target->meaning);
  text_add(page,
           "\n## Probes\n\nEvery row starts with `trial` and `fixation`, which are -1 where they "
           "do not apply.\n\n"
           "| probe | columns | a row for |\n|---|---|---|\n");
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    for (const Probe *const *probe = part->stage->probes; *probe; probe++) {
      text_format(page, "| `%s` |", (*probe)->name);
      for (const char *const *column = (*probe)->columns; *column; column++)
        text_format(page, " `%s`", *column + (**column == '#'));
      text_format(page, " | %s |\n", (*probe)->meaning);
    }
}

static void add_saved(Text *page, const Saved *saved) {
  for (; saved->name; saved++) text_format(page, "| `/%s` | %s |\n", saved->name, saved->meaning);
}

char *dendex_reference(DendexJob *job) {
  Text page = {0};
  text_add(&page,
           "# Reference\n\n`dendex reference` prints this page.\n\n## The network and the world\n\n"
           "† shapes what is learned, so it is fixed once a network is made. The others can change "
           "at any time.\n");
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    add_params(&page, *part->stage->name ? part->stage->name : NULL, part->stage->name,
               part->stage->params);
  add_params(&page, "world", "world", world_params);
  add_steps(&page);
  add_targets_and_probes(&page);
  text_add(&page, "\n## A checkpoint's arrays\n\n| path | holds |\n|---|---|\n");
  add_saved(&page, config_array);
  for (const Part *part = net_parts; part < net_parts + PART_COUNT; part++)
    add_saved(&page, part->stage->saved);
  add_saved(&page, lesion_arrays);
  return text_release(&page, job);
}
