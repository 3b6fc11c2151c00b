// A checkpoint gives back the network, and a damaged one is refused or harmless.
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "net/checkpoint.h"
#include "tests/patterns.h"
#include "tests/support.h"

static Scenes *library, *scenes;

static void open_scenes(void) {
  library = library_of(4, 7, 1);
  scenes = sightings_of(library, 4, 7, 2, 2);
}

static void close_scenes(void) { dendex_scenes_free(library), dendex_scenes_free(scenes); }

SUITE(checkpoint);
#define CHECKPOINT(name) Test(checkpoint, name, .init = open_scenes, .fini = close_scenes)

CHECKPOINT(gives_back_the_same_network) {
  for (const char *const *yaml =
           CHOICES("", "dendrite: {units: 50, sizes: [3]}",
                   "{seed: 9007199254740992, learn: {gain: 0.30000000000000004, rule: sum}}",
                   "dendrite: {wiring: random, units: 3000, branches: 9, sizes: [3]}");
       *yaml; yaml++)
    for (int trained = 0; trained < 2; trained++) {
      Net *net = trained ? net_trained(*yaml, library) : net_from("%s", *yaml);
      Net *loaded = net_reloaded(net);
      cr_expect(checkpoints_are_equal(net, loaded) && answers_are_equal(net, loaded, scenes), "%s",
                *yaml);
      cr_expect(loaded->seed == net->seed && loaded->memory.params.gain == net->memory.params.gain);
      dendex_net_free(net), dendex_net_free(loaded);
    }
}

CHECKPOINT(may_be_replaced_while_it_is_loaded) {
  Net *net = net_trained("", library), *loaded = net_reloaded(net), *empty = net_from("{}");
  must(dendex_net_save(empty, scratch("reloaded.h5").text, JOB));
  cr_assert(answers_are_equal(net, loaded, scenes));
  dendex_net_free(net), dendex_net_free(loaded), dendex_net_free(empty);
}

static void flip_bit(const char *path, size_t byte, int bit) {
  int file = open(path, O_RDWR);
  unsigned char value = 0;
  cr_assert(pread(file, &value, 1, (off_t)byte) == 1);
  value ^= 1U << bit;
  cr_assert(pwrite(file, &value, 1, (off_t)byte) == 1 && close(file) == 0);
}

// NULL if the checkpoint is refused, whether at once or when it is read.
static char *answers_from(const char *path, const Scenes *shown) {
  test_job.error[0] = '\0';
  Net *net = dendex_net_load(path, JOB);
  DendexAnswers *answers = net ? dendex_recognize(net, shown, (DendexQuery){2, false}, JOB) : NULL;
  char *csv = answers ? dendex_answers_csv(answers, net, shown, JOB) : NULL;
  cr_assert(csv || strstr(test_job.error, path), "the file is not named in: %s", test_job.error);
  dendex_answers_free(answers), dendex_net_free(net);
  return csv;
}

// Most of a small checkpoint is the filter's zeros, and HDF5's own structures are what is not.
CHECKPOINT(a_flipped_bit_is_refused_or_harmless) {
  Net *net = net_trained("", library);
  Path path = scratch("net.h5");
  must(dendex_net_save(net, path.text, JOB));
  Text bytes = bytes_of(path.text);
  char *wanted = answers_from(path.text, scenes);
  Random random = seeded(3);
  int refused = 0;
  for (int flip = 0; flip < 400; flip++) {
    size_t byte = random_below(&random, bytes.bytes.count);
    while (flip % 8 && !bytes.bytes.at[byte]) byte = random_below(&random, bytes.bytes.count);
    int bit = (int)random_below(&random, 8);
    flip_bit(path.text, byte, bit);
    char *given = answers_from(path.text, scenes);
    cr_assert(!given || strcmp(given, wanted) == 0, "bit %d of byte %zu", bit, byte);
    refused += !given;
    free(given);
    flip_bit(path.text, byte, bit);
  }
  cr_assert(refused > 100);
  free(wanted), text_free(&bytes), dendex_net_free(net);
}

CHECKPOINT(a_truncated_one_is_refused) {
  Net *net = net_trained("", library);
  Path path = scratch("net.h5");
  must(dendex_net_save(net, path.text, JOB));
  Text bytes = bytes_of(path.text);
  for (size_t size = bytes.bytes.count; size > 0; size = size * 7 / 8) {
    cr_assert(truncate(path.text, (off_t)size - 1) == 0);
    must_refuse(dendex_net_load(path.text, JOB), "net.h5");
  }
  text_free(&bytes), dendex_net_free(net);
}

