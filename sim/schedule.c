// Which of the world's objects a step shows, and how often.
#include <string.h>

#include "net/checks.h"
#include "net/expose.h"
#include "net/groups.h"
#include "net/tile.h"
#include "signal/purposes.h"
#include "sim/run.h"

static const double MOST_SCHEDULED_FEATURES = 2e9;

bool run_needs_world(Run *run, Job *job) {
  run->world.vision = net_vision(run->net);
  run->world.in_pixels = net_gives(run->net, CONTOURS);
  return scenes_count(&run->world.objects) ||
         world_make(&run->world, &run->plan->world, run->world_seed, job);
}

static bool find_object(const Names *names, const char *name, uint32_t *place, Job *job) {
  int64_t found = names_find(names, name);
  *place = (uint32_t)found;
  if (found >= 0) return true;
  Nearest nearest = {.wanted = name};
  for (size_t i = 0; i < names_count(names); i++) nearest_offer(&nearest, names_at(names, i));
  return nearest_refuse(&nearest, "object", job);
}

static bool find_range(const Names *names, const char *word, uint32_t *first, uint32_t *last,
                       Job *job) {
  const char *dots = strstr(word, "..");
  char start[LONGEST_NAME + 1] = "";
  if (!dots || dots - word > LONGEST_NAME || names_find(names, word) >= 0)
    return find_object(names, word, first, job) && (*last = *first, true);
  memcpy(start, word, (size_t)(dots - word));
  return find_object(names, start, first, job) && find_object(names, dots + 2, last, job) &&
         (*first <= *last || fail(job, "the range %s runs backwards", word));
}

bool choose_objects(const Names *names, Words words, Choices *choices, Job *job) {
  for (size_t i = 0; i < MAX(words.count, 1); i++) {
    uint32_t first = 0, last = (uint32_t)names_count(names) - 1;
    if (words.count && !find_range(names, words.at[i], &first, &last, job)) return false;
    for (uint32_t object = first; object != last + 1; object++)
      if (!list_push(choices, object)) return fail_memory(job);
  }
  return true;
}

static double most_stray_features(const Run *run, const Numbers *strays) {
  return levels_highest(strays) * (double)world_part_size(&run->world);
}

static double most_features(const Run *run, const DisplayParams *display) {
  int largest = 0;
  for (size_t i = 0; i < scenes_count(&run->world.objects); i++)
    largest = MAX(largest, scenes_map(&run->world.objects, i).count);
  double items = (double)display->together + levels_highest(&display->levels[FACTOR_FLANKERS]);
  return fmax(items, levels_highest(&display->levels[FACTOR_SET_SIZE])) * largest +
         most_stray_features(run, &display->levels[FACTOR_CLUTTER]);
}

static bool is_random(const Numbers *levels) { return levels->count == 1 && isnan(levels->at[0]); }

static bool check_viewpoints(const World *world, const DisplayParams *display, Job *job) {
  if (world_is_solid(world))
    return levels_highest(&display->levels[FACTOR_MORPH]) == 0 ||
           fail(job, "solids cannot be morphed");
  return (is_random(&display->levels[FACTOR_AZIMUTH]) &&
          is_random(&display->levels[FACTOR_ELEVATION])) ||
         fail(job, "azimuth and elevation need a world of paperclips, solids or meshes");
}

static bool stays_at(const Numbers *levels, double value) {
  return levels->count == 1 && levels->at[0] == value;
}

static bool check_pixels(const World *world, const DisplayParams *display, Job *job) {
  const Numbers *levels = display->levels;
  if (world->figures.count)
    return (is_random(&levels[FACTOR_VISIBLE]) && stays_at(&levels[FACTOR_MORPH], 0)) ||
           fail(job,
                "images are shown as pixels, which have no `visible` or `morph`; give `occlusion` "
                "or `deletion`");
  return (stays_at(&levels[FACTOR_CONTRAST], 1) && stays_at(&levels[FACTOR_OCCLUSION], 0) &&
          stays_at(&levels[FACTOR_DELETION], 0)) ||
         fail(job,
              "contrast, occlusion and deletion need a world of images, and the parameters of "
              "drawings.yaml");
}

