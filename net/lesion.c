#include "net/lesion.h"

#include <string.h>
#include <strings.h>

#include "net/variants.h"
#include "signal/purposes.h"

const Param lesion_params[] = {
    {PARAM(LesionScope, fraction), PARAM_REAL, "1",
     "A factor on every target's fraction, or the fraction of the listed parts that is taken.", 0,
     1},
    {PARAM(LesionScope, region), PARAM_REALS, "",
     "Narrows a map lesion to the rectangle [x0, y0, x1, y1].", -INFINITY, INFINITY},
    {PARAM(LesionScope, gradient), PARAM_REALS, "",
     "Makes a map lesion weaken features instead: by its fraction at [x0, y0], fading to nothing "
     "at [x1, y1].",
     -1e15, 1e15},
    {PARAM(LesionScope, selective), PARAM_TEXT, "",
     "Narrows a lesion of units or synapses to those that are selective for this object."},
    {PARAM(LesionScope, selectivity), PARAM_REAL, "0",
     "Narrows a lesion of units or synapses to those with at least this posterior, for the "
     "`selective` object or else for any.",
     0, 1},
    {PARAM(LesionScope, undo), PARAM_FLAG, "false", "Undoes every earlier lesion first."},
    {0},
};

const Saved lesion_arrays[] = {
    {"lesions/target", offsetof(LesionArrays, targets), KIND_TEXT, "Each lesion's target."},
    {"lesions/values", offsetof(LesionArrays, values), KIND_REAL,
     "Seven numbers for each: its fraction, its extent (all, listed, region or gradient), four "
     "corners, and how many ids it lists.",
     LESION_VALUES},
    {"lesions/seed", offsetof(LesionArrays, seeds), KIND_UNSIGNED,
     "The seed that picks which parts each lesion takes."},
    {"lesions/ids", offsetof(LesionArrays, ids), KIND_UNSIGNED,
     "The listed ids, lesion by lesion."},
    {0},
};

bool lesion_find_target(const Net *net, const char *name, const Part **found_part,
                        const Target **found, Job *job) {
  Nearest nearest = {.wanted = name};
  EACH_TARGET (net, part, target) {
    if (strcasecmp(target->name, name) == 0) {
      *found_part = part;
      *found = target;
      return true;
    }
    nearest_offer(&nearest, target->name);
  }
  params_offer(lesion_params, &nearest);
  return fail(job, "unknown key '%s' in a lesion; did you mean '%s'?", name, nearest.best);
}

void net_heal(Net *net) {
  EACH_TARGET (net, part, target) damage_free(part_member(part, target->offset));
}

size_t net_lesion_count(const Net *net) {
  size_t count = 0;
  EACH_TARGET (net, part, target)
    count += ((const Damage *)part_member(part, target->offset))->count;
  return count;
}

static bool list_parts(const Net *net, const Target *target, Words parts, Lesion *lesion,
                       Job *job) {
  if (target->parts == PARTS_BY_PLACE)
    return fail(job, "%s takes a fraction, and a region or a gradient", target->name);
  Param id_param = {target->name, 0, PARAM_INTEGER, .most = 0x1p53};
  if (strcmp(target->name, "pools") == 0) id_param.most = net->dendrites.pool_count - 1;
  if (target->parts == PARTS_BY_UNIT)
    id_param.most = (double)(dendrites_unit_count(&net->dendrites) - 1);
  lesion->extent = EXTENT_LISTED;
  for (size_t i = 0; i < parts.count; i++) {
    int64_t id = 0;
    uint32_t object = 0;
    if (target->parts == PARTS_BY_OBJECT
            ? !net_find_object(net, parts.at[i], &object, job)
            : !param_parse(&id_param, &id, (Words){1, &parts.at[i]}, job))
      return false;
    if (!list_push(&lesion->ids, (uint64_t)id + object)) return fail_memory(job);
  }
  return true;
}

static bool list_selective(const Net *net, const Target *target, const LesionScope *scope,
                           Lesion *lesion, Job *job) {
  if (lesion->extent == EXTENT_LISTED ||
      (target->parts != PARTS_BY_UNIT && target->parts != PARTS_BY_SYNAPSE))
    return fail(job, "only a fraction of units or of synapses can be narrowed by selectivity");
  const Matrix *matrix = &net->memory.matrix;
  uint32_t wanted = 0;
  if (scope->selective && !net_find_object(net, scope->selective, &wanted, job)) return false;
  lesion->extent = EXTENT_LISTED;
  for (size_t row = 0; row < matrix_rows(matrix); row++) {
    Span synapses = matrix_synapses(matrix, row);
    double least = scope->selectivity * (double)array_get(&matrix->counts, row);
    for (size_t at = synapses.first; at < synapses.end; at++) {
      uint32_t object = matrix_object(matrix, at);
      if ((scope->selective && object != wanted) || (double)array_get(&matrix->data, at) < least)
        continue;
      uint64_t unit = array_get(&matrix->units.ids, row);
      if (!list_push(&lesion->ids,
                     target->parts == PARTS_BY_UNIT ? unit : synapse_id(unit, object)))
        return fail_memory(job);
    }
  }
  return true;
}