// Another program can write good checksums.
CHECKPOINT(values_that_no_training_gives_are_refused) {
  Path path = scratch("net.h5");
  Net *net = net_trained("", library);
  array_set(&net->memory.matrix.units.ids, 5, 0);
  Net *disordered = net_reloaded(net);
  must_refuse(dendex_net_expose(disordered, library, JOB), "out of order");
  ((Feature *)net->verifier.views.features.items.data)[3].y = NAN;
  must(dendex_net_save(net, path.text, JOB));
  must_refuse(dendex_net_load(path.text, JOB), "net.h5: the file is damaged");
  dendex_net_free(net);
  dendex_net_free(disordered);
}

// Views of unseen features make an array of over 128 MiB, and cost nothing to learn.
static void save_large_checkpoint(const char *path) {
  Scenes *padded = scenes_slice(library, 0, scenes_count(library));
  static const Feature unseen[MOST_FEATURES];
  DendexBatch batch = {
      1, (int64_t[]){0, MOST_FEATURES}, unseen, NULL, (int64_t[]){0, 1}, CHOICES("padding")};
  while (padded->features.count * sizeof(Feature) < 128 << 20)
    must(dendex_scenes_add(padded, &batch, JOB));
  Net *net = net_trained("dendrite: {orientations: 0}", padded);
  must(dendex_net_save(net, path, JOB));
  dendex_net_free(net), dendex_scenes_free(padded);
}

// A large file is checked only as it is read.
CHECKPOINT(damage_in_a_large_array_is_never_used_or_passed_on) {
  Path path = scratch("large.h5"), copy = scratch("copy.h5");
  save_large_checkpoint(path.text);
  Text bytes = bytes_of(path.text);
  const char *view = memmem(bytes.bytes.at, bytes.bytes.count, library->features.at, 64);
  cr_assert(view);
  flip_bit(path.text, (size_t)(view - bytes.bytes.at), 0);
  text_free(&bytes);
  for (int use = 0; use < 4; use++) {
    Net *net = dendex_net_load(path.text, JOB);
    must(net);
    if (use == 0)
      must_refuse(dendex_recognize(net, scenes, (DendexQuery){1, false}, JOB), "damaged");
    if (use == 1) must_refuse(dendex_inspect_object(net, "o0", 1, JOB), "damaged");
    if (use == 2) must_refuse(dendex_net_expose(net, library, JOB), "damaged");
    if (use == 3) must_refuse(dendex_net_save(net, copy.text, JOB), "damaged");
    dendex_net_free(net);
  }
  cr_assert(access(copy.text, F_OK) != 0);
}

// Whatever has not been read is zeros, so a read that goes round the guard changes the result.
CHECKPOINT(arrays_that_are_read_late_give_the_same_results) {
  Path path = scratch("net.h5");
  Scenes *many = library_of(300, 7, 1);
  Net *net = net_trained("", many);
  must(dendex_net_save(net, path.text, JOB));
  for (int use = 0; use < 4; use++) {
    Net *late = net_load_up_to(path.text, 0, JOB), *early = net_load(path.text, JOB);
    must(late && early && array_is_unchecked(&late->memory.matrix.units.ids));
    if (use == 1)
      must(dendex_net_expose(late, library, JOB) && dendex_net_expose(early, library, JOB));
    if (use == 2)
      must(dendex_net_step(late, "lesion: {units: 1, selective: o1}", JOB) &&
           dendex_net_step(early, "lesion: {units: 1, selective: o1}", JOB));
    cr_expect(use == 3 || answers_are_equal(late, early, scenes), "use %d", use);
    cr_expect(checkpoints_are_equal(late, early), "use %d", use);
    dendex_net_free(late), dendex_net_free(early);
  }
  dendex_net_free(net), dendex_scenes_free(many);
}

