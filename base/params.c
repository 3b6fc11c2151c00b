#include "base/params.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static bool is_whole(const Param *param) {
  return param->type == PARAM_INTEGER || param->type == PARAM_INTEGERS;
}

static bool is_list(const Param *param) {
  return param->type == PARAM_INTEGERS || param->type == PARAM_REALS || param->type == PARAM_WORDS;
}

static void add_real(const Param *param, double value, Text *text) {
  if (isnan(value) && param->choices)
    text_add(text, param->choices[0]);
  else if (is_whole(param))
    text_add_integer(text, (int64_t)value);
  else if (isinf(value))
    text_add(text, value < 0 ? "-.inf" : ".inf");
  else
    text_add_exact(text, value);
}

static void add_choices(const char *const *choices, Text *text) {
  for (size_t i = 0; choices[i]; i++)
    text_format(text, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
}

void param_describe(const Param *param, Text *text) {
  switch (param->type) {
    case PARAM_FLAG: text_add(text, "true or false"); return;
    case PARAM_CHOICE: add_choices(param->choices, text); return;
    case PARAM_TEXT: text_add(text, "text"); return;
    case PARAM_WORDS: text_add(text, "a list"); return;
    default: break;
  }
  text_format(text, is_list(param) ? "%snumbers from " : "a %snumber from ",
              is_whole(param) ? "whole " : "");
  add_real(param, param->least, text);
  text_add(text, " to ");
  add_real(param, param->most, text);
  if (param->choices) text_format(text, ", or %s", param->choices[0]);
}

static bool refuse(const Param *param, const char *word, const char *hint, Job *job) {
  Text wanted = {0};
  param_describe(param, &wanted);
  if (hint)
    job_set_error(job, "%s takes %s, not '%s'; did you mean '%s'?", param->name,
                  text_string(&wanted), word, hint);
  else
    job_set_error(job, "%s takes %s, not '%s'", param->name, text_string(&wanted), word);
  text_free(&wanted);
  return false;
}

static bool parse_choice(const Param *param, const char *const *choices, const char *word,
                         int *choice, Job *job) {
  Nearest nearest = {.wanted = word};
  for (int i = 0; choices[i]; i++) {
    if (strcasecmp(choices[i], word) == 0) {
      *choice = i;
      return true;
    }
    nearest_offer(&nearest, choices[i]);
  }
  return refuse(param, word, nearest.best, job);
}

static bool parse_in_base(const char *digits, int base, double *value) {
  char *end;
  *value = (double)strtoull(digits, &end, base);
  return isxdigit((unsigned char)*digits) && !*end && *value <= 0x1p53;
}

bool yaml_number(const char *word, double *value) {
  char bare[128] = "", *end = bare;
  if (strlen(word) >= sizeof bare) return number_parse(word, value);
  for (const char *at = word; *at; at++)
    if (*at != '_' || at == word || !isxdigit((unsigned char)at[-1]) ||
        !isxdigit((unsigned char)at[1]))
      *end++ = *at;
  *end = '\0';
  if (strcasecmp(bare + (*bare == '+' || *bare == '-'), ".inf") == 0) {
    *value = *bare == '-' ? -INFINITY : INFINITY;
    return true;
  }
  if (strncmp(bare, "0x", 2) == 0) return parse_in_base(bare + 2, 16, value);
  if (strncmp(bare, "0o", 2) == 0) return parse_in_base(bare + 2, 8, value);
  return number_parse(bare, value);
}

static bool parse_real(const Param *param, const char *word, double *value, Job *job) {
  if (param->choices && strcasecmp(word, param->choices[0]) == 0) {
    *value = NAN;
    return true;
  }
  bool fits = yaml_number(word, value) && *value >= param->least && *value <= param->most;
  return (fits && (!is_whole(param) || *value == floor(*value))) || refuse(param, word, NULL, job);
}

static bool parse_numbers(const Param *param, Words words, Numbers *numbers, Job *job) {
  if (words.count > MOST_NUMBERS)
    return fail(job, "%s takes at most %d numbers", param->name, MOST_NUMBERS);
  if (!words.count && *(param->preset ?: ""))
    return fail(job, "%s takes one or more numbers", param->name);
  Numbers read = {.count = (int)words.count};
  for (size_t i = 0; i < words.count; i++)
    if (!parse_real(param, words.at[i], &read.at[i], job)) return false;
  numbers->count = read.count;
  memcpy(numbers->at, read.at, sizeof read.at);
  return true;
}

bool param_parse(const Param *param, void *values, Words words, Job *job) {
  void *value = (char *)values + param->offset;
  if (words.absent) return true;
  if (!is_list(param) && words.count != 1) return fail(job, "%s takes one value", param->name);
  int choice = 0;
  double number = 0;
  switch (param->type) {
    case PARAM_INTEGER:
      if (!parse_real(param, words.at[0], &number, job)) return false;
      *(int64_t *)value = (int64_t)number;
      return true;
    case PARAM_REAL:
      if (!parse_real(param, words.at[0], &number, job)) return false;
      *(double *)value = number;
      return true;
    case PARAM_FLAG:
      if (!parse_choice(param, CHOICES("false", "true", "no", "yes", "off", "on"), words.at[0],
                        &choice, job))
        return false;
      *(bool *)value = choice % 2;
      return true;
    case PARAM_CHOICE: return parse_choice(param, param->choices, words.at[0], value, job);
    case PARAM_TEXT: *(const char **)value = *words.at[0] ? words.at[0] : NULL; return true;
    case PARAM_WORDS: *(Words *)value = words; return true;
    default: return parse_numbers(param, words, value, job);
  }
}

bool param_parse_spaced(const Param *param, void *values, const char *spaced, Job *job) {
  char copy[4096], *rest;
  const char *words[MOST_NUMBERS + 1];
  size_t count = 0;
  if (!memccpy(copy, spaced, '\0', sizeof copy)) return fail(job, "%s is too long", param->name);
  for (char *word = strtok_r(copy, "[, ]", &rest); word && count < LENGTH(words);
       word = strtok_r(NULL, "[, ]", &rest))
    words[count++] = word;
  return param_parse(param, values, (Words){count, words}, job);
}

void params_preset(const Param *params, void *values) {
  Job job = {0};
  for (const Param *param = params; param->name; param++)
    if (*param->preset) param_parse_spaced(param, values, param->preset, &job);
}

const Param *params_find(const Param *params, const char *name) {
  for (const Param *param = params; param->name; param++)
    if (strcasecmp(param->name, name) == 0) return param;
  return NULL;
}

void params_offer(const Param *params, Nearest *nearest) {
  for (const Param *param = params; param->name; param++) nearest_offer(nearest, param->name);
}

void yaml_add_quoted(Text *text, const char *string) {
  text_add_char(text, '"');
  for (const unsigned char *at = (const unsigned char *)string; *at; at++)
    if (*at < ' ' || *at == '"' || *at == '\\' || *at == 0x7f)
      text_format(text, "\\x%02x", *at);
    else if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)  // Unicode's other control characters
      text_format(text, "\\x%02x", *++at);
    else
      text_add_char(text, (char)*at);
  text_add_char(text, '"');
}

