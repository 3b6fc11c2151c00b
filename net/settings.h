// The network's keys by name, as "section.name".
#pragma once

#include "net/net.h"

// Fails with the nearest valid name.
const Key *settings_find(const Net *net, const char *name, Job *job);
// Whether `name`, up to any dot, is a section or else a key that is in none.
bool settings_have_section(const Net *net, const char *name);
// Adds the names of those, each once.
bool settings_list_sections(const Net *net, Names *sections);

static inline bool key_acts(const Net *net, const Key *key) {
  return part_acts(net, key->part, key->param->needs);
}
bool key_has_default(const Key *key);

// For a network that has not been built.
bool settings_assign(Net *net, const char *name, Words words, Job *job);
// For one that has. It refuses keys that shaped the network, and then changes nothing. A key that
// could never act gets a notice.
bool settings_change(Net *net, const char *name, Words words, Job *job);

// Chooses the variants, and refuses values that make no sense together. A message starts with the
// key that is most to blame.
bool settings_check(Net *net, Job *job);
// Gives a notice if the key is set away from its default. It is for one that does not act.
void settings_mention_idle(const Net *net, const Key *key, Job *job);
// A key that would shape the network, but does not act, goes back to its default so that it cannot.
void settings_reset_idle(Net *net);

// A line of "key: value" for every key, or for those that act, which is also a config.
void settings_format(const Net *net, bool every_key, Text *text);
bool settings_parse(Net *net, const char *text, Job *job);

// Fails with the first key that acts, and in which two networks differ.
bool settings_agree(const Net *a, const Net *b, Job *job);