CHECKPOINT(one_overwritten_in_place_gives_the_old_answers_or_says_so) {
  Path path = scratch("net.h5"), copy = scratch("copy.h5");
  Scenes *others = library_of(4, 7, 9);
  Net *net = net_trained("", library), *other = net_trained("", others);
  must(dendex_net_save(other, copy.text, JOB));
  Text bytes = bytes_of(copy.text);
  for (int truncated = 0; truncated < 2; truncated++) {
    must(dendex_net_save(net, path.text, JOB));
    // Two writes in one tick of the clock may get the same time.
    cr_assert(utimensat(AT_FDCWD, path.text, (struct timespec[2]){0}, 0) == 0);
    Net *small = net_load(path.text, JOB), *large = net_load_up_to(path.text, 0, JOB);
    write_bytes(path.text, bytes.bytes.at, truncated ? 0 : bytes.bytes.count);
    cr_assert(answers_are_equal(net, small, scenes) && checkpoints_are_equal(net, small));
    must_refuse(dendex_recognize(large, scenes, (DendexQuery){1, false}, JOB), "has changed");
    must_refuse(dendex_net_save(large, copy.text, JOB), "has changed");
    cr_assert_str_eq(dendex_net_object_name(large, 1), "o1");
    dendex_net_free(small), dendex_net_free(large);
  }
  text_free(&bytes), dendex_net_free(net), dendex_net_free(other), dendex_scenes_free(others);
}

static bool stop_task(void *user, const char *task, int64_t done, int64_t total) {
  (void)done, (void)total;
  return strcmp(task, user) != 0;
}

CHECKPOINT(loading_checking_and_saving_can_be_stopped) {
  Path path = scratch("large.h5"), old = scratch("old.h5");
  save_large_checkpoint(path.text);
  write_bytes(old.text, "", 0);
  Job loading = {1, stop_task, .user = "loading"}, saving = {1, stop_task, .user = "saving"};
  cr_assert(!net_load_up_to(path.text, SIZE_MAX, &loading) && loading.stopped);
  Net *net = net_load(path.text, JOB);
  must(net);
  loading.stopped = false;
  cr_assert(!dendex_net_expose(net, library, &loading) && loading.stopped);
  loading.stopped = false;
  cr_assert(!dendex_net_save(net, old.text, &loading) && loading.stopped);
  cr_assert(!dendex_net_save(net, old.text, &saving) && saving.stopped);
  Text bytes = bytes_of(old.text);
  cr_assert_str_eq(text_string(&bytes), "");
  cr_assert(!file_exists(scratch("old.h5.dendex.draft").text));
  text_free(&bytes), dendex_net_free(net);
}

CHECKPOINT(a_claim_refuses_others_until_it_is_freed) {
  Path path = scratch("net.h5");
  Net *net = net_trained("", library);
  DendexClaim *claim = dendex_claim_new(path.text, JOB);
  must(claim && dendex_claim_save(claim, net, JOB) && dendex_claim_save(claim, net, JOB));
  must_refuse(dendex_claim_new(path.text, JOB), "another dendex");
  must_refuse(dendex_net_save(net, path.text, JOB), "another dendex");
  dendex_claim_free(claim);
  must(dendex_net_save(net, path.text, JOB));
  dendex_net_free(net);
}

CHECKPOINT(waiting_for_a_turn_can_be_stopped) {
  Path path = scratch("file");
  Claim turn;
  Job waiting = {1, stop_task, .user = "waiting"};
  must(claim_take(&turn, path.text, CLAIM_TURN, JOB));
  cr_assert(!file_replace(path.text, "new", 3, &waiting) && waiting.stopped);
  claim_release(&turn);
}

static int open_files(void) {
  DIR *listing = opendir("/proc/self/fd");
  int count = 0;
  while (listing && readdir(listing)) count++;
  cr_assert(listing && closedir(listing) == 0);
  return count;
}

static long mapped_pages(void) {
  Text text = bytes_of("/proc/self/statm");
  long pages = strtol(text_string(&text), NULL, 10);
  text_free(&text);
  return pages;
}

// The leak checker sees neither, and its own mappings grow.
CHECKPOINT(leaves_no_file_open_and_no_pages_mapped) {
  enum { WARM_UP = 5, ROUNDS = 100 };
  int files = 0;
  long pages = 0;
  for (int round = 0; round < WARM_UP + ROUNDS; round++) {
    if (round == WARM_UP) files = open_files(), pages = mapped_pages();
    Net *net = net_trained("", library), *loaded = net_reloaded(net);
    must(dendex_net_expose(loaded, scenes, JOB) &&
         dendex_net_merge(net, (const Net *[]){loaded}, 1, JOB));
    dendex_net_free(net), dendex_net_free(loaded);
  }
  cr_assert(open_files() == files);
  pages = mapped_pages() - pages;
#ifndef SANITIZED
  cr_assert(pages < ROUNDS, "%ld more pages", pages);
#endif
  (void)pages;
}
