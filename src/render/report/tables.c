#include "render/report/tables.h"

#include "render/page/units.h"
#include "render/report/words.h"

struct pc_phrase pc_kernel_anchor(int position, size_t rank)
{
    struct pc_phrase out = {""};

    pc_phrase_join(&out, "", "k%d-%zu", position, rank);
    return out;
}

struct pc_table pc_times_table(const struct pc_shape_diagnosis *shape, int position, size_t listed)
{
    static const struct pc_column columns[] = {
        /* The roofline's points have these numbers. */
        {.title = "#", .kind = PC_COLUMN_NUMBER, .only_in = PC_IN_HTML},
        {.title = "Kernel", .kind = PC_COLUMN_NAME},
        {.title = "Calls", .kind = PC_COLUMN_NUMBER, .is_minor = true},
        {.title = "Time", .kind = PC_COLUMN_NUMBER},
        {.title = "Share", .kind = PC_COLUMN_NUMBER},
        {.title = "", .kind = PC_COLUMN_BAR, .only_in = PC_IN_TEXT | PC_IN_HTML},
        {.title = "Bound", .is_minor = true},
        {.title = "First finding", .kind = PC_COLUMN_ID, .is_minor = true},
    };
    struct pc_table table = PC_TABLE(columns);

    for (size_t i = 0; i < listed; i++) {
        const struct pc_kernel_diagnosis *kernel = &shape->kernels[i];
        struct pc_phrase anchor = pc_kernel_anchor(position, i + 1);

        pc_table_cell(&table, "%zu", i + 1);
        pc_table_add(&table,
                     (struct pc_table_cell){.text = kernel->short_name, .anchor = anchor.text});
        pc_table_cell(&table, "%lld", kernel->launches);
        pc_table_text(&table, pc_duration_text(kernel->duration_ns).text);
        pc_table_text(&table, pc_percent_text(100 * kernel->time_share).text);
        pc_table_add(&table, (struct pc_table_cell){.bars = {kernel->time_share}});
        pc_table_text(&table, pc_bound_name(kernel->bound));
        pc_table_text(&table, kernel->finding_count > 0 ? kernel->findings[0].id : NULL);
    }
    return table;
}

struct pc_phrase pc_unlisted_kernels(const struct pc_shape_diagnosis *shape, size_t listed)
{
    struct pc_phrase out = {""};
    double share = 0;

    for (size_t i = listed; i < shape->kernel_count; i++)
        share += shape->kernels[i].time_share;
    if (listed < shape->kernel_count)
        pc_phrase_join(&out, "", "and %zu more, with %s", shape->kernel_count - listed,
                       pc_share_text(shape->kernels, share).text);
    return out;
}

struct pc_table pc_transfers_table(const struct pc_shape_diagnosis *shape)
{
    static const struct pc_column columns[] = {
        {.title = "Transfer", .kind = PC_COLUMN_NAME},
        {.title = "Count", .kind = PC_COLUMN_NUMBER},
        {.title = "Time", .kind = PC_COLUMN_NUMBER},
        {.title = "Bytes", .kind = PC_COLUMN_NUMBER},
        {.title = "Rate", .kind = PC_COLUMN_NUMBER, .is_minor = true},
    };
    struct pc_table table = PC_TABLE(columns);

    for (size_t i = 0; i < shape->transfer_count; i++) {
        const struct pc_transfer *transfer = &shape->transfers[i];

        pc_table_text(&table, transfer->name);
        pc_table_cell(&table, "%lld", transfer->count);
        pc_table_text(&table, pc_duration_text(transfer->total_ns).text);
        pc_table_text(&table, pc_bytes_text(transfer->bytes).text);
        pc_table_text(&table,
                      pc_scaled_text(transfer->bytes / transfer->total_ns * 1e9, "B/s").text);
    }
    return table;
}