bool run_prepare_display(Run *run, const Step *step, Choices *choices, uint32_t *toward, Job *job) {
  const DisplayParams *display = &step->display;
  const Names *names = &run->world.objects.objects;
  if (!run_needs_world(run, job) || !choose_objects(names, display->objects, choices, job))
    return false;
  run->world.lines = run->net->viewing.lines;
  if (!check_viewpoints(&run->world, display, job) || !check_pixels(&run->world, display, job))
    return false;
  if ((size_t)display->together > choices->count)
    return fail(job, "together is more than the %zu objects to choose from", choices->count);
  if (most_features(run, display) > MOST_FEATURES ||
      most_stray_features(run, &display->levels[FACTOR_MASK]) > MOST_FEATURES)
    return fail(job, "a scene would be over the limit of %d features", MOST_FEATURES);
  *toward = 0;
  if (display->toward) return find_object(names, display->toward, toward, job);
  return levels_highest(&display->levels[FACTOR_MORPH]) == 0 ||
         fail(job, "a morph needs `toward`, the object at its far end");
}

void draw_levels(const DisplayParams *params, Display *display, Random *random) {
  for (Factor factor = 0; factor < FACTORS; factor++) {
    const Numbers *levels = &params->levels[factor];
    display->factors[factor] = factor >= FACTOR_AZIMUTH && levels->count == 1
                                   ? levels->at[0]
                                   : levels->at[random_below(random, (uint64_t)levels->count)];
  }
}

static int64_t presentations_of(const Step *step, size_t rank) {
  double factor =
      step->frequencies.count ? step->frequencies.at[rank % (size_t)step->frequencies.count] : 1;
  double times = (double)step->presentations * factor * pow((double)rank + 1, -step->zipf);
  return times > 0 ? MAX(llrint(times), 1) : 0;
}

// One scene of a step: a frame of one presentation of the object of some rank.
typedef struct {
  uint32_t rank, pass, frame;
} Slot;

typedef LIST(Slot) Slots;

// A sequence keeps to one elevation. Unless they are given, an object's sequences start at even
// steps around it.
static void aim_frame(const Step *step, Slot slot, Display *display, Random *random) {
  double *factors = display->factors, elevation = viewpoint_random(random).elevation;
  if (isnan(factors[FACTOR_ELEVATION])) factors[FACTOR_ELEVATION] = elevation;
  if (isnan(factors[FACTOR_AZIMUTH]))
    factors[FACTOR_AZIMUTH] = 360.0 * slot.pass / (double)presentations_of(step, slot.rank);
  factors[FACTOR_AZIMUTH] = remainder(factors[FACTOR_AZIMUTH] + slot.frame * step->spin, 360);
}

// A solid cannot be morphed, so it is swapped half way.
static void morph_frame(const Run *run, const Step *step, Slot slot, Display *display) {
  double morph = slot.frame / (double)(step->frames - 1);
  if (!world_is_solid(&run->world))
    display->factors[FACTOR_MORPH] = morph;
  else if (morph > 0.5)
    display->objects[0] = display->toward;
}

static bool add_exposure(const Run *run, const Step *step, const Choices *choices, Display display,
                         Slot slot, Scenes *scenes, Job *job) {
  const Names *names = &run->world.objects.objects;
  uint64_t seed = (uint64_t)run->plan->net->seed, occasion = run->exposures_begun << 32 | slot.pass,
           object = display.objects[0] = choices->at[slot.rank];
  Random random = random_stream(seed, FOR_EXPOSURE, occasion, object);
  draw_levels(&step->display, &display, &random);
  double *azimuth = &display.factors[FACTOR_AZIMUTH],
         *elevation = &display.factors[FACTOR_ELEVATION];
  bool solid = world_is_solid(&run->world);
  if (solid && step->frames > 1) aim_frame(step, slot, &display, &random);
  if (solid && isnan(*azimuth) && isnan(*elevation)) {
    Viewpoint laid_out = viewpoint_of(&run->net->viewing, slot.pass,
                                      (uint64_t)presentations_of(step, slot.rank), &random);
    *azimuth = laid_out.azimuth;
    *elevation = laid_out.elevation;
  }
  display_add_companions(&display, &step->display, choices->at, choices->count, &random);
  if (step->frames > 1 && step->display.toward) morph_frame(run, step, slot, &display);
  if (slot.frame)
    random = random_stream(seed, FOR_EXPOSURE, occasion, (uint64_t)slot.frame << 32 | object);
  if (!display_draw(&run->world, &step->display, &display, &random, &scenes->features))
    return fail_memory(job);
  for (int place = 0; step->labelled && place < step->display.together; place++)
    if (!scenes_label(scenes, names_at(names, display_object(&display, place)), job)) return false;
  return scenes_finish(scenes, "", job) &&
         (!solid ||
          scenes_set_viewpoint(scenes, (Viewpoint){(float)*azimuth, (float)*elevation}, job));
}

