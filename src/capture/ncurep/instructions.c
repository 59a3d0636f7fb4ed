/* Per-instruction metrics are lists keyed by address. They differ in length, so are joined on it.
 */
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"
#include "capture/ncurep/reader.h"

#define STALL_PREFIX "smsp__pcsamp_warps_issue_stalled_"

enum { KERNEL_MANGLED = 5, KERNEL_MODULE = 15, MODULE_KEY = 1 };
enum { METRIC_INSTANCE = 3, INSTANCE_KEY = 1, INSTANCE_VALUE = 2 };
enum { MOST_INSTRUCTIONS = 1 << 20 };

/* Below these come the stall reasons. From SPACE on, a value alone does not earn a place. */
enum column {
    SECTORS = PC_MOST_STALLS,
    EXCESS_SECTORS,
    LOCAL_SECTORS,
    WAVEFRONTS,
    EXCESS_WAVEFRONTS,
    SPACE,
    ACCESS,
    EXECUTED,
    THREADS_EXECUTED,
    ENTRY,
};

int pc_instruction_column(struct pc_capture *capture, const char *metric)
{
    static const struct {
        const char *name, *old_name;
        enum column column;
    } columns[] = {
        {"memory_l2_theoretical_sectors_global", "memory_l2_sectors_global", SECTORS},
        {"derived__memory_l2_theoretical_sectors_global_excessive",
         "derived__memory_l2_sectors_global_excessive", EXCESS_SECTORS},
        {"memory_l2_theoretical_sectors_local", "memory_l2_sectors_local", LOCAL_SECTORS},
        {"memory_l1_wavefronts_shared", "memory_l1_sectors_shared", WAVEFRONTS},
        {"derived__memory_l1_wavefronts_shared_excessive",
         "derived__memory_l1_sectors_shared_excessive", EXCESS_WAVEFRONTS},
        {"memory_type", NULL, SPACE},
        {"memory_access_type", NULL, ACCESS},
        {"inst_executed", NULL, EXECUTED},
        {"thread_inst_executed_true", NULL, THREADS_EXECUTED},
        {"launch__function_pcs", NULL, ENTRY},
    };

    for (size_t i = 0; i < PC_COUNT(columns); i++)
        if (pc_equal(metric, columns[i].name) || pc_equal(metric, columns[i].old_name))
            return (int)columns[i].column;
    /* The "not issued" samples are among the others. */
    if (!pc_starts_with(metric, STALL_PREFIX) || pc_ends_with(metric, "_not_issued"))
        return -1;

    const char *reason = metric + strlen(STALL_PREFIX);
    size_t place = 0;
    while (place < capture->stall_count && capture->stall_names[place] != reason)
        place++;
    if (place == PC_MOST_STALLS)
        return -1;
    capture->stall_names[place] = reason;
    capture->stall_count += place == capture->stall_count;
    return (int)place;
}

struct joined {
    struct pc_arena scratch;
    struct pc_names addresses; /* an address's id is its instruction's position */
    struct pc_instruction *instructions;
    size_t capacity;
    uint64_t entry;
};

/* A Value has one field, whatever its type. */
static struct pc_field value_in(struct pc_span instance, uint64_t number)
{
    struct pc_span value = pc_span_field(instance, number).bytes;
    struct pc_field field;

    return pc_span_next(&value, &field) ? field : (struct pc_field){0};
}

static void add_value(struct pc_counts *counts, int column, double value)
{
    static const size_t sums[] = {
        [SECTORS] = offsetof(struct pc_counts, sectors),
        [EXCESS_SECTORS] = offsetof(struct pc_counts, excess_sectors),
        [LOCAL_SECTORS] = offsetof(struct pc_counts, local_sectors),
        [WAVEFRONTS] = offsetof(struct pc_counts, wavefronts),
        [EXCESS_WAVEFRONTS] = offsetof(struct pc_counts, excess_wavefronts),
        [EXECUTED] = offsetof(struct pc_counts, executed),
        [THREADS_EXECUTED] = offsetof(struct pc_counts, threads_executed),
    };
    uint32_t whole = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX;

    if (column < PC_MOST_STALLS) {
        counts->samples += whole;
        counts->stalls[column] = whole;
    } else if (column == SPACE) {
        counts->spaces |= whole;
    } else if (column == ACCESS) {
        counts->accesses |= whole;
    } else {
        *(double *)((char *)counts + sums[column]) += value;
    }
}

