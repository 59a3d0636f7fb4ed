/* Runs the line programs of .debug_line: 32-bit DWARF 2 to 4. */
#ifndef PC_CAPTURE_CODE_LINE_TABLE_H
#define PC_CAPTURE_CODE_LINE_TABLE_H

#include "capture/names.h"

/* Code is addressed by section and offset, since each kernel has a section that starts at 0. */
struct pc_code_place {
    uint32_t section;
    uint64_t offset;
};

struct pc_line_row {
    struct pc_code_place place;
    uint32_t file; /* an id in pc_code_lines.paths; PC_NO_NAME where a sequence ends */
    uint32_t line;
    uint32_t order;  /* in the table */
    uint32_t caller; /* for inlined code, the position of the calling row; else PC_NO_NAME */
};

struct pc_code_lines {
    struct pc_names paths;    /* normalised */
    struct pc_line_row *rows; /* by place, then order */
    size_t row_count;
};

/* Says which code a DW_LNE_set_address operand means: `place`, plus the operand if `adds`. */
struct pc_line_relocation {
    uint64_t at; /* the operand's offset in the table */
    struct pc_code_place place;
    bool adds;
};

struct pc_line_table {
    const unsigned char *bytes;
    size_t size;
    const struct pc_line_relocation *relocations; /* by ascending `at` */
    size_t relocation_count;
};

/* Fills zeroed `lines`, in the arena. */
int pc_line_table_run(const struct pc_line_table *table, struct pc_code_lines *lines,
                      struct pc_arena *arena, struct pc_error *err);
/* The rows that cover a place. Inlining puts several at one address. */
const struct pc_line_row *pc_code_lines_at(const struct pc_code_lines *lines,
                                           struct pc_code_place place, size_t *count);
/* In place: slashes for backslashes, and no "./" or doubled separator. */
void pc_normalise_source_path(char *path);

#endif
