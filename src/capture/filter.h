/* Chooses kernels by name: each pattern is a substring, or "regex:" and an extended expression. */
#ifndef PC_CAPTURE_FILTER_H
#define PC_CAPTURE_FILTER_H

#include "capture/model.h"

struct pc_kernel_filter;

/* With no patterns, everything matches. They must outlive the filter. */
int pc_kernel_filter_new(struct pc_kernel_filter **out, const char *const *patterns, size_t count,
                         struct pc_error *err);
/* Sets `selected` on each kernel and launch, and says whether any is. Short names match too. */
bool pc_kernel_filter_apply(struct pc_kernel_filter *filter, struct pc_capture *capture);
/* The first pattern that has matched nothing in any capture so far, or NULL. */
const char *pc_kernel_filter_unmatched(const struct pc_kernel_filter *filter);
void pc_kernel_filter_free(struct pc_kernel_filter *filter);

#endif
