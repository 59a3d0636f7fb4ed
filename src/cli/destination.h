/* The --format and --output of a command that reads captures. */
#ifndef PC_CLI_DESTINATION_H
#define PC_CLI_DESTINATION_H

#include "cli/command.h"

struct pc_destination {
    const char *format;
    const char *path; /* NULL for stdout */
};

/* For a PC_OPT_GROUP row. */
extern const struct pc_option pc_destination_options[];

/* A file's ending chooses the format where nothing else does. */
int pc_destination_choose(struct pc_destination *out, struct pc_cli *cli,
                          const struct pc_destination *asked, struct pc_error *err);

typedef int pc_renderer(struct pc_term *term, const char *format, const void *subject,
                        struct pc_error *err);

/* A file appears whole or not at all. Under --json, stdout is left for the caller's document. */
int pc_destination_write(const struct pc_destination *to, struct pc_cli *cli, pc_renderer *render,
                         const void *subject, struct pc_error *err);

#endif
