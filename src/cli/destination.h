/* The --output of a command that reads captures. */
#ifndef PC_CLI_DESTINATION_H
#define PC_CLI_DESTINATION_H

#include "cli/command.h"

struct pc_destination {
    const char *format;
    const char *path; /* NULL for stdout */
};

/*
 * Settles --format and --output, which may each be NULL: a file's ending chooses the format where
 * nothing else does. Fails if the file is one of the operands.
 */
int pc_destination_choose(struct pc_destination *out, struct pc_cli *cli, const char *format,
                          const char *output, struct pc_error *err);

#endif
