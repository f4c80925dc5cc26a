#include <stdbool.h>
#include <stdint.h>

// The part of tree-sitter's C interface that is used here. The functions link
// from the objects of the Go binding, whose headers cgo cannot reach.

typedef struct TSLanguage TSLanguage;
typedef struct TSParser TSParser;
typedef struct TSTree TSTree;
typedef struct TSQuery TSQuery;
typedef struct TSQueryCursor TSQueryCursor;
typedef struct { uint32_t context[4]; const void *id; const TSTree *tree; } TSNode;
typedef struct { const void *tree; const void *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { TSNode node; uint32_t index; } TSQueryCapture;
typedef struct { uint32_t id; uint16_t pattern_index, capture_count; const TSQueryCapture *captures; } TSQueryMatch;

uint32_t ts_language_symbol_count(const TSLanguage *);
const char *ts_language_symbol_name(const TSLanguage *, uint16_t);
uint32_t ts_language_field_count(const TSLanguage *);
const char *ts_language_field_name_for_id(const TSLanguage *, uint16_t);

TSParser *ts_parser_new(void);
void ts_parser_delete(TSParser *);
bool ts_parser_set_language(TSParser *, const TSLanguage *);
void ts_parser_set_timeout_micros(TSParser *, uint64_t);
TSTree *ts_parser_parse_string(TSParser *, const TSTree *, const char *, uint32_t);

void ts_tree_delete(TSTree *);
TSNode ts_tree_root_node(const TSTree *);

uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_missing(TSNode);
bool ts_node_has_error(TSNode);

TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

TSQueryCursor *ts_query_cursor_new(void);
void ts_query_cursor_delete(TSQueryCursor *);
void ts_query_cursor_exec(TSQueryCursor *, const TSQuery *, TSNode);
bool ts_query_cursor_next_match(TSQueryCursor *, TSQueryMatch *);

enum { FLAT_NAMED = 1, FLAT_MISSING = 2, FLAT_HAS_ERROR = 4, FLAT_HAS_CHILD = 8 };

// One node. Nodes are in preorder, so a first child follows its parent. Links
// are indexes; the entry at 0 is all zeros and stands for no node.
typedef struct {
  uint32_t start, end;
  uint32_t parent, prev, next;
  uint16_t symbol;
  uint8_t field, flags;
} FlatNode;

enum { FLAT_OK, FLAT_TOO_SLOW, FLAT_TOO_DEEP, FLAT_FAILED };

// One node that a query captured. The captures of a match are adjacent.
typedef struct {
  uint32_t match, start, end;
  uint16_t pattern, name, symbol;
} FlatCapture;

// The caller frees nodes and captures, whatever the status.
typedef struct {
  FlatNode *nodes;
  uint32_t count;
  int status;
  FlatCapture *captures;
  uint32_t capture_count;
} FlatTree;

// The query may be null.
FlatTree sextant_parse(const TSLanguage *, const TSQuery *, const char *source, uint32_t length,
                       uint64_t timeout_micros, uint32_t max_depth);
