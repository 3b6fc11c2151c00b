// Early vision for photographs of anything: oriented keypoints at many scales (after Lowe 2004).
//
// A keypoint is a blob, with the direction in which the gradients around it mostly point. Its
// `length` is its sigma. Keypoints come in the order in which attention takes them: strong and
// large ones first, but less so where their neighbourhood is busy.
#include "vision/keypoints.h"

#include "base/sort.h"

enum { LONGEST_SIDE = 1000, NEIGHBOURHOOD = 48, CELLS = LONGEST_SIDE / NEIGHBOURHOOD + 3 };
enum { SIDE = 12, BINS = 32 };

// A second direction makes a second keypoint, if it is nearly as strong as the first.
static const float SECOND_PEAK = 0.8f;

static float *cell_of(float cells[CELLS][CELLS], const Blob *blob) {
  return &cells[(int)blob->y / NEIGHBOURHOOD + 1][(int)blob->x / NEIGHBOURHOOD + 1];
}

// Salience is contrast times the root of size, over the fifth root of the neighbourhood's energy.
static bool rank_blobs(const Blobs *blobs, Keys *order) {
  const float quiet = 30;  // added to the energy, so that noise on a bare ground is not salient
  float energies[CELLS][CELLS] = {0}, gains[CELLS][CELLS] = {0};
  for (const Blob *blob = blobs->found.at; blob < blobs->found.at + blobs->found.count; blob++)
    *cell_of(energies, blob) += blob->contrast * blob->contrast;
  if (!list_resize(order, blobs->found.count)) return false;
  for (uint32_t i = 0; i < order->count; i++) {
    const Blob *blob = &blobs->found.at[i];
    const float *energy = cell_of(energies, blob);
    float *gain = cell_of(gains, blob);
    if (*gain == 0)
      *gain = powf(quiet + *energy + (energy[-1] + energy[1] + energy[-CELLS] + energy[CELLS]) / 4,
                   -0.2f);
    order->at[i] = sort_key(-blob->contrast * sqrtf(blob->sigma) * *gain, i);
  }
  return keys_sort(order);
}

// The gradients' strengths by direction, under a round window.
VECTORISED static void count_directions(const float *restrict samples, float *restrict counts) {
  enum { FIRST = SIDE + 1, END = SIDE * (SIDE - 1) - 1 };
  const float middle = (SIDE - 1) / 2.0f;
  float places[SIDE * SIDE], weights[SIDE * SIDE], bins[BINS + 2] = {0};
#pragma omp simd
  for (int i = FIRST; i < END; i++) {
    int row = i / SIDE;
    float x = samples[i + 1] - samples[i - 1], y = samples[i + SIDE] - samples[i - SIDE];
    float window =
        1 - squared((float)(i - row * SIDE) - middle, (float)row - middle) / (middle * middle);
    weights[i] = sqrtf(squared(x, y)) * MAX(window, 0) * window;
    places[i] = BINS * (direction_of(x, y) + 0.5f);
  }
  for (int i = FIRST; i < END; i++) {
    int bin = (int)places[i];
    float later = weights[i] * (places[i] - (float)bin);
    bins[bin] += weights[i] - later;
    bins[bin + 1] += later;
  }
  float wrapped[BINS + 6];
  bins[0] += bins[BINS], bins[1] += bins[BINS + 1];
  for (int i = 0; i < BINS + 6; i++) wrapped[i] = bins[(i + BINS - 3) % BINS];
#pragma omp simd
  for (int i = 0; i < BINS + 2; i++)
    counts[i] =
        wrapped[i] + wrapped[i + 4] + 3 * (wrapped[i + 1] + wrapped[i + 3]) + 4 * wrapped[i + 2];
}

typedef struct {
  float count, angle;
} Peak;

// Adds a keypoint for each main direction. Fails only for lack of memory.
static bool orient(const Pyramid *pyramid, Feature keypoint, Features *keypoints) {
  float samples[SIDE * SIDE], counts[BINS + 2];  // the first and the last wrap round
  pyramid_sample(pyramid, (Similarity){0.8 * keypoint.length, 0, keypoint.x, keypoint.y}, SIDE,
                 samples);
  count_directions(samples, counts);
  Peak peaks[3];
  size_t count = 0;
  for (int bin = 0; bin < BINS; bin++) {
    float before = counts[bin], own = counts[bin + 1], after = counts[bin + 2];
    if (own <= before || own < after) continue;
    Peak peak = {
        own, ((float)bin + (after - before) / (4 * own - 2 * (before + after))) * 360 / BINS - 180};
    count = keep_best(peaks, count, 2, peak, peak.count > other.count);
  }
  for (size_t i = 0; i < count && peaks[i].count >= SECOND_PEAK * peaks->count; i++) {
    keypoint.angle = peaks[i].angle;
    if (!list_push(keypoints, keypoint)) return false;
  }
  return true;
}

