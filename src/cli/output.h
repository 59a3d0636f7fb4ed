/* A result that goes to stdout and, with --output, to a file as well. */
#ifndef PC_CLI_OUTPUT_H
#define PC_CLI_OUTPUT_H

#include "cli/command.h"

struct pc_result {
    void (*text)(struct pc_term *term, const void *context);
    void (*json)(struct pc_jsonw *w, const void *context); /* adds the members for --json */
    const void *context;
    const struct pc_error *failure; /* what the command is about to fail with, or NULL */
};

/* Writes to `path` what stdout gets, in plain text or as the JSON document. */
int pc_result_save(const struct pc_cli *cli, const struct pc_result *result, const char *path,
                   struct pc_error *err);
/* Adds the error, unless it is NULL, and ends the document. */
void pc_document_close(struct pc_jsonw *w, const struct pc_error *failure);

#endif
