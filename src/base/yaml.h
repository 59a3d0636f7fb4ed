/* YAML, read into the same tree as JSON so that one set of getters serves both. */
#ifndef PC_BASE_YAML_H
#define PC_BASE_YAML_H

#include "base/json.h"

/*
 * Reads the first document; an empty one is null. Unquoted numbers, booleans and nulls get their
 * types, and a number also keeps its spelling in `valuestring`. A repeated key is an error.
 * Failure is PC_EINPUT, with the line. The caller frees *out with cJSON_Delete.
 */
int pc_yaml_parse(cJSON **out, const char *text, size_t size, struct pc_error *err);
int pc_yaml_load(cJSON **out, const char *path, struct pc_error *err);

#endif
