#include "sim/config.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

#include "base/file.h"

enum {
  LARGEST_CONFIG = 4 << 20,
  DEEPEST = 24,
  MOST_KEYS = 1000,
  MOST_ANCHORS = 1000,
  MOST_EXPANDED = 1 << 20,
  BYTES_PER_VALUE = 16  // a long text counts as several
};

typedef struct {
  const char *name;
  Node *node;
  size_t size;  // its nodes, with aliases expanded
  int height;
} Anchor;

typedef struct {
  Config *config;
  const char *origin;
  bool numbered;
  const char *text;
  size_t length;
  yaml_parser_t parser;
  yaml_event_t event;
  LIST(Anchor) anchors;
  size_t size;
  int deepest;  // within the node being read
  Job *job;
} Parser;

// Takes a copy that has just been made, and is NULL if memory ran out.
static const char *keep(Config *config, char *copy) {
  if (copy && list_push(&config->strings, copy)) return copy;
  free(copy);
  return NULL;
}

static bool blame_line(const Parser *parser, size_t line) {
  return node_blame(&(Node){.origin = parser->origin, .line = parser->numbered ? line + 1 : 0},
                    parser->job);
}

#define refuse(parser, ...)                                                                        \
  (job_set_error((parser)->job, __VA_ARGS__), blame_line(parser, (parser)->event.start_mark.line), \
   false)

// What libyaml objects to is often invisible.
static const char *likely_cause(const Parser *parser) {
  if (memmem(parser->text, parser->length, "\n\t", 2)) return "; indent with spaces, not tabs";
  return memmem(parser->text, parser->length, "\xc2\xa0", 2)
             ? "; the config has no-break spaces, so try plain ones"
             : "";
}

static bool advance(Parser *parser) {
  yaml_event_delete(&parser->event);
  const yaml_parser_t *yaml = &parser->parser;
  if (yaml_parser_parse(&parser->parser, &parser->event)) return true;
  // libyaml names no problem when some of its allocations fail.
  if (yaml->error == YAML_MEMORY_ERROR || !yaml->problem) return fail_memory(parser->job);
  if (yaml->error == YAML_READER_ERROR) {
    job_set_error(parser->job, "%s; save the config as UTF-8 text", yaml->problem);
    return blame_line(parser, line_number(parser->text, parser->text + yaml->problem_offset) - 1);
  }
  job_set_error(parser->job, "not valid YAML: %s%s%s%s", yaml->problem, yaml->context ? ", " : "",
                yaml->context ? yaml->context : "", likely_cause(parser));
  return blame_line(parser, yaml->problem_mark.line);
}

static bool has_key(const Node *map, const char *key) {
  for (size_t i = 0; i < map->keys.count; i++)
    if (strcasecmp(map->keys.at[i]->text, key) == 0) return true;
  return false;
}

static bool add_item(Node *parent, const Node *key, Node *item) {
  return list_push(&parent->items, item) && (!key || list_push(&parent->keys, key)) &&
         (item->kind != NODE_SCALAR || list_push(&parent->words, item->text));
}

static bool parse_node(Parser *parser, int depth, Node **node);

// The key "<<" fills in what a map leaves out from another map.
static bool parse_map(Parser *parser, int depth, Node *map) {
  const Node *defaults = NULL;
  while (advance(parser)) {
    if (parser->event.type == YAML_MAPPING_END_EVENT) {
      for (size_t i = 0; defaults && i < defaults->keys.count; i++)
        if (!has_key(map, defaults->keys.at[i]->text) &&
            !add_item(map, defaults->keys.at[i], defaults->items.at[i]))
          return fail_memory(parser->job);
      return true;
    }
    Node *key, *value;
    if (!parse_node(parser, depth + 1, &key)) return false;
    if (key->kind != NODE_SCALAR) return refuse(parser, "a key must be a plain name");
    if (has_key(map, key->text)) return refuse(parser, "'%s' is given twice", key->text);
    if (map->keys.count >= MOST_KEYS)
      return refuse(parser, "a section is over the limit of %d keys", MOST_KEYS);
    if (!advance(parser) || !parse_node(parser, depth + 1, &value)) return false;
    if (strcmp(key->text, "<<") == 0 && value->kind == NODE_MAP && !defaults)
      defaults = value;
    else if (!add_item(map, key, value))
      return fail_memory(parser->job);
  }
  return false;
}

