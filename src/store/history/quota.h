/*
 * The runs that were sent to a leaderboard from this machine in the last hour, and its limit once a
 * refusal has told it. The service has no route for either. Ranked runs have a quota of their own,
 * and are not counted. This costs no result, so nothing here fails.
 */
#ifndef PC_STORE_HISTORY_QUOTA_H
#define PC_STORE_HISTORY_QUOTA_H

#include "job/origin.h"

struct pc_quota {
    long long used;
    long long limit; /* 0 if it is not known */
};

struct pc_quota pc_quota_read(const struct pc_origin *origin);
void pc_quota_note_run(const struct pc_origin *origin);
void pc_quota_note_limit(const struct pc_origin *origin, long long limit);

#endif
