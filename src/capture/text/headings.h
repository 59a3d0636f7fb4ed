/* Matches a table's headings to a reader's columns. Case, spaces and punctuation do not matter. */
#ifndef PC_CAPTURE_TEXT_HEADINGS_H
#define PC_CAPTURE_TEXT_HEADINGS_H

#include "capture/text/csv.h"

/* In lower case, with only letters and digits. A final '*' makes it a prefix. */
struct pc_spelling {
    const char *name;
    int column;
};

enum { PC_MOST_KNOWN_COLUMNS = 64 };

struct pc_headings {
    const struct pc_spelling *spellings; /* of several for one column, the first listed wins */
    size_t spelling_count;
    int column_count;  /* at most PC_MOST_KNOWN_COLUMNS */
    bool ignores_unit; /* a heading ends at its first bracket */
};

/* The column that a heading names, or `column_count`. */
int pc_headings_match(const struct pc_headings *headings, struct pc_cell heading);
/*
 * Fills `at` with each column's position in the header, or -1. Returns how many of the header's
 * cells name a column.
 */
size_t pc_headings_locate(const struct pc_headings *headings, const struct pc_row *header, int *at);

#endif