static bool parse_list(Parser *parser, int depth, Node *list) {
  while (advance(parser)) {
    Node *item;
    if (parser->event.type == YAML_SEQUENCE_END_EVENT) return true;
    if (!parse_node(parser, depth + 1, &item)) return false;
    if (!add_item(list, NULL, item)) return fail_memory(parser->job);
  }
  return false;
}

static bool grow_by(Parser *parser, size_t nodes, int depth) {
  parser->deepest = MAX(parser->deepest, depth);
  if (depth > DEEPEST)
    return refuse(parser, "the config nests over the limit of %d levels", DEEPEST);
  return (parser->size += nodes) <= MOST_EXPANDED ||
         refuse(parser, "the config is over the limit of %d values", MOST_EXPANDED);
}

static bool follow_alias(Parser *parser, int depth, Node **node) {
  const char *name = (const char *)parser->event.data.alias.anchor;
  for (size_t i = parser->anchors.count; i-- > 0;)
    if (strcmp(parser->anchors.at[i].name, name) == 0) {
      *node = parser->anchors.at[i].node;
      return grow_by(parser, parser->anchors.at[i].size, depth + parser->anchors.at[i].height);
    }
  return refuse(parser, "nothing above is marked &%s", name);
}

static Node *new_node(Parser *parser, NodeKind kind) {
  Node *node = calloc(1, sizeof *node);
  if (!node || !list_push(&parser->config->nodes, node)) {
    free(node);
    return NULL;
  }
  *node =
      (Node){kind, "", parser->origin, parser->numbered ? parser->event.start_mark.line + 1 : 0};
  return node;
}

static bool parse_node(Parser *parser, int depth, Node **node) {
  const yaml_event_t *event = &parser->event;
  if (event->type == YAML_ALIAS_EVENT) return follow_alias(parser, depth, node);
  NodeKind kind = event->type == YAML_SCALAR_EVENT          ? NODE_SCALAR
                  : event->type == YAML_MAPPING_START_EVENT ? NODE_MAP
                                                            : NODE_LIST;
  // Every kind of event that starts a node has its anchor first.
  const char *mark = (const char *)event->data.scalar.anchor;
  Anchor anchor = {mark ? keep(parser->config, strdup(mark)) : NULL, *node = new_node(parser, kind),
                   parser->size};
  if (!*node || (mark && !anchor.name)) return fail_memory(parser->job);
  int deepest_before = parser->deepest;
  parser->deepest = 0;
  size_t length = kind == NODE_SCALAR ? event->data.scalar.length : 0;
  if (!grow_by(parser, 1 + length / BYTES_PER_VALUE, depth)) return false;
  if (kind == NODE_SCALAR &&
      !((*node)->text = keep(parser->config, strdup((const char *)event->data.scalar.value))))
    return fail_memory(parser->job);
  if (kind != NODE_SCALAR && !(kind == NODE_MAP ? parse_map : parse_list)(parser, depth, *node))
    return false;
  anchor.size = parser->size - anchor.size;
  anchor.height = parser->deepest - depth;
  parser->deepest = MAX(parser->deepest, deepest_before);
  if (!anchor.name) return true;
  if (parser->anchors.count == MOST_ANCHORS)
    return refuse(parser, "the config is over the limit of %d anchors", MOST_ANCHORS);
  return list_push(&parser->anchors, anchor) || fail_memory(parser->job);
}

static bool parse_stream(Parser *parser, Node **root) {
  while (parser->event.type <= YAML_STREAM_START_EVENT)
    if (!advance(parser)) return false;
  if (parser->event.type == YAML_STREAM_END_EVENT)
    return (*root = new_node(parser, NODE_SCALAR)) || fail_memory(parser->job);
  if (!advance(parser) || !parse_node(parser, 0, root) || !advance(parser)) return false;
  return advance(parser) &&
         (parser->event.type == YAML_STREAM_END_EVENT ||
          refuse(parser, "a config is one YAML document, and a second starts here"));
}