// The objects take turns, so that a pass has each at most once. Fails only for lack of memory.
static bool list_slots(const Run *run, const Step *step, size_t objects, size_t total,
                       Slots *slots) {
  if (!list_reserve(slots, total)) return false;
  for (uint32_t pass = 0; slots->count < total; pass++)
    for (uint32_t rank = 0; rank < objects; rank++)
      for (uint32_t frame = 0; frame < step->frames && pass < presentations_of(step, rank); frame++)
        slots->at[slots->count++] = (Slot){rank, pass, frame};
  Random random =
      random_stream((uint64_t)run->plan->net->seed, FOR_EXPOSURE, run->exposures_begun, UINT64_MAX);
  for (size_t i = 0; step->shuffle && i < total; i++) {
    size_t other = i + random_below(&random, total - i);
    SWAP(slots->at[i], slots->at[other]);
  }
  return true;
}

static bool admit_features(double count, Job *job) {
  return count <= MOST_SCHEDULED_FEATURES ||
         fail(job, "one step would show over %g features; show fewer presentations",
              MOST_SCHEDULED_FEATURES);
}

static bool schedule_world(Run *run, const Step *step, Scenes *scenes, Job *job) {
  Choices choices = {0};
  Display display = {0};
  bool ok = run_prepare_display(run, step, &choices, &display.toward, job);
  ok = ok && (!step->spin || (world_is_solid(&run->world) && step->frames > 1) ||
              fail(job, "spin needs frames, and a world of paperclips, solids or meshes"));
  double total = 0;
  for (size_t rank = 0; ok && rank < choices.count; rank++)
    total += (double)presentations_of(step, rank) * (double)step->frames;
  Slots slots = {0};
  ok = ok && admit_features(total * most_features(run, &step->display), job) &&
       (list_slots(run, step, choices.count, (size_t)total, &slots) || fail_memory(job));
  for (size_t i = 0; ok && i < slots.count; i++)
    ok = job_progress_every(job, "drawing", i, slots.count, 256) &&
         add_exposure(run, step, &choices, display, slots.at[i], scenes, job) &&
         (i % (size_t)step->frames == 0 || scenes_set_following(scenes, job));
  free(slots.at);
  scenes->typed = run->world.objects.typed;
  scenes->small_angles = run->world.objects.small_angles;
  free(choices.at);
  return ok;
}

// The file's images are looked at once, and its solids drawn afresh for each presentation.
static bool schedule_file(Net *net, const Scenes *file, int64_t presentations, Scenes *scenes,
                          Job *job) {
  Scenes seen = {0};
  bool ok = net_check_units(net, size_of_scenes(file), job) &&
            net_look_to_learn(net, file, &seen, job) &&
            admit_features((double)presentations * (double)seen.features.count, job);
  for (int64_t pass = 0; ok && pass < presentations; pass++)
    ok = scenes_add_seen(scenes, &seen, net_vision(net), job) &&
         gallery_draw(&file->meshes, &net->viewing, (uint64_t)(net->seed + pass), scenes, job);
  scenes_free(&seen);
  return ok;
}

// Discovery looks at the images themselves, and a gap ends each presentation.
static bool discover_in_file(Net *net, const Scenes *file, const Step *step, Job *job) {
  bool *follows = calloc(scenes_count(file) + 1, sizeof *follows);
  if (!follows) return fail_memory(job);
  Sequence given = sequence_of(file);
  given.unlabelled = !step->labelled;
  bool ok = (!step->sequences || sequence_by_groups(&given, file, follows, job)) &&
            groups_check_units(net, file, job);
  for (int64_t pass = 0; ok && pass < step->presentations; pass++)
    ok = net_expose_sequence(net, given, job);
  free(follows);
  return ok;
}

bool run_expose(Run *run, const Step *step, Job *job) {
  bool discovering = run->net->memory.params.discover;
  if (!discovering && (!step->labelled || step->sequences))
    return fail(job, "scenes with no labels are learned only with `learn: {discover: true}`");
  if (step->file ? step->frames > 1 || step->spin || step->shuffle : step->sequences)
    return fail(job, "frames, spin and shuffle are for the world, and sequences is for a file");
  if (discovering && step->file) return discover_in_file(run->net, run_file(run, step), step, job);
  Scenes scenes = {0};
  bool ok =
      (step->file ? schedule_file(run->net, run_file(run, step), step->presentations, &scenes, job)
                  : schedule_world(run, step, &scenes, job)) &&
      net_expose(run->net, &scenes, job);
  scenes_free(&scenes);
  return ok;
}
