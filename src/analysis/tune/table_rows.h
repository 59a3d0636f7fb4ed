/* Which shape a table's row is for. */
#ifndef PC_ANALYSIS_TUNE_TABLE_ROWS_H
#define PC_ANALYSIS_TUNE_TABLE_ROWS_H

#include "job/task.h"
#include "submission/tune/space.h"

/* Whether the key has numbers, and the spec has them all. */
bool pc_row_fits_shape(struct pc_stretch key, const char *spec);
/* The product of the numbers in the key. */
double pc_size_of_row(struct pc_stretch key);
/* The index of the one shape, of a task's several, that the rows of all the knobs fit; or -1. */
int pc_shape_of_rows(const struct pc_space *space, const struct pc_task *task);

#endif