static int add_instruction(struct joined *joined, uint64_t address, uint32_t *id,
                           struct pc_error *err)
{
    if (joined->addresses.count == MOST_INSTRUCTIONS)
        return pc_fail(err, PC_EINPUT, "a kernel in the report has over %d instructions",
                       MOST_INSTRUCTIONS);
    if (pc_array_reserve(&joined->instructions, &joined->capacity, joined->addresses.count + 1,
                         sizeof *joined->instructions, err) < 0)
        return -1;
    *id = pc_names_add(&joined->addresses, &joined->scratch, (char *)&address, sizeof address);
    if (*id == PC_NO_NAME)
        return pc_fail_memory(err);
    joined->instructions[*id] = (struct pc_instruction){.offset = address};
    return 0;
}

static int join_list(struct joined *joined, struct pc_instruction_list list, struct pc_error *err)
{
    if (list.sums_to_zero && list.column < SPACE)
        return 0;
    for (struct pc_field instance; pc_span_next_of(&list.metric, METRIC_INSTANCE, &instance);) {
        struct pc_field field = value_in(instance.bytes, INSTANCE_VALUE);
        double value = field.type == PC_WIRE_VARINT ? (double)field.value : pc_field_real(&field);

        if (list.column == ENTRY) {
            joined->entry = field.value;
            break;
        }
        if (!(value >= 1 && value < 0x1p64))
            continue;

        uint64_t address = value_in(instance.bytes, INSTANCE_KEY).value;
        uint32_t id = pc_names_find(&joined->addresses, (char *)&address, sizeof address);
        if (id == PC_NO_NAME && list.column < SPACE &&
            add_instruction(joined, address, &id, err) < 0)
            return -1;
        if (id != PC_NO_NAME && joined->instructions)
            add_value(&joined->instructions[id].counts, list.column, value);
    }
    return 0;
}

static int by_address(const void *a, const void *b)
{
    const struct pc_instruction *x = a, *y = b;

    return (x->offset > y->offset) - (x->offset < y->offset);
}

static int join_lists(struct pc_ncurep_reader *reader, struct joined *joined, struct pc_error *err)
{
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < reader->list_count; i++)
            if ((reader->lists[i].column >= SPACE) == pass &&
                join_list(joined, reader->lists[i], err) < 0)
                return -1;
    return 0;
}

static int keep_instructions(struct pc_ncurep_reader *reader, struct pc_launch *launch,
                             struct pc_span result, const struct joined *joined,
                             struct pc_error *err)
{
    size_t count = joined->addresses.count, size;
    struct pc_instruction *kept =
        pc_arena_array(&reader->builder->capture->arena, count, sizeof *kept);

    if (!kept)
        return pc_fail_memory(err);
    memcpy(kept, joined->instructions, count * sizeof *kept);
    qsort(kept, count, sizeof *kept, by_address);
    launch->instructions = kept;
    launch->instruction_count = count;

    uint64_t key = pc_span_field(pc_span_field(result, KERNEL_MODULE).bytes, MODULE_KEY).value;
    const char *symbol = pc_span_peek(pc_span_field(result, KERNEL_MANGLED).bytes, &size);
    symbol = pc_builder_text(reader->builder, symbol, size);
    return pc_ncurep_locate(reader, key, symbol, joined->entry, kept, count, err);
}

int pc_ncurep_read_instructions(struct pc_ncurep_reader *reader, struct pc_launch *launch,
                                struct pc_span result, struct pc_error *err)
{
    struct joined joined = {0};
    int status = join_lists(reader, &joined, err);

    if (status == 0 && joined.instructions)
        status = keep_instructions(reader, launch, result, &joined, err);
    free(joined.instructions);
    pc_arena_release(&joined.scratch);
    return status < 0 ? -1 : pc_builder_check(reader->builder, err);
}
