#include "analysis/tune/table_rows.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

bool pc_row_fits_shape(struct pc_stretch key, const char *spec)
{
    bool has_any = false;

    for (const char *at = key.start; at < key.end; at++) {
        size_t size = 0;
        char number[32];

        while (at + size < key.end && isdigit((unsigned char)at[size]))
            size++;
        if (size == 0)
            continue;
        pc_format(number, sizeof number, "%.*s", (int)size, at);
        if (!pc_stretch_find_word((struct pc_stretch){spec, spec + strlen(spec)}, number))
            return false;
        has_any = true;
        at += size - 1;
    }
    return has_any;
}

double pc_size_of_row(struct pc_stretch key)
{
    double product = 1, number = 0;

    for (const char *at = key.start; at < key.end; at++) {
        if (isdigit((unsigned char)*at)) {
            number = 10 * number + (*at - '0');
        } else {
            product *= fmax(number, 1);
            number = 0;
        }
    }
    return product * fmax(number, 1);
}

int pc_shape_of_rows(const struct pc_space *space, const struct pc_task *task)
{
    int found = -1;

    for (size_t index = 0; task->benchmarks.count > 1 && index < task->benchmarks.count; index++) {
        bool fits = true;

        for (size_t i = 0; fits && i < space->knob_count; i++)
            for (size_t k = 0; fits && k < space->knobs[i].constant.count; k++)
                fits = pc_row_fits_shape(space->knobs[i].constant.places[k]->row,
                                         task->benchmarks.specs[index]);
        if (fits && found >= 0)
            return -1;
        if (fits)
            found = (int)index;
    }
    return found;
}
