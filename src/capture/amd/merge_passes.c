/*
 * Makes one launch of each dispatch that several passes saw. Dispatch numbers can differ between
 * runs, so the nth dispatch of a kernel with some grid is matched to the nth in the other pass, as
 * rocprof-compute does.
 */
#include "capture/amd/merge_passes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "capture/amd/state.h"
#include "capture/amd/transfers.h"
#include "capture/trace/record.h"

#define NONE UINT32_MAX

/* The launches of one kernel and grid form a chain. */
struct chain {
    uint32_t first, last;
};

struct row {
    uint32_t next; /* in its chain */
    uint32_t held; /* NONE for a launch of a plain trace */
    bool is_dropped;
};

struct merger {
    struct pc_builder *builder;
    struct row *rows; /* one for each launch */
    bool has_trace;
    struct pc_arena arena;
    struct pc_names chains, cursors, traced_names;
    size_t strangers; /* counted dispatches of kernels that the trace lacks */
};

/* The state that goes with a key. It starts with every byte 0xff, which makes each number NONE. */
static void *state_of(struct merger *merger, struct pc_names *table, const void *key,
                      size_t key_size, size_t size)
{
    uint32_t id = pc_names_add(table, &merger->arena, key, key_size);

    if (id == PC_NO_NAME)
        return NULL;
    if (!table->items[id].data) {
        void *state = pc_arena_array(&merger->arena, 1, size);

        table->items[id].data = state ? memset(state, 0xff, size) : NULL;
    }
    return (void *)table->items[id].data;
}

static uint64_t volume(const long long extent[3])
{
    return (uint64_t)extent[0] * (uint64_t)extent[1] * (uint64_t)extent[2];
}

static struct chain *chain_of(struct merger *merger, const struct pc_launch *launch)
{
    uint64_t key[] = {(uintptr_t)launch->name, volume(launch->grid), volume(launch->block)};

    return state_of(merger, &merger->chains, key, sizeof key, sizeof(struct chain));
}

static void append(struct merger *merger, struct chain *chain, uint32_t position)
{
    if (chain->last == NONE)
        chain->first = position;
    else
        merger->rows[chain->last].next = position;
    chain->last = position;
}

static void merge(struct merger *merger, uint32_t target, const struct pc_amd_held *from)
{
    struct pc_builder *builder = merger->builder;
    struct pc_launch *launch = &builder->capture->launches[target];
    const struct pc_launch *other = &builder->capture->launches[from->position];
    uint32_t held = merger->rows[target].held;

    /* Where a name comes twice, the builder keeps the first value. */
    for (size_t i = 0; i < other->metric_count; i++)
        pc_builder_add_metric(builder, launch, other->metrics[i]);
    if (!launch->device)
        launch->device = other->device;
    if (held == NONE)
        return;

    struct pc_amd_held *into = &pc_amd_state(builder)->held[held];
    if (!pc_amd_state(builder)->sources[from->source].is_appendix || into->timed_passes == 0) {
        into->total_ns += from->total_ns;
        into->timed_passes += from->timed_passes;
    }
}

static void place(struct merger *merger, const struct pc_amd_held *held)
{
    const struct pc_amd_source *source = &pc_amd_state(merger->builder)->sources[held->source];
    const struct pc_launch *launch = &merger->builder->capture->launches[held->position];
    struct chain *chain = chain_of(merger, launch);
    uint64_t key[] = {(uintptr_t)chain, source->signature};
    uint32_t *previous = state_of(merger, &merger->cursors, key, sizeof key, sizeof *previous);

    if (!chain || !previous)
        return;

    uint32_t match = *previous == NONE ? chain->first : merger->rows[*previous].next;
    if (match != NONE) {
        merge(merger, match, held);
        *previous = match;
    } else if (!merger->has_trace && !source->is_appendix) {
        append(merger, chain, held->position);
        *previous = held->position;
        return;
    } else if (merger->has_trace) {
        merger->strangers += pc_names_find(&merger->traced_names, (const char *)&launch->name,
                                           sizeof launch->name) == PC_NO_NAME;
    }
    merger->rows[held->position].is_dropped = true;
}

static void merge_passes(struct merger *merger)
{
    struct pc_capture *capture = merger->builder->capture;
    const struct pc_amd_reading *amd = pc_amd_state(merger->builder);

    for (uint32_t i = 0; i < capture->launch_count; i++) {
        const struct pc_launch *launch = &capture->launches[i];
        struct chain *chain = merger->rows[i].held == NONE ? chain_of(merger, launch) : NULL;

        if (!chain)
            continue;
        merger->has_trace = true;
        append(merger, chain, i);
        pc_names_add(&merger->traced_names, &merger->arena, (const char *)&launch->name,
                     sizeof launch->name);
    }
    for (uint32_t i = 0; i < amd->identities.count; i++)
        if (!amd->sources[amd->held[i].source].is_summary)
            place(merger, &amd->held[i]);
    if (merger->strangers > 0)
        pc_capture_warn(capture, PC_WARN_SKIPPED_ROWS,
                        "%zu dispatches with counters are of kernels that the trace beside them "
                        "lacks, and were left out",
                        merger->strangers);
}

