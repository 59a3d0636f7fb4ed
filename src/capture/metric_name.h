/* How ncu spells its metrics' names. */
#ifndef PC_CAPTURE_METRIC_NAME_H
#define PC_CAPTURE_METRIC_NAME_H

#include <stdbool.h>
#include <string.h>

#define PC_OF_ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define PC_OF_ACTIVE ".avg.pct_of_peak_sustained_active"

/* Reports and the GUI's export hold lists of other metrics' names, which the raw page hides. */
static inline bool pc_is_metric_list(const char *name, size_t size)
{
    return (size > 10 && memcmp(name, "breakdown:", 10) == 0) ||
           (size > 6 && memcmp(name, "group:", 6) == 0);
}

#endif
