#include "capture/text/headings.h"

#include <ctype.h>

static bool is_spelled(const char *plain, const char *name)
{
    while (*name && *name == *plain) {
        name++;
        plain++;
    }
    return *name == *plain || *name == '*';
}

/* NULL for a heading that is not known. */
static const struct pc_spelling *find_spelling(const struct pc_headings *headings,
                                               struct pc_cell heading)
{
    char plain[24];
    size_t size = 0;

    for (size_t i = 0; i < heading.size && size + 1 < sizeof plain; i++) {
        unsigned char c = (unsigned char)heading.text[i];

        if (headings->ignores_unit && (c == '(' || c == '['))
            break;
        if (c < 0x80 && isalnum(c))
            plain[size++] = (char)tolower(c);
    }
    plain[size] = '\0';
    for (size_t i = 0; i < headings->spelling_count; i++) {
        const struct pc_spelling *spelling = &headings->spellings[i];

        if (spelling->name[0] == plain[0] && is_spelled(plain, spelling->name))
            return spelling;
    }
    return NULL;
}

int pc_headings_match(const struct pc_headings *headings, struct pc_cell heading)
{
    const struct pc_spelling *spelling = find_spelling(headings, heading);

    return spelling ? spelling->column : headings->column_count;
}

size_t pc_headings_locate(const struct pc_headings *headings, const struct pc_row *header, int *at)
{
    const struct pc_spelling *best[PC_MOST_KNOWN_COLUMNS] = {0};
    size_t known = 0;

    for (int column = 0; column < headings->column_count; column++)
        at[column] = -1;
    for (size_t i = 0; i < header->count; i++) {
        const struct pc_spelling *spelling = find_spelling(headings, header->cells[i]);

        if (!spelling)
            continue;
        known++;
        if (!best[spelling->column] || spelling < best[spelling->column]) {
            best[spelling->column] = spelling;
            at[spelling->column] = (int)i;
        }
    }
    return known;
}
