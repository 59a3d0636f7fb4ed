/* The labels of ncu's details page, and the metrics that they stand for. */
#ifndef PC_CAPTURE_LABELS_H
#define PC_CAPTURE_LABELS_H

#include "capture/builder.h"

/* "Memory Throughput" is a percentage in one section and a rate in another. May be zeroed. */
struct pc_label_context {
    const char *unit; /* a base unit */
    int compute_capability;
};

/* NULL for a label that is not known, and for those that pc_resolve_busy_labels renames. */
const char *pc_label_metric(const char *label, const struct pc_label_context *context);

/* Each metric that the label may stand for, from position 0, and then NULL. */
const char *pc_label_candidate(const char *label, size_t position);

/*
 * "SM Busy" and "Issue Slots Busy" are shares of the active cycles up to ncu 2025.1, and of the
 * elapsed cycles since 2025.3. Once a file is read, this gives them the names that fit it.
 */
void pc_resolve_busy_labels(struct pc_builder *builder);

#endif
