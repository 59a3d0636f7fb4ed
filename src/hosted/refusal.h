/*
 * Turns a server's "no" into one readable error. The words decide its kind before the status
 * does: the service answers 500 to an unknown leaderboard, and 400 to a rate limit.
 */
#ifndef PC_HOSTED_REFUSAL_H
#define PC_HOSTED_REFUSAL_H

#include "base/json.h"

/* An error reply. The body may be JSON in any of the service's forms, text, HTML or nothing. */
void pc_refusal_from_body(struct pc_error *err, long status, const char *body, size_t size);
/* An error event inside a 200. */
void pc_refusal_from_event(struct pc_error *err, const cJSON *event);
/* The tests, benchmarks and profiles an hour that this refusal allows, or 0 if it does not say. */
long long pc_refusal_hourly_limit(const struct pc_error *err);

#endif
