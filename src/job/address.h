/* Which service a URL means. */
#ifndef PC_JOB_ADDRESS_H
#define PC_JOB_ADDRESS_H

#include "base/arena.h"

#define PC_HOSTED_URL "https://site--bot--dxfjds728w5v.code.run"

/*
 * One spelling for an http(s) URL: the host in lower case, and no user, default port or final
 * slash. Any other text is returned as it is.
 */
const char *pc_address_key(struct pc_arena *arena, const char *url);
/* That of POPCORN_API_URL, or else of PC_HOSTED_URL. */
const char *pc_hosted_address(struct pc_arena *arena);

#endif
