// Parameters declared as data. Parsing, checkpoints and the reference page all read these lists.
#pragma once

#include "base/text.h"

enum { MOST_NUMBERS = 128 };

typedef struct {
  int count;
  double at[MOST_NUMBERS];
} Numbers;

// Borrows its strings from the config.
typedef struct {
  size_t count;
  const char *const *at;
  bool absent;  // the config said null, which leaves a parameter as it is
} Words;

typedef enum {
  PARAM_INTEGER,   // int64_t
  PARAM_REAL,      // double
  PARAM_FLAG,      // bool
  PARAM_CHOICE,    // an enum
  PARAM_INTEGERS,  // Numbers
  PARAM_REALS,     // Numbers
  PARAM_TEXT,      // const char *, borrowed; NULL if unset
  PARAM_WORDS,     // Words
} ParamType;

// A set of facts about a network, one bit for each.
typedef uint64_t Capabilities;

typedef struct {
  const char *name;
  size_t offset;
  ParamType type;
  const char *preset;  // the default, with spaces between the items of a list
  const char *meaning;
  double least, most;
  // A choice's names, in the order of its enum, and then NULL. A real may have one name, for NaN.
  const char *const *choices;
  bool structural;     // learned weights depend on it
  Capabilities needs;  // without these it does not act
} Param;

#define PARAM(Struct, member) #member, offsetof(Struct, member)
#define KEY(section, Struct, member) #section "." #member, offsetof(Struct, member)
#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

// Lists end with a Param that has no name.
void params_preset(const Param *params, void *values);
const Param *params_find(const Param *params, const char *name);
void params_offer(const Param *params, Nearest *nearest);

// Reads a number as YAML spells it, which may be .inf, 1_000, 0x10 or 0o20. 010 is ten.
bool yaml_number(const char *word, double *value);

bool param_parse(const Param *param, void *values, Words words, Job *job);
// Parses words that have spaces between them. Not for types that borrow.
bool param_parse_spaced(const Param *param, void *values, const char *spaced, Job *job);
// The bytes of a value, and a copy of them from one struct to another.
size_t param_size(const Param *param);
void param_copy(const Param *param, void *to, const void *from);
// Adds the value as YAML.
void param_format(const Param *param, const void *values, Text *text);
// Adds what the parameter accepts, in words.
void param_describe(const Param *param, Text *text);

// Adds a string as a YAML scalar.
void yaml_add_quoted(Text *text, const char *string);