static bool place(const Target *target, const LesionScope *scope, Lesion *lesion, Job *job) {
  const Numbers *corners = scope->region.count ? &scope->region : &scope->gradient;
  if (target->parts != PARTS_BY_PLACE)
    return fail(job, "only map and shifted_map have a region or a gradient");
  if (corners->count != 4 || (scope->region.count && scope->gradient.count))
    return fail(job, "give either a region or a gradient, as [x0, y0, x1, y1]");
  if (scope->gradient.count && corners->at[0] == corners->at[2] && corners->at[1] == corners->at[3])
    return fail(job, "a gradient needs two different points");
  lesion->extent = scope->region.count ? EXTENT_REGION : EXTENT_GRADIENT;
  memcpy(lesion->corners, corners->at, sizeof lesion->corners);
  return true;
}

bool net_lesion(Net *net, const char *name, Words parts, bool listed, const LesionScope *scope,
                Job *job) {
  const Part *part;
  const Target *target;
  if (!lesion_find_target(net, name, &part, &target, job) ||
      !check_acts(net, part, target->needs, "lesion", name, job))
    return false;
  Damage *damage = part_member(part, target->offset);
  // A lesion made again after an undo takes the same parts, and a larger one takes those and more.
  Random random =
      random_stream((uint64_t)net->seed, FOR_LESION, feature_type(target->name), damage->count);
  Lesion lesion = {.fraction = 1, .seed = random_bits(&random)};
  Param fraction = {target->name, offsetof(Lesion, fraction), PARAM_REAL, .most = 1};
  bool ok = listed ? list_parts(net, target, parts, &lesion, job)
                   : param_parse(&fraction, &lesion, parts, job);
  lesion.fraction *= scope->fraction;
  if (ok && (scope->selective || scope->selectivity > 0))
    ok = list_selective(net, target, scope, &lesion, job);
  if (ok && (scope->region.count || scope->gradient.count)) ok = place(target, scope, &lesion, job);
  ok = ok && store_check(net->store, job) &&
       ((keys_sort(&lesion.ids) && list_push(damage, lesion)) || fail_memory(job));
  if (!ok) free(lesion.ids.at);
  return ok;
}

bool lesions_pack(const Net *net, LesionArrays *arrays, Job *job) {
  size_t count = net_lesion_count(net), row = 0;
  if (!array_new(&arrays->targets, KIND_TEXT, TARGET_WIDTH, count) ||
      !array_new(&arrays->values, KIND_REAL, sizeof(double), count * LESION_VALUES) ||
      !array_new(&arrays->seeds, KIND_UNSIGNED, 8, count) ||
      !array_new(&arrays->ids, KIND_UNSIGNED, 8, 0))
    return fail_memory(job);
  EACH_TARGET (net, part, target) {
    const Damage *damage = part_member(part, target->offset);
    for (size_t i = 0; i < damage->count; i++, row++) {
      const Lesion *lesion = &damage->at[i];
      const double *at = lesion->corners;
      double values[LESION_VALUES] = {
          lesion->fraction, lesion->extent, at[0], at[1], at[2], at[3], (double)lesion->ids.count};
      size_t ids = arrays->ids.count;
      memccpy((char *)arrays->targets.data + row * TARGET_WIDTH, target->name, '\0', TARGET_WIDTH);
      memcpy((double *)arrays->values.data + row * LESION_VALUES, values, sizeof values);
      array_set(&arrays->seeds, row, lesion->seed);
      if (!array_extend(&arrays->ids, 0, ids + lesion->ids.count)) return fail_memory(job);
      list_copy(arrays->ids.data, &ids, lesion->ids.at, lesion->ids.count, sizeof(uint64_t));
    }
  }
  return true;
}

bool lesions_unpack(Net *net, const LesionArrays *arrays, Job *job) {
  size_t count = arrays->targets.count, first = 0;
  if (arrays->values.count != count * LESION_VALUES || arrays->values.width != sizeof(double) ||
      arrays->seeds.count != count || arrays->ids.width != 8)
    return fail(job, "the lesions' arrays do not fit together");
  for (size_t row = 0; row < count; row++) {
    const double *values = array_span(&arrays->values, row * LESION_VALUES, LESION_VALUES);
    if (!(values[1] >= 0 && values[1] <= EXTENT_GRADIENT && values[6] >= 0 &&
          values[6] <= (double)(arrays->ids.count - first)))
      return fail(job, "a lesion is out of range");
    const Part *part;
    const Target *target;
    if (!lesion_find_target(net, array_text(&arrays->targets, row), &part, &target, job))
      return false;
    Lesion lesion = {values[0],
                     array_get(&arrays->seeds, row),
                     (Extent)values[1],
                     {values[2], values[3], values[4], values[5]}};
    size_t ids = (size_t)values[6];
    Damage *damage = part_member(part, target->offset);
    if (!list_push(damage, lesion) ||
        !list_append(&damage->at[damage->count - 1].ids, array_span(&arrays->ids, first, ids), ids))
      return fail_memory(job);
    first += ids;
  }
  return true;
}

void lesion_arrays_free(LesionArrays *arrays) {
  for (const Saved *saved = lesion_arrays; saved->name; saved++)
    array_free((Array *)((char *)arrays + saved->offset));
}