/* Statistics repeat what a trace says. */
static void merge_summaries(struct merger *merger)
{
    struct pc_builder *builder = merger->builder;
    const struct pc_amd_reading *amd = pc_amd_state(builder);
    bool has_copies = builder->capture->transfer_count > 0, has_dispatches = false;

    for (size_t i = 0; i < builder->capture->launch_count; i++)
        has_dispatches |= merger->rows[i].held == NONE ||
                          !amd->sources[amd->held[merger->rows[i].held].source].is_summary;
    for (const struct pc_amd_held *held = amd->held; held < amd->held + amd->identities.count;
         held++) {
        const struct pc_amd_source *source = &amd->sources[held->source];
        const struct pc_launch *row = &builder->capture->launches[held->position];

        if (!source->is_summary)
            continue;
        merger->rows[held->position].is_dropped = row->is_transfer ? has_copies : has_dispatches;
        if (merger->rows[held->position].is_dropped)
            continue;
        /* The shares are printed to two decimals or more. */
        if (source->percent < 99)
            pc_capture_warn(builder->capture, PC_WARN_TRUNCATED_CAPTURE,
                            "the rows of the statistics add up to %.0f%% of the time, so others "
                            "are missing",
                            source->percent);

        struct pc_transfer *transfer =
            row->is_transfer ? pc_amd_transfer_kind(builder, row->name, strlen(row->name)) : NULL;
        if (transfer) {
            transfer->count += row->count;
            pc_record_add(&transfer->total_ns, held->total_ns);
        }
    }
}

/* A table with a row for each counter can be cut between two rows of its last dispatch. */
static void check_last_dispatches(struct pc_builder *builder)
{
    const struct pc_amd_reading *amd = pc_amd_state(builder);
    uint32_t fewest = NONE, last = NONE;

    for (uint32_t i = 0; i < amd->identities.count; i++) {
        if (amd->held[i].counters > 0) {
            fewest = last < fewest ? last : fewest;
            last = amd->held[i].counters;
        }
        if (i + 1 < amd->identities.count && amd->held[i + 1].source == amd->held[i].source)
            continue;
        if (fewest != NONE && last < fewest)
            pc_capture_warn(builder->capture, PC_WARN_TRUNCATED_CAPTURE,
                            "the last dispatch has %u of %u counters, so the file is cut short and "
                            "later dispatches may be missing",
                            last, fewest);
        fewest = last = NONE;
    }
}

static void keep_the_rest(struct merger *merger)
{
    struct pc_capture *capture = merger->builder->capture;
    const struct pc_amd_reading *amd = pc_amd_state(merger->builder);
    size_t kept = 0;

    for (size_t i = 0; i < capture->launch_count; i++) {
        struct pc_launch *launch = &capture->launches[i];
        const struct row *row = &merger->rows[i];

        if (row->is_dropped)
            continue;
        if (row->held != NONE) {
            const struct pc_amd_held *held = &amd->held[row->held];

            if (held->timed_passes > 0)
                launch->metrics[0].value = held->total_ns / held->timed_passes;
            capture->timeline.lacks_starts = true;
        }
        launch->id -= (long long)(i - kept);
        capture->launches[kept++] = *launch;
    }
    capture->launch_count = kept;
}

int pc_amd_merge_passes(struct pc_builder *builder, struct pc_error *err)
{
    const struct pc_amd_reading *amd = pc_amd_state(builder);
    struct pc_capture *capture = builder->capture;
    struct merger merger = {.builder = builder};

    if (capture->tool != PC_TOOL_ROCPROF)
        return 0;
    if (amd->format)
        capture->format = amd->format;
    if (amd->identities.count == 0)
        return 0;
    merger.rows = pc_arena_array(&merger.arena, capture->launch_count, sizeof *merger.rows);
    if (merger.rows) {
        for (size_t i = 0; i < capture->launch_count; i++)
            merger.rows[i] = (struct row){.next = NONE, .held = NONE};
        for (uint32_t i = 0; i < amd->identities.count; i++)
            merger.rows[amd->held[i].position].held = i;
        check_last_dispatches(builder);
        merge_summaries(&merger);
        merge_passes(&merger);
        keep_the_rest(&merger);
    }

    int result = pc_arena_check(&merger.arena, err);
    pc_arena_release(&merger.arena);
    return result < 0 ? -1 : pc_builder_check(builder, err);
}
