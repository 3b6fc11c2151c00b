// The network's parameters by name, as "section.name".
#pragma once

#include "net/net.h"

// Fails with the nearest valid name.
bool settings_find(const char *key, const Part **part, const Param **param, Job *job);
void settings_offer_sections(Nearest *nearest);

// For a network that has not been built.
bool settings_assign(Net *net, const char *key, Words words, Job *job);
// For one that has. It refuses parameters that shaped the network, and then changes nothing.
bool settings_change(Net *net, const char *key, Words words, Job *job);

// Refuses combinations that make no sense. A message starts with the key that is most to blame.
bool settings_check(const Net *net, Job *job);

// A line of "key: value" for each parameter, which is also a config.
void settings_format(const Net *net, Text *text);
bool settings_parse(Net *net, const char *text, Job *job);

// Fails with the first parameter in which two networks differ.
bool settings_agree(const Net *a, const Net *b, Job *job);
