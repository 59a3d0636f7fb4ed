/*
 * Writes JSON straight to a stream, because cJSON's printer rounds numbers and needs the whole
 * tree in memory. The writer neither allocates nor fails: check the stream when done.
 * `key` is NULL for the top value and inside an array.
 */
#ifndef PC_BASE_JSON_WRITER_H
#define PC_BASE_JSON_WRITER_H

#include <stdio.h>

#include "base/arena.h"
#include "base/json.h"

/* Start with {.stream = ...}. The top value ends with a newline. */
struct pc_jsonw {
    FILE *stream;
    bool compact; /* one line with no spaces, in place of two-space indents */
    bool has_members;
    int depth;
};

void pc_jsonw_object(struct pc_jsonw *w, const char *key);
void pc_jsonw_object_end(struct pc_jsonw *w);
void pc_jsonw_array(struct pc_jsonw *w, const char *key);
void pc_jsonw_array_end(struct pc_jsonw *w);

/* NULL is written as null. Controls are escaped, and invalid UTF-8 becomes U+FFFD. */
void pc_jsonw_text(struct pc_jsonw *w, const char *key, const char *text);
/* Full precision. NAN and infinities are written as null. */
void pc_jsonw_number(struct pc_jsonw *w, const char *key, double value);
void pc_jsonw_integer(struct pc_jsonw *w, const char *key, long long value);
void pc_jsonw_bool(struct pc_jsonw *w, const char *key, bool value);
void pc_jsonw_null(struct pc_jsonw *w, const char *key);
/* A parsed value as it is. NULL is written as null. */
void pc_jsonw_tree(struct pc_jsonw *w, const char *key, const cJSON *tree);
/* Opens the top object and writes its "schema": "popcorn.<name>/1". */
void pc_jsonw_document(struct pc_jsonw *w, const char *name);

/* A small object written to memory, such as the body of a request. It must stay in place. */
struct pc_json_body {
    struct pc_jsonw w; /* add the members here */
    char *text;
    size_t size;
};

int pc_json_body_open(struct pc_json_body *body, struct pc_error *err);
int pc_json_body_close(struct pc_json_body *body, struct pc_arena *arena, const char **text,
                       struct pc_error *err);

#endif
