#include "net/axons.h"

#include "base/sort.h"

enum { WORK_PER_CONTACT = 200 };

typedef struct {
  size_t row;
  Contact contact;
} FoundContact;

typedef struct {
  const Net *net;
  Heartbeat *beat;
  Axons *axons;
  LIST(FoundContact) found;
  uint32_t *places;  // by the matrix's row: first its number of contacts, then where they go
} Connecting;

// 0 if the unit has been pruned or forgotten, or if the gate or a lesion silences the synapse.
static float weight_of(const Net *net, uint64_t unit, size_t row, uint32_t object) {
  const Memory *memory = &net->memory;
  uint64_t count = row == NOT_FOUND ? 0 : array_get(&memory->matrix.counts, row);
  if (!count || count < (uint64_t)memory->params.gate || unit_is_dead(&net->dendrites, unit) ||
      damage_kills(&memory->objects, object) ||
      damage_kills(&memory->synapses, synapse_id(unit, object)))
    return 0;
  return (float)((double)matrix_count(&memory->matrix, row, object) /
                 ((double)count + memory->params.pseudocount));
}

static bool find_contact(void *context, uint32_t compartment, uint32_t object, uint64_t unit) {
  Connecting *connecting = context;
  const Net *net = connecting->net;
  if (!heartbeat(connecting->beat, WORK_PER_CONTACT)) return false;
  if (object >= net_object_count(net) || unit >= dendrites_unit_count(&net->dendrites)) return true;
  size_t row = index_find(&net->memory.matrix.units, unit);
  float weight = weight_of(net, unit, row, object);
  if (weight == 0) return true;
  Compartment *own = &connecting->axons->compartments.at[compartment];
  *own = (Compartment){object, own->weights + weight, own->squares + weight * weight};
  return connecting->found.count < UINT32_MAX &&
         list_push(&connecting->found, (FoundContact){row, {compartment, weight}}) &&
         (connecting->places[row]++ || list_push(&connecting->axons->units, unit));
}

static int compare_contacts(const void *a, const void *b) {
  uint32_t first = ((const Contact *)a)->compartment, second = ((const Contact *)b)->compartment;
  return (first > second) - (first < second);
}

static bool group_by_unit(Connecting *connecting) {
  Axons *axons = connecting->axons;
  if (!keys_sort(&axons->units) || !list_resize(&axons->starts, axons->units.count + 1) ||
      !list_resize(&axons->contacts, connecting->found.count))
    return false;
  uint32_t *starts = axons->starts.at, *places = connecting->places;
  starts[0] = 0;
  for (size_t axon = 0; axon < axons->units.count; axon++) {
    size_t row = index_find(&connecting->net->memory.matrix.units, axons->units.at[axon]);
    starts[axon + 1] = starts[axon] + places[row];
    places[row] = starts[axon];
  }
  for (size_t i = 0; i < connecting->found.count; i++)
    axons->contacts.at[places[connecting->found.at[i].row]++] = connecting->found.at[i].contact;
  for (size_t axon = 0; axon < axons->units.count; axon++)
    qsort(axons->contacts.at + starts[axon], starts[axon + 1] - starts[axon], sizeof(Contact),
          compare_contacts);
  return true;
}

bool axons_connect(Axons *axons, const Compartments *compartments, const Net *net,
                   Heartbeat *beat) {
  Connecting connecting = {
      net, beat, axons, .places = calloc(matrix_rows(&net->memory.matrix) + 1, sizeof(uint32_t))};
  bool ok =
      connecting.places && list_resize(&axons->compartments, compartments_count(compartments));
  for (size_t i = 0; ok && i < axons->compartments.count; i++)
    axons->compartments.at[i] = (Compartment){0};
  ok = ok && compartments_visit(compartments, find_contact, &connecting) &&
       group_by_unit(&connecting);
  free(connecting.found.at);
  free(connecting.places);
  return ok;
}

size_t axons_find(const Axons *axons, uint64_t unit) {
  const uint64_t *found = find_key(axons->units.at, axons->units.count, unit);
  return found ? (size_t)(found - axons->units.at) : NOT_FOUND;
}

void axons_free(Axons *axons) {
  free(axons->units.at);
  free(axons->starts.at);
  free(axons->contacts.at);
  free(axons->compartments.at);
}
