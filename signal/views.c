#include "signal/views.h"

typedef struct {
  size_t views, features, labels, places, codes;
} Totals;

static Totals totals_of(ViewSource source) {
  if (source.scenes)
    return (Totals){scenes_count(source.scenes), source.scenes->features.count,
                    source.scenes->labels.count, source.scenes->places.count,
                    source.scenes->codes.count};
  return (Totals){views_count(source.views), source.views->features.items.count,
                  source.views->labels.items.count, source.views->places.count / 3,
                  source.views->codes.count / 2};
}

static void append(Views *joined, ViewSource source, Totals *done, size_t objects) {
  const Scenes *scenes = source.scenes;
  const Views *views = source.views;
  Totals added = totals_of(source);
  for (size_t i = 0; i < added.views; i++) {
    size_t features =
        scenes ? scenes->feature_ends.at[i] : array_get(&views->features.starts, i + 1);
    size_t labels = scenes ? scenes->label_ends.at[i] : array_get(&views->labels.starts, i + 1);
    if (joined->viewpoints.count)
      ((Viewpoint *)joined->viewpoints.data)[done->views] =
          scenes ? scenes_viewpoint(scenes, i) : views_viewpoint(views, i);
    array_set(&joined->features.starts, ++done->views, done->features + features);
    array_set(&joined->labels.starts, done->views, done->labels + labels);
  }
  for (size_t i = 0; i < added.labels; i++) {
    size_t label = scenes ? scenes->labels.at[i] : array_get(&views->labels.items, i);
    if (views && label + 1 >= views->by_object.starts.count) label = 0;
    label = source.renumbered ? source.renumbered[label] : label;
    array_set(&joined->labels.items, done->labels++, MIN(label, objects - 1));
  }
  list_copy(joined->places.data, &done->places,
            scenes ? scenes->places.at : array_whole(&views->places), added.places, sizeof(Vector));
  list_copy(joined->codes.data, &done->codes,
            scenes ? scenes->codes.at : array_whole(&views->codes), added.codes, sizeof(Code));
  list_copy(joined->features.items.data, &done->features,
            scenes ? scenes->features.at : array_whole(&views->features.items), added.features,
            sizeof(Feature));
}

// A counting sort, from the last view back so that each object's views end up in order.
static void list_by_object(Views *views, size_t objects) {
  Array *starts = &views->by_object.starts;
  const Array *labels = &views->labels.items;
  for (size_t i = 0; i < labels->count; i++)
    array_set(starts, array_peek(labels, i), array_peek(starts, array_peek(labels, i)) + 1);
  for (size_t object = 1; object <= objects; object++)
    array_set(starts, object, array_peek(starts, object) + array_peek(starts, object - 1));
  for (size_t view = views_count(views); view-- > 0;) {
    Span span = ragged_row(&views->labels, view);
    for (size_t i = span.first; i < span.end; i++) {
      size_t object = array_peek(labels, i), at = array_peek(starts, object);
      if (at == 0) continue;
      array_set(starts, object, at - 1);
      array_set(&views->by_object.items, at - 1, view);
    }
  }
}

bool views_join(Views *joined, const ViewSource *sources, size_t count, size_t objects, Job *job) {
  Totals all = {0}, done = {0};
  bool solid = false;
  for (size_t i = 0; i < count; i++) {
    solid |= sources[i].scenes ? sources[i].scenes->viewpoints.count
                               : sources[i].views->viewpoints.count;
    Totals added = totals_of(sources[i]);
    all = (Totals){all.views + added.views, all.features + added.features,
                   all.labels + added.labels, all.places + added.places, all.codes + added.codes};
  }
  *joined = (Views){0};
  if (all.codes && all.codes != all.features)
    return fail(job, "this network learns from images alone");
  if (!array_new(&joined->codes, KIND_UNSIGNED, sizeof(uint64_t), 2 * all.codes) ||
      !array_new(&joined->viewpoints, KIND_REAL, sizeof(float), solid ? 2 * all.views : 0) ||
      !array_new(&joined->places, KIND_REAL, sizeof(double), 3 * all.places) ||
      !array_new_integers(&joined->features.starts, KIND_SIGNED, all.features, all.views + 1) ||
      !array_new(&joined->features.items, KIND_RECORD, sizeof(Feature), all.features) ||
      !array_new_integers(&joined->labels.starts, KIND_SIGNED, all.labels, all.views + 1) ||
      !array_new_integers(&joined->labels.items, KIND_SIGNED, objects, all.labels) ||
      !array_new_integers(&joined->by_object.starts, KIND_SIGNED, all.labels, objects + 1) ||
      !array_new_integers(&joined->by_object.items, KIND_SIGNED, all.views, all.labels)) {
    views_free(joined);
    return fail_memory(job);
  }
  for (size_t i = 0; i < count; i++) append(joined, sources[i], &done, objects);
  list_by_object(joined, objects);
  return true;
}

bool views_are_whole(const Views *views, size_t objects, bool placed) {
  return views->features.starts.count > 0 && views->viewpoints.width == sizeof(float) &&
         views->labels.starts.count == views->features.starts.count &&
         views->by_object.starts.count == objects + 1 &&
         array_holds(&views->places, sizeof(double),
                     placed ? 3 * views->features.items.count : 0) &&
         (!views->codes.count ||
          array_holds(&views->codes, sizeof(uint64_t), 2 * views->features.items.count)) &&
         (objects > 0 || !views->labels.items.count);
}

void views_free(Views *views) {
  array_free(&views->viewpoints);
  array_free(&views->places);
  array_free(&views->codes);
  Ragged *all[] = {&views->features, &views->labels, &views->by_object};
  for (size_t i = 0; i < LENGTH(all); i++) {
    array_free(&all[i]->starts);
    array_free(&all[i]->items);
  }
}
