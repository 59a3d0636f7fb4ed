#include "analysis/blame.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { WARP = 32, INSTRUCTION_BYTES = 16, LONGEST_SOURCE = 400 };

#define WORTH_NAMING 0.1

struct suspect {
    struct pc_location location;
    double weight;
};

bool pc_is_library_file(const struct pc_source_file *file)
{
    static const char *const marks[] = {
        "site-packages",         "dist-packages",     "/usr/include/",
        "/usr/local/cuda",       "/targets/",         "/include/crt/",
        "GPU Computing Toolkit", "/include/cutlass/", "/include/cute/"};

    for (size_t i = 0; i < PC_COUNT(marks); i++)
        if (strstr(file->path, marks[i]))
            return true;
    return false;
}

struct pc_source_line pc_source_line_at(struct pc_location location, struct pc_arena *arena)
{
    const char *text = pc_location_text(location);
    char source[LONGEST_SOURCE];

    pc_copy(source, sizeof source, text ? text : "");
    return (struct pc_source_line){
        .file = pc_arena_copy(arena, location.file->name),
        .line = location.line,
        .source = text ? pc_arena_copy(arena, source) : NULL,
        .share = NAN,
        .samples = NAN,
    };
}

int pc_compare_locations(const struct pc_location *a, const struct pc_location *b)
{
    if (a->file != b->file)
        return strcmp(a->file->path, b->file->path);
    return (a->line > b->line) - (a->line < b->line);
}

static int by_location(const void *a, const void *b)
{
    return pc_compare_locations(&((const struct suspect *)a)->location,
                                &((const struct suspect *)b)->location);
}

static int by_weight(const void *a, const void *b)
{
    double first = ((const struct suspect *)a)->weight;
    double second = ((const struct suspect *)b)->weight;

    return first == second ? by_location(a, b) : first < second ? 1 : -1;
}

static double barrier_samples(const struct pc_launch *launch, size_t position)
{
    return pc_stall_samples(launch->capture, &launch->instructions[position].counts, "barrier");
}

/* A warp that waits at a barrier is sampled at the instruction after it. */
static double barrier_weight(const struct pc_launch *launch, size_t position)
{
    const struct pc_instruction *here = &launch->instructions[position];
    bool has_next = position + 1 < launch->instruction_count &&
                    here[1].offset == here->offset + INSTRUCTION_BYTES;
    bool has_previous = position > 0 && here[-1].offset + INSTRUCTION_BYTES == here->offset;

    return (has_next ? barrier_samples(launch, position + 1) : 0) +
           (has_previous ? 0 : barrier_samples(launch, position)) +
           pc_stall_samples(launch->capture, &here->counts, "membar");
}

static double weight_of(enum pc_blame blame, const struct pc_launch *launch, size_t position)
{
    const struct pc_counts *counts = &launch->instructions[position].counts;
    bool is_atomic = counts->accesses && counts->accesses != PC_ACCESS_LOAD &&
                     counts->accesses != PC_ACCESS_STORE;

    switch (blame) {
    case PC_BLAME_MEMORY_WAITS:
        return pc_stall_samples(launch->capture, counts, "long_scoreboard") +
               pc_stall_samples(launch->capture, counts, "short_scoreboard") +
               pc_stall_samples(launch->capture, counts, "lg_throttle");
    case PC_BLAME_EXCESS_SECTORS:
        return counts->excess_sectors;
    case PC_BLAME_EXCESS_WAVEFRONTS:
        return counts->excess_wavefronts;
    case PC_BLAME_LOCAL_SECTORS:
        return counts->local_sectors;
    case PC_BLAME_ATOMICS:
        return is_atomic ? counts->threads_executed : 0;
    case PC_BLAME_IDLE_THREADS:
        return WARP * counts->executed - counts->threads_executed;
    case PC_BLAME_BARRIER:
        return barrier_weight(launch, position);
    default:
        return counts->samples;
    }
}

/* The innermost line that is the user's; failing that, the outermost. */
static struct pc_location own_location(const struct pc_instruction *instruction)
{
    size_t i = instruction->location_count - 1;

    while (i > 0 && pc_is_library_file(instruction->locations[i].file))
        i--;
    return instruction->locations[i];
}

static size_t merge_by_line(struct suspect *suspects, size_t count)
{
    size_t lines = 0;

    qsort(suspects, count, sizeof *suspects, by_location);
    for (size_t i = 0; i < count; i++)
        if (lines > 0 && by_location(&suspects[lines - 1], &suspects[i]) == 0)
            suspects[lines - 1].weight += suspects[i].weight;
        else
            suspects[lines++] = suspects[i];
    qsort(suspects, lines, sizeof *suspects, by_weight);
    return lines;
}

int pc_blame_lines(struct pc_finding *finding, enum pc_blame blame, const struct pc_launch *launch,
                   struct pc_arena *arena, struct pc_error *err)
{
    size_t count = 0;
    double total = 0;

    if (blame == PC_BLAME_NOTHING || launch->instruction_count == 0)
        return 0;
    struct suspect *suspects = calloc(launch->instruction_count, sizeof *suspects);
    if (!suspects)
        return pc_fail_memory(err);
    for (size_t i = 0; i < launch->instruction_count; i++) {
        double weight = weight_of(blame, launch, i);

        if (!(weight > 0))
            continue;
        total += weight;
        if (launch->instructions[i].location_count > 0)
            suspects[count++] = (struct suspect){own_location(&launch->instructions[i]), weight};
    }
    count = merge_by_line(suspects, count);
    for (size_t i = 0; i < count && i < PC_MOST_FINDING_LINES; i++) {
        if (i > 0 && suspects[i].weight < WORTH_NAMING * total)
            break;
        finding->lines[i] = pc_source_line_at(suspects[i].location, arena);
        finding->lines[i].share = suspects[i].weight / total;
        finding->line_count++;
    }
    free(suspects);
    return 0;
}
