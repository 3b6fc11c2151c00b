// The network's keys by name, as "section.name".
#pragma once

#include "net/net.h"

// Fails with the nearest valid name.
const Key *settings_find(const Net *net, const char *name, Job *job);
// Whether `name`, up to any dot, is a section, or a key such as `seed` that is in none.
bool settings_have_section(const Net *net, const char *name);
// Adds the name of each section, and of each such key.
bool settings_list_sections(const Net *net, Names *sections);

static inline bool key_acts(const Net *net, const Key *key) {
  return part_acts(net, key->part, key->param->needs);
}
bool key_has_default(const Key *key);
void key_reset(const Key *key);

// Sets a key of a network that has not been built.
bool settings_assign(Net *net, const char *name, Words words, Job *job);
// Sets a key of a built network, unless it shapes what is learned. A key that could never act gets
// a notice. After a failure, the network is as it was.
bool settings_change(Net *net, const char *name, Words words, Job *job);

// Chooses the variants, and refuses values that make no sense together. A message starts with the
// key that is most to blame.
bool settings_check(Net *net, Job *job);
// Gives a notice about a key that does not act, unless it has its default.
void settings_mention_idle(const Net *net, const Key *key, Job *job);
// Gives its default to each key that shapes learning but does not act, so the stages can ignore it.
void settings_reset_idle(Net *net);

// Adds a config, with a line of "key: value" for every key or only for those that act.
void settings_format(const Net *net, bool every_key, Text *text);
bool settings_parse(Net *net, const char *text, Job *job);

// Fails with the first key that acts, and in which two networks differ.
bool settings_agree(const Net *a, const Net *b, Job *job);
