/* Reading JSON with cJSON, its pitfalls handled once. Every getter accepts NULL. */
#ifndef PC_BASE_JSON_H
#define PC_BASE_JSON_H

#include <cJSON.h>
#include <stdbool.h>

#include "base/error.h"

enum { PC_JSON_DEPTH_LIMIT = 64 };

/*
 * Parses exactly one document; the caller frees *out with cJSON_Delete. NaN and Infinity become
 * null. NUL, lone surrogates and invalid UTF-8 become U+FFFD. An integer too long for a double
 * keeps its digits in a raw node. Failure is PC_EINPUT, with a message such as "not JSON".
 */
int pc_json_parse(cJSON **out, const char *text, size_t size, struct pc_error *err);
int pc_json_load(cJSON **out, const char *path, struct pc_error *err);

/* The member, by its exact name, or NULL. */
const cJSON *pc_json_get(const cJSON *object, const char *key);
/* These two give NULL for a member of another type. */
const cJSON *pc_json_array(const cJSON *object, const char *key);
const cJSON *pc_json_object(const cJSON *object, const char *key);
/* The member's string, else `fallback`. */
const char *pc_json_text(const cJSON *object, const char *key, const char *fallback);
/* A finite number, or a string that holds one. Anything else is NAN. */
double pc_json_number(const cJSON *object, const char *key);
/* A whole number, or a string that holds one, else `fallback`. */
long long pc_json_integer(const cJSON *object, const char *key, long long fallback);
bool pc_json_true(const cJSON *object, const char *key);

#endif
