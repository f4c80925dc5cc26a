#include "flatten.h"

#include <stdlib.h>
#include <time.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static FlatTree flatten(TSNode root, uint32_t max_depth) {
  uint32_t capacity = ts_node_descendant_count(root) + 1;
  FlatTree flat = {calloc(capacity, sizeof(FlatNode)), 1, FLAT_OK};
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t parent = 0, prev = 0, depth = 0;
  for (;;) {
    if (flat.nodes && flat.count == capacity) {
      FlatNode *smaller = flat.nodes;
      capacity *= 2;
      if (!(flat.nodes = realloc(smaller, capacity * sizeof(FlatNode)))) free(smaller);
    }
    if (!flat.nodes || depth > max_depth) {
      flat.status = flat.nodes ? FLAT_TOO_DEEP : FLAT_FAILED;
      break;
    }

    TSNode node = ts_tree_cursor_current_node(&cursor);
    uint32_t at = flat.count++;
    flat.nodes[at] = (FlatNode){
        .start = ts_node_start_byte(node),
        .end = ts_node_end_byte(node),
        .parent = parent,
        .prev = prev,
        .symbol = ts_node_symbol(node),
        .field = (uint8_t)ts_tree_cursor_current_field_id(&cursor),
        .flags = (ts_node_is_named(node) ? FLAT_NAMED : 0) |
                 (ts_node_is_missing(node) ? FLAT_MISSING : 0) |
                 (ts_node_has_error(node) ? FLAT_HAS_ERROR : 0),
    };
    if (prev) flat.nodes[prev].next = at;

    if (ts_tree_cursor_goto_first_child(&cursor)) {
      flat.nodes[at].flags |= FLAT_HAS_CHILD;
      parent = at, prev = 0, depth++;
      continue;
    }
    prev = at;
    while (parent && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      prev = parent, parent = flat.nodes[parent].parent, depth--;
    }
    if (!parent) break;
  }
  ts_tree_cursor_delete(&cursor);
  return flat;
}

static uint64_t now_micros(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void capture(FlatTree *flat, TSNode root, const TSQuery *query, uint64_t timeout_micros) {
  uint64_t deadline = now_micros() + timeout_micros;
  TSQueryCursor *cursor = ts_query_cursor_new();
  ts_query_cursor_exec(cursor, query, root);
  TSQueryMatch match;
  for (uint32_t n = 0, capacity = 0; ts_query_cursor_next_match(cursor, &match); n++) {
    if (now_micros() > deadline) {
      flat->status = FLAT_TOO_SLOW;
      break;
    }
    if (flat->capture_count + match.capture_count > capacity) {
      capacity = 2 * (capacity + match.capture_count);
      FlatCapture *larger = realloc(flat->captures, capacity * sizeof(FlatCapture));
      if (!larger) {
        flat->status = FLAT_FAILED;
        break;
      }
      flat->captures = larger;
    }
    for (uint16_t i = 0; i < match.capture_count; i++) {
      TSNode node = match.captures[i].node;
      flat->captures[flat->capture_count++] = (FlatCapture){
          .match = n,
          .start = ts_node_start_byte(node),
          .end = ts_node_end_byte(node),
          .pattern = match.pattern_index,
          .name = (uint16_t)match.captures[i].index,
          .symbol = ts_node_symbol(node),
      };
    }
  }
  ts_query_cursor_delete(cursor);
}

FlatTree sextant_parse(const TSLanguage *language, const TSQuery *query, const char *source, uint32_t length,
                       uint64_t timeout_micros, uint32_t max_depth) {
  FlatTree flat = {NULL, 0, FLAT_FAILED};
  TSParser *parser = ts_parser_new();
  if (ts_parser_set_language(parser, language)) {
    ts_parser_set_timeout_micros(parser, timeout_micros);
    TSTree *tree = ts_parser_parse_string(parser, NULL, length ? source : "", length);
    if (tree) {
      flat = flatten(ts_tree_root_node(tree), max_depth);
      if (query && flat.status == FLAT_OK) capture(&flat, ts_tree_root_node(tree), query, timeout_micros);
      ts_tree_delete(tree);
    } else {
      flat.status = FLAT_TOO_SLOW;
    }
  }
  ts_parser_delete(parser);
#ifdef __GLIBC__
  // glibc would keep a large tree's memory for this thread alone, which seldom needs it again.
  if (length > 256 * 1024) malloc_trim(0);
#endif
  return flat;
}