static bool detect(const void *own, const Image *image, Detection *found, Job *job) {
  const KeypointKeys *keys = own;
  const Pyramid *pyramid = &found->pyramid;
  if (!pyramid_build(&found->pyramid, image, LONGEST_SIDE, job)) return false;
  Blobs blobs = {0};
  Keys order = {0};
  double area = pyramid->count ? (double)pyramid->octaves->width * pyramid->octaves->height : 0;
  int64_t stored = MIN(keys->learned * (found->closely ? 3 : 1), (int64_t)MOST_FEATURES);
  size_t most = (size_t)(found->to_store ? (double)stored
                                         : (double)keys->keypoints * fmax(area / (640.0 * 480), 1));
  bool ok = !pyramid->count || (blobs_find(&blobs, pyramid) && rank_blobs(&blobs, &order));
  for (size_t i = 0; ok && i < order.count && found->features.count < most; i++) {
    const Blob *blob = &blobs.found.at[(uint32_t)order.at[i]];
    ok = orient(pyramid,
                (Feature){pyramid->origin + pyramid->pixel * blob->x,
                          pyramid->origin + pyramid->pixel * blob->y,
                          .length = (float)pyramid->pixel * blob->sigma, .strength = 1},
                &found->features);
  }
  free(blobs.found.at);
  free(blobs.rows.at);
  free(order.at);
  found->features.count = MIN(found->features.count, most);
  if (!ok || !found->to_store) return ok || fail_memory(job);
  Subunits subunits;
  subunits_wire(&subunits);
  for (size_t i = 0; ok && i < found->features.count; i++)
    ok = list_push(&found->codes, patch_code(&subunits, pyramid, &found->features.at[i]));
  return ok || fail_memory(job);
}

static const Param params[] = {
    {KEY(vision, KeypointKeys, keypoints), PARAM_INTEGER, "2000",
     "The most keypoints in a scene of 640 x 480 pixels. A larger one has more, in proportion.", 1,
     10000},
    {KEY(vision, KeypointKeys, learned), PARAM_INTEGER, "480",
     "The most keypoints that a view keeps, for MATCH. With `learn.figures`, an object that is "
     "shown four times or more keeps three times as many.",
     1, MOST_FEATURES, .structural = true},
    {0},
};

const Detector keypoint_detector = {
    {"keypoints", "Finds oriented blobs of every size in a photograph.", .gives = PYRAMIDS, params,
     .size = sizeof(KeypointKeys)},
    detect};

typedef struct {
  int64_t recruits;
} AttentionKeys;

typedef LIST(Group) Groups;

// A scene that is neither an image nor a stored view has nothing for the tiles to see.
static bool perceive(const void *own, void *scratch, Perceiving how, Percept *percept) {
  const AttentionKeys *keys = own;
  Groups *groups = scratch;
  if (!percept->pyramid && !percept->given.codes) return true;
  percept->features = percept->given;
  percept->grouped = true;
  percept->group_count = (size_t)percept->given.count;
  if (how.learning && percept->given.count <= ((const KeypointKeys *)how.detector)->learned)
    percept->group_count = MIN(percept->group_count, (size_t)keys->recruits);
  for (size_t i = groups->count; i < percept->group_count; i++)
    if (!list_push(groups, (Group){1, {(uint16_t)i}, {(uint16_t)i}})) return false;
  percept->groups = groups->at;
  return true;
}

static void free_scratch(void *scratch) { free(((Groups *)scratch)->at); }

static const Param attention_params[] = {
    {KEY(shifter, AttentionKeys, recruits), PARAM_INTEGER, "200",
     "How many of a view's keypoints are attended in learning, and so recruit units. All those of "
     "a view that keeps more than `vision.learned` are.",
     1, MOST_FEATURES, .structural = true},
    {0},
};

const FrontEnd keypoint_front_end = {
    {"keypoints", "Attends to one keypoint at a time, and routes the patch around it.",
     PYRAMIDS | ZOOMS, KEYPOINTS, attention_params, .size = sizeof(AttentionKeys),
     .scratch_size = sizeof(Groups), .free_scratch = free_scratch},
    perceive,
    .lack = "no keypoint",
    .advice = "This network needs images that have some texture or detail"};