static const Node *parse_yaml(Config *config, const char *yaml, size_t size, const char *origin,
                              bool numbered, Job *job) {
  Parser parser = {config, keep(config, strdup(origin)), numbered, yaml, size, .job = job};
  if (!parser.origin || !yaml_parser_initialize(&parser.parser)) return no_memory(job);
  yaml_parser_set_input_string(&parser.parser, (const unsigned char *)yaml, size);
  Node *root = NULL;
  bool ok = size <= LARGEST_CONFIG
                ? parse_stream(&parser, &root)
                : fail(job, "%s: over the limit of %d MiB", origin, LARGEST_CONFIG >> 20);
  yaml_event_delete(&parser.event);
  yaml_parser_delete(&parser.parser);
  free(parser.anchors.at);
  return ok ? root : NULL;
}

Config *config_parse(const char *yaml, size_t size, const char *origin, Job *job) {
  Config *config = calloc(1, sizeof *config);
  if (!config) return no_memory(job);
  config->folder = ".";
  config->root = parse_yaml(config, yaml, size, origin, true, job);
  if (config->root && node_is(config->root, NODE_MAP)) return config;
  if (config->root) {
    job_set_error(job, "a config is made of `key: value` lines");
    node_blame(config->root, job);
  }
  config_free(config);
  return NULL;
}

Config *config_read(const char *path, Job *job) {
  Text text = {0};
  Config *config = file_read(path, LARGEST_CONFIG, &text, job)
                       ? config_parse(text.bytes.at, text.bytes.count, path, job)
                       : NULL;
  text_free(&text);
  if (!config) return NULL;
  const char *slash = strrchr(path, '/');
  if (!slash || (config->folder = keep(config, strndup(path, (size_t)(slash + 1 - path)))))
    return config;
  config_free(config);
  return no_memory(job);
}

bool config_assign(Config *config, const char *assignment, Job *job) {
  const char *equals = strchr(assignment, '=');
  if (!equals || equals == assignment)
    return fail(job, "'%s' is not of the form KEY=VALUE", assignment);
  size_t length = (size_t)(equals - assignment);
  while (length > 1 && assignment[length - 1] == ' ') length--;
  Assignment added = {keep(config, strndup(assignment, length)),
                      parse_yaml(config, equals + 1, strlen(equals + 1), assignment, false, job)};
  return added.value && ((added.key && list_push(&config->assignments, added)) || fail_memory(job));
}

void config_free(Config *config) {
  if (!config) return;
  for (size_t i = 0; i < config->nodes.count; i++) {
    Node *node = config->nodes.at[i];
    free(node->items.at);
    free(node->keys.at);
    free(node->words.at);
    free(node);
  }
  for (size_t i = 0; i < config->strings.count; i++) free(config->strings.at[i]);
  free(config->nodes.at);
  free(config->strings.at);
  free(config->assignments.at);
  free(config);
}

bool node_words(const Node *node, Words *words, Job *job) {
  *words = node->kind == NODE_SCALAR ? (Words){1, &node->text}
                                     : (Words){node->words.count, node->words.at};
  return (node->kind != NODE_MAP && node->words.count == node->items.count) ||
         fail(job, "expected a value, or a list of values");
}

bool node_is(const Node *node, NodeKind kind) {
  return node->kind == kind ||
         (node->kind == NODE_SCALAR && (!*node->text || strcmp(node->text, "null") == 0));
}

bool node_blame(const Node *node, Job *job) {
  return node->line ? fail_at(job, "%s:%zu", node->origin, node->line)
                    : fail_at(job, "%.100s", node->origin);
}

void node_format(const Node *node, bool quoted, Text *text) {
  if (node->kind == NODE_SCALAR) {
    bool plain = *node->text &&
                 !node->text[strspn(node->text, "abcdefghijklmnopqrstuvwxyz0123456789._-")] &&
                 strcmp(node->text, "-") != 0;
    (quoted && !plain ? yaml_add_quoted : text_add)(text, node->text);
    return;
  }
  text_add_char(text, node->kind == NODE_MAP ? '{' : '[');
  for (size_t i = 0; i < node->items.count; i++) {
    if (i) text_add(text, ", ");
    if (node->kind == NODE_MAP) {
      node_format(node->keys.at[i], quoted, text);
      text_add(text, ": ");
    }
    node_format(node->items.at[i], quoted, text);
  }
  text_add_char(text, node->kind == NODE_MAP ? '}' : ']');
}
