// The reference page, written from the lists that the stages and the variants declare.
#include "net/build.h"
#include "net/checkpoint.h"
#include "net/variants.h"
#include "sim/steps.h"

static const char KEYS_HEADER[] = "\n| key | default | takes | meaning |\n|---|---|---|---|\n";

static void end_row(Text *page, const char *meaning, Capabilities needs) {
  text_format(page, " | %s%s", meaning, needs ? " It needs " : "");
  describe_needs(needs, page);
  text_add(page, needs ? ". |\n" : " |\n");
}

static void add_params(Text *page, const char *prefix, const Param *params) {
  if (params && params->name) text_add(page, KEYS_HEADER);
  for (const Param *param = params; param && param->name; param++) {
    text_format(page, "| `%s%s`%s | %s | ", prefix, param->name, param->structural ? " †" : "",
                param->preset);
    param_describe(param, page);
    end_row(page, param->meaning, param->needs);
  }
}

static void add_stages(Text *page, const Net *net) {
  text_add(
      page,
      "\n## Keys of every network\n\nA key marked † shapes what is learned, so it is fixed "
      "once a network is made. A key that is set, but\nlacks what it needs, is named in a "
      "notice. A config that says `shipped: true` takes the keys that it does not set from the\n"
      "shipped config that suits its first input.\n");
  for (const Part *part = net->parts; part->stage != seam_tables->variants[0]; part++) {
    text_format(page, "\n### %s\n", part->stage->name);
    if (part->stage->meaning) text_format(page, "\n%s\n", part->stage->meaning);
    add_params(page, "", part->stage->params);
  }
}

static void add_variants(Text *page, const Net *net, Seam seam) {
  const SeamTable *table = &seam_tables[seam];
  text_format(page, "\n## The %s\n", table->name);
  if (!table->key) text_add(page, "\nThe network takes the first of these whose needs are met.\n");
  add_params(page, "", (Param[]){net->choices[seam].param, {0}});
  for (const Stage *const *variant = table->variants; *variant; variant++) {
    text_format(page, "\n### %s\n\n%s%s", (*variant)->name, (*variant)->meaning,
                (*variant)->needs ? " It needs " : "");
    describe_needs((*variant)->needs, page);
    text_add(page, (*variant)->needs ? ".\n" : "\n");
    add_params(page, "", (*variant)->params);
  }
}

static void add_steps(Text *page) {
  text_add(page, "\n## The world\n");
  add_params(page, "world.", world_params);
  text_add(page, "\n## Steps\n");
  for (const StepType *type = step_types; type < step_types + STEP_KINDS; type++) {
    text_format(page, "\n### %s\n\n%s%s\n", type->name, type->meaning,
                type->displays ? " It also takes the display keys." : "");
    add_params(page, "", type == &step_types[STEP_LESION] ? lesion_params : type->params);
  }
  text_add(page, "\n### Display keys\n");
  add_params(page, "", display_params);
}

static void add_targets_and_probes(Text *page, const Net *net) {
  text_add(page,
           "\n## Lesion targets\n\nA lesion or a probe that cannot act in a network is an "
           "error.\n\n| target | belongs to | effect |\n|---|---|---|\n");
  EACH_TARGET (net, part, target) {
    text_format(page, "| `%s` | %s", target->name, part->stage->name);
    end_row(page, target->meaning, target->needs);
  }
  text_add(page,
           "\n## Probes\n\nEvery row starts with `trial` and `fixation`, which are -1 where they "
           "do not apply.\n\n"
           "| probe | belongs to | columns | a row for |\n|---|---|---|---|\n");
  EACH_PROBE (net, part, probe) {
    text_format(page, "| `%s` | %s |", (*probe)->name, part->stage->name);
    for (const char *const *column = (*probe)->columns; *column; column++)
      text_format(page, " `%s`", *column + (**column == '#'));
    end_row(page, (*probe)->meaning, (*probe)->needs);
  }
}

static void add_saved(Text *page, const Stage *stage) {
  EACH_SAVED (stage, saved)
    text_format(page, "| `/%s` | %s | %s |\n", saved->name, stage->name, saved->meaning);
}

char *dendex_reference(DendexJob *job) {
  Net *net = net_new(job);
  if (!net) return NULL;
  Text page = {0};
  text_add(&page, "# Reference\n\n`dendex reference` prints this page.\n");
  add_stages(&page, net);
  for (Seam seam = 0; seam < SEAM_SEARCH; seam++) add_variants(&page, net, seam);
  add_steps(&page);
  add_targets_and_probes(&page, net);
  text_add(&page, "\n## A checkpoint's arrays\n\n| path | belongs to | holds |\n|---|---|---|\n");
  add_saved(&page, &(Stage){net->parts->stage->name, .saved = config_array});
  EACH_PART (net, part) add_saved(&page, part->stage);
  add_saved(&page, &(Stage){"lesions", .saved = lesion_arrays});
  net_free(net);
  return text_release(&page, job);
}
