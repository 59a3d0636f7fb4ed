/*
 * The hosted submissions that were made from here, and whose results have not been taken. Each is a
 * small file, locked by the process that waits for it. One that nobody waits for can be picked up
 * in place of paying for the same run again. None costs a result, so nothing here fails.
 */
#ifndef PC_STORE_HISTORY_PENDING_H
#define PC_STORE_HISTORY_PENDING_H

#include "base/os/file.h"
#include "job/request.h"

/* Zeroed, there is none. */
struct pc_pending {
    bool is_held;
    int fd;
    long long id;
    char task[PC_SHA256_HEX_SIZE]; /* the digest of the task as it was then; or empty */
    char path[PC_PATH_MAX];
};

/* One that is detached is only ever found by its id. */
void pc_pending_add(struct pc_pending *out, const struct pc_request *request, long long id,
                    bool is_detached);
void pc_pending_set_task(struct pc_pending *pending, const char *task);
/* Takes over one that asked for the same run, if nobody waits for it. */
bool pc_pending_claim(struct pc_pending *out, const struct pc_request *request);
bool pc_pending_find(struct pc_pending *out, const char *service, long long id);
/* Both let go of it, and are harmless with none. The first says whether it is gone for good. */
bool pc_pending_remove(struct pc_pending *pending);
void pc_pending_release(struct pc_pending *pending);

#endif
