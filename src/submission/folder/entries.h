/* What the folders of --with hold, and whether each thing is uploaded. */
#ifndef PC_SUBMISSION_FOLDER_ENTRIES_H
#define PC_SUBMISSION_FOLDER_ENTRIES_H

#include "submission/input_file.h"

enum pc_entry_verdict {
    PC_TAKEN,
    PC_NAMED, /* it is among the files that were named, and so is taken already */
    PC_LEFT_SECRET,
    PC_LEFT_IGNORED,
    PC_LEFT_OUTSIDE,
    PC_LEFT_ENVIRONMENT,
    PC_LEFT_RESULT,
    PC_LEFT_TASKS,
    PC_LEFT_SHADOWED,
    PC_LEFT_OTHER_KERNEL,
    PC_LEFT_NOT_TEXT,
    PC_LEFT_UNFIT,
    PC_LEFT_UNUSED,
    PC_VERDICTS,
};

struct pc_folder_entry {
    struct pc_input_file file; /* or a folder that is left out whole; its text may be NULL */
    enum pc_entry_verdict verdict;
    bool is_folder;
    bool is_needed; /* the kernel imports, includes or names it */
};

struct pc_folder_entries {
    struct pc_folder_entry *items; /* each folder's in the order of their names */
    size_t count, capacity;
};

/* Why something is left out, such as "ignored by git". */
const char *pc_entry_reason(enum pc_entry_verdict verdict);

#endif
