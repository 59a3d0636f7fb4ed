/* The history's tables, and the steps from each released version to the next. */
#ifndef PC_STORE_HISTORY_SCHEMA_H
#define PC_STORE_HISTORY_SCHEMA_H

enum { PC_HISTORY_APPLICATION_ID = 1886351459 /* "popc" */, PC_HISTORY_VERSION = 2 };

/* The statements that take a file of this version, or an empty one for 0, to the next. */
extern const char *const pc_history_steps[PC_HISTORY_VERSION];
/* Fills an empty database of version 1 from one that is attached as "old". */
extern const char pc_history_copy_of_version_1[];

#endif
