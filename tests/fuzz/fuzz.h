// What the fuzz targets share. Each runs in a folder of its own, where it may write.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/job.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool truth, const char *what, const Job *job) {
  if (truth) return;
  fprintf(stderr, "it is not true that %s; the last error: %s\n", what, job->error);
  abort();
}

static inline void write_input(const char *path, const uint8_t *data, size_t size) {
  FILE *file = fopen(path, "wb");
  if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0) abort();
}

// Reads bytes as a user's file of that name. NULL if they are refused.
static inline DendexScenes *read_as(const char *path, const uint8_t *data, size_t size, Job *job) {
  write_input(path, data, size);
  DendexScenes *scenes = dendex_scenes_new(job);
  if (dendex_scenes_read(scenes, path, job)) return scenes;
  require(strstr(job->error, path), "a refusal names the file", job);
  require(!dendex_scenes_count(scenes), "a refused file adds no scene", job);
  dendex_scenes_free(scenes);
  return NULL;
}

static inline DendexNet *net_of(const char *yaml, Job *job) {
  DendexConfig *config = dendex_config_parse(yaml, "fuzz", job);
  DendexNet *net = config ? dendex_net_new(config, job) : NULL;
  require(net, "the target's own network can be made", job);
  dendex_config_free(config);
  return net;
}

// A full pass and a search. Either may be refused.
static inline void recognize(const DendexNet *net, const DendexScenes *scenes, Job *job) {
  for (int search = 0; search < 2; search++) {
    DendexAnswers *answers = dendex_recognize(net, scenes, (DendexQuery){2, search}, job);
    if (answers) dendex_text_free(dendex_answers_csv(answers, net, scenes, job));
    dendex_answers_free(answers);
  }
}

// Enough of solids.yaml to learn meshes and segments, from few views.
#define DRAWING_NET                                                               \
  "views: {count: 2}\n"                                                           \
  "shifter: {frame: pair-scale, features: vertices, capacity: 2, acuity: 0.01}\n" \
  "dendrite: {sizes: [2], tiling: log-polar, tile: 0.06, sectors: 20, edges: hard}\n"
