#include "dendrite/tuned.h"

int tuning_for(const Tuned *tuned, int anchors) {
  int kind = TUNINGS - 1;
  while (kind > 0 && !(tuned->tunings[kind] && tuned->tunings[kind]->anchors == anchors)) kind--;
  return kind;
}

size_t trunk_neighbours(uint32_t trunk, const float *inputs, int length, int flips,
                        uint32_t *trunks) {
  uint32_t doubts[32 + 1];
  size_t doubted = 0, count = 1;
  for (int i = 0; flips && i < length; i++) {
    uint32_t doubt = (float_bits(fabsf(inputs[i])) & ~31U) | (uint32_t)i;
    doubted = keep_best(doubts, doubted, flips, doubt, doubt < other);
  }
  trunks[0] = trunk;
  for (size_t i = 0; i < doubted; i++, count *= 2)
    for (size_t at = 0; at < count; at++) trunks[count + at] = trunks[at] ^ 1U << (doubts[i] & 31);
  return count;
}

bool tuned_tile_is_dead(const DendriteState *state, int anchors, int tile, const int place[3],
                        float response) {
  uint64_t id = (uint64_t)anchors << 16 | (uint64_t)tile;
  // A recruit's branch has its dead tiles too, and must still fire in its own exposure.
  if (state->mode != FIRE_LEARNING && damage_kills(&state->dendrites->tiles, id)) return true;
  if (state->tile_trace)
    trace_row(state->tile_trace, 1, -1, (double)id, place[0], place[1], place[2], anchors,
              response);
  return false;
}

json_t *describe_tuned_tile(const int place[3], double x, double y, double side, double turns,
                            double weight) {
  double left = x - side / 2, right = x + side / 2, top = y - side / 2, bottom = y + side / 2;
  return json_pack("{si si si si sb so sf s[[ff][ff][ff][ff]]}", "u", place[0], "v", place[1], "w",
                   place[2], "type", 0, "anchor", false, "angle", json_measure(360 * turns - 90),
                   "weight", weight, "outline", left, top, right, top, right, bottom, left, bottom);
}
