/* The scanners behind constants.h: each reports every definition that it sees. */
#ifndef PC_SUBMISSION_TUNE_DEFINITIONS_H
#define PC_SUBMISSION_TUNE_DEFINITIONS_H

#include <stdbool.h>

struct pc_stretch {
    const char *start, *end;
};

struct pc_definition {
    struct pc_stretch name, value;
    const char *obstacle; /* NULL, or why the value cannot be set: "is a macro with parameters" */
    bool is_local;        /* to a function or class, so it leaves a constant of that name alone */
};

struct pc_definition_sink {
    void (*take)(void *context, const struct pc_definition *definition);
    void *context;
};

/* The CUDA in its strings is scanned too. */
void pc_scan_python(const char *text, const struct pc_definition_sink *sink);

enum pc_cuda_setting { PC_CUDA_IN_FILE, PC_CUDA_IN_STRING, PC_CUDA_IN_F_STRING };

void pc_scan_cuda(struct pc_stretch text, enum pc_cuda_setting setting,
                  const struct pc_definition_sink *sink);

#endif
