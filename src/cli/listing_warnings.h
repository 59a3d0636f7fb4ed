/* The warnings of `metrics` and `hotspots`, which are gathered and then follow the listing. */
#ifndef PC_CLI_LISTING_WARNINGS_H
#define PC_CLI_LISTING_WARNINGS_H

#include "cli/reading.h"

/* A zeroed list is empty. */
struct pc_listing_warnings {
    struct pc_listing_warning *first, *last;
};

/* `benchmark` is negative for a warning about the whole input. */
void pc_listing_warn(struct pc_listing_warnings *list, struct pc_cli *cli, int benchmark,
                     const char *id, const char *format, ...) PC_PRINTF(5, 6);
/* Adds what is amiss with the reading's current shape and its capture. */
void pc_listing_warn_of_shape(struct pc_listing_warnings *list, struct pc_cli *cli,
                              const struct pc_reading *reading);
/* As the member "warnings" with --json, else on stderr. */
void pc_listing_warnings_print(const struct pc_listing_warnings *list, struct pc_cli *cli);

#endif
