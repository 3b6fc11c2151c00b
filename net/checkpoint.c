#include "net/checkpoint.h"

#include <string.h>

#include "net/build.h"
#include "net/calibrate.h"
#include "net/growth.h"
#include "net/lesion.h"
#include "net/novelty.h"
#include "net/settings.h"

enum { MOST_DATASETS = 64, READ_AT_ONCE = 100 << 20 };

const Saved config_array[] = {
    {"config", 0, KIND_TEXT, "Every parameter, as YAML."},
    {"chance", sizeof(Array), KIND_REAL,
     "What decoys have shown of chance: the rate, start and scale of a tail, by kind of pattern, "
     "kind of decoy, size of view and resolution.",
     3, true},
    {0},
};

// What a checkpoint holds besides the stages' own arrays.
typedef struct {
  Array config, chance;  // as `config_array` lists them
  LesionArrays lesions;
} Extras;

typedef struct {
  const Saved *saved;
  Array *array;
} Slot;

static size_t add_slots(Slot *slots, size_t count, const Saved *saved, void *owner) {
  for (; saved && saved->name; saved++)
    slots[count++] = (Slot){saved, (Array *)((char *)owner + saved->offset)};
  return count;
}

static size_t list_slots(const Net *net, Extras *extras, Slot *slots) {
  size_t count = add_slots(slots, 0, config_array, &extras->config);
  EACH_PART (net, part) count = add_slots(slots, count, part->stage->saved, part->own);
  return add_slots(slots, count, lesion_arrays, &extras->lesions);
}

static void extras_free(Extras *extras) {
  array_free(&extras->config);
  array_free(&extras->chance);
  lesion_arrays_free(&extras->lesions);
}

static bool pack_config(const Net *net, Array *config, Job *job) {
  Text text = {0};
  settings_format(net, true, &text);
  char *string = text_release(&text, job);
  bool ok =
      string && (array_copy(config, KIND_TEXT, strlen(string) + 1, string, 1) || fail_memory(job));
  free(string);
  return ok;
}

static bool pack_chance(const Net *net, Array *array, Job *job) {
  if (!net_calibrate(net, true, job)) return false;
  Chance cache = net_chance(net);
  return array_copy(array, KIND_REAL, sizeof(float), &cache.calibration,
                    sizeof cache.calibration / sizeof(float)) ||
         fail_memory(job);
}

// Without it, or if it makes no sense, the network learns chance again.
static void unpack_chance(const Net *net, const Array *array) {
  if (array->width != sizeof(float) || array->count != sizeof(Calibration) / sizeof(float)) return;
  const Tail *tails = array_whole(array);
  for (size_t i = 0; i < sizeof(Calibration) / sizeof *tails; i++)
    if (tails[i].rate != 0 &&
        !(tails[i].rate > 0 && tails[i].scale >= 1 && isfinite(tails[i].start)))
      return;
  net_keep_chance(net, &(Chance){*(const Calibration *)tails, views_count(&net->verifier.views)});
}

static bool save(const Net *net, const char *path, const Claim *claim, Job *job) {
  Extras extras = {0};
  if (!net_settle(net, job) || !pack_chance(net, &extras.chance, job)) return false;
  Slot slots[MOST_DATASETS];
  Dataset datasets[MOST_DATASETS];
  size_t count = 0;
  for (size_t i = 0, listed = list_slots(net, &extras, slots); i < listed; i++)
    if (!slots[i].saved->optional || slots[i].array->count)
      datasets[count++] = (Dataset){slots[i].saved->name, slots[i].array, slots[i].saved->columns};
  // The weights are laid out as anndata lays out a sparse matrix.
  int64_t rows = (int64_t)matrix_rows(&net->memory.matrix),
          objects = (int64_t)net_object_count(net);
  Attribute attributes[] = {{"weights", "shape", NULL, {rows, objects}, 2},
                            {"weights", "encoding-type", "csr_matrix"},
                            {"weights", "encoding-version", "0.1.0"}};
  Contents contents = {FORMAT_VERSION, datasets, count, attributes, LENGTH(attributes), net->store};
  bool ok =
      pack_config(net, &extras.config, job) && lesions_pack(net, &extras.lesions, job) &&
      (claim ? store_write_claimed(claim, &contents, job) : store_write(path, &contents, job));
  extras_free(&extras);
  return ok;
}

bool net_save(const Net *net, const char *path, Job *job) { return save(net, path, NULL, job); }

bool net_save_claimed(const Net *net, const Claim *claim, Job *job) {
  return save(net, NULL, claim, job);
}

static bool attach_arrays(Net *net, Extras *extras, const char *path, Job *job) {
  int64_t version;
  if (!(net->store = store_open(path, &version, job))) return false;
  Slot slots[MOST_DATASETS];
  size_t count = list_slots(net, extras, slots);
  bool ok = version == FORMAT_VERSION ||
            fail(job, "%s has format %lld, and this dendex reads format %d; upgrade dendex", path,
                 (long long)version, FORMAT_VERSION);
  for (size_t i = 0; ok && i < count; i++)
    if (!slots[i].saved->optional || !store_lacks(net->store, slots[i].saved->name))
      ok =
          store_attach(net->store, slots[i].saved->name, slots[i].saved->kind, slots[i].array, job);
  store_finish_attaching(net->store);
  return store_check_unchanged(net->store, job) && ok;
}

static bool read_arrays(const Net *net, Extras *extras, bool all, Job *job) {
  Slot slots[MOST_DATASETS];
  for (size_t i = 0, count = list_slots(net, extras, slots); i < count; i++) {
    const Array *array = slots[i].array;
    // These are read without the guard, or by calls that have no way to fail.
    bool needed = array->kind == KIND_TEXT || array == &net->traits ||
                  array == &net->verifier.views.viewpoints;
    if ((all || needed) && !array_read_all(array, job)) return false;
  }
  return store_check(net->store, job);
}

static bool restore(Net *net, const Extras *extras, Job *job) {
  if (extras->config.count != 1) return fail(job, "it has no parameters");
  if (!settings_parse(net, array_text(&extras->config, 0), job) || !settings_check(net, job))
    return false;
  net_configure(net);
  size_t objects = net_object_count(net);
  if (net->traits.count != TRAITS || objects > INT32_MAX ||
      !matrix_restore(&net->memory.matrix, net_shape(net, objects)) || !novelty_is_whole(net) ||
      !views_are_whole(&net->verifier.views, objects, net->viewing.placed))
    return fail(job, "its arrays do not fit together");
  unpack_chance(net, &extras->chance);
  net->settled_views = views_count(&net->verifier.views);
  return lesions_unpack(net, &extras->lesions, job) && net_build_wiring(net, job);
}

Net *net_load_up_to(const char *path, size_t small, Job *job) {
  Net *net = net_new(job);
  Extras extras = {0};
  bool ok =
      net && attach_arrays(net, &extras, path, job) &&
      read_arrays(net, &extras, store_size(net->store) <= small, job) &&
      (restore(net, &extras, job) ||
       fail_at(job, "%s%s", path, job_lacked_memory(job) || job->stopped ? "" : " is damaged")) &&
      store_check(net->store, job);
  extras_free(&extras);
  if (ok && store_size(net->store) <= small) store_finish_reading(net->store);
  if (ok) return net;
  net_free(net);
  return NULL;
}

Net *net_load(const char *path, Job *job) { return net_load_up_to(path, READ_AT_ONCE, job); }
