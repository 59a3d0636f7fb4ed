#ifndef PC_HOSTED_AUTHORITIES_H
#define PC_HOSTED_AUTHORITIES_H

/* Which certificate authorities to trust, for the service and for a proxy. */

#include <curl/curl.h>
#include <stdbool.h>

/* False if they cannot be set, and the request must then not be made. */
bool pc_set_authorities(CURL *handle);

#endif