static void add_list(const Param *param, const void *value, Text *text) {
  bool words = param->type == PARAM_WORDS;
  size_t count = words ? ((const Words *)value)->count : (size_t)((const Numbers *)value)->count;
  text_add_char(text, '[');
  for (size_t i = 0; i < count; i++) {
    if (i) text_add(text, ", ");
    if (words)
      yaml_add_quoted(text, ((const Words *)value)->at[i]);
    else
      add_real(param, ((const Numbers *)value)->at[i], text);
  }
  text_add_char(text, ']');
}

void param_format(const Param *param, const void *values, Text *text) {
  const void *value = (const char *)values + param->offset;
  switch (param->type) {
    case PARAM_INTEGER: text_add_integer(text, *(const int64_t *)value); break;
    case PARAM_REAL: add_real(param, *(const double *)value, text); break;
    case PARAM_FLAG: text_add(text, *(const bool *)value ? "true" : "false"); break;
    case PARAM_CHOICE: text_add(text, param->choices[*(const int *)value]); break;
    case PARAM_TEXT: yaml_add_quoted(text, *(const char *const *)value ?: ""); break;
    default: add_list(param, value, text);
  }
}

size_t param_size(const Param *param) {
  static const size_t sizes[] = {sizeof(int64_t), sizeof(double),  sizeof(bool),   sizeof(int),
                                 sizeof(Numbers), sizeof(Numbers), sizeof(char *), sizeof(Words)};
  return sizes[param->type];
}

void param_copy(const Param *param, void *to, const void *from) {
  memcpy((char *)to + param->offset, (const char *)from + param->offset, param_size(param));
}
