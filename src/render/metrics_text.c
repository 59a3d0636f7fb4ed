#include <math.h>
#include <string.h>

#include "render/capture_parts.h"
#include "render/metrics.h"
#include "render/table.h"
#include "render/units.h"

enum { LONGEST_TEXT_VALUE = 40 };

/* Whole numbers in full; others to two decimals, or three digits when they are small. */
static struct pc_short_text value_text(double value)
{
    struct pc_short_text out = {"n/a"};

    if (fabs(value) >= 1e18 || (value != 0 && fabs(value) < 1))
        pc_format(out.text, sizeof out.text, "%.3g", value);
    else if (value == floor(value) || fabs(value) >= 1e9)
        pc_format(out.text, sizeof out.text, "%lld", llround(value));
    else if (!isnan(value))
        pc_format(out.text, sizeof out.text, "%.2f", value);
    return out;
}

static void separate(struct pc_metrics_output *out)
{
    if (out->started)
        putc('\n', out->term->stream);
    out->started = true;
}

static int print_shape(struct pc_metrics_output *out, const struct pc_capture *capture,
                       struct pc_error *err)
{
    struct pc_table table = PC_TABLE("lrrrr");

    if (out->benchmark >= 0) {
        separate(out);
        pc_print_benchmark_heading(out->term, out->benchmark, out->spec);
        out->started = false;
    }
    if (capture->transfer_count == 0)
        return 0;
    separate(out);
    pc_table_cells(&table, "transfer", "count", "bytes", "time", "rate", NULL);
    for (size_t i = 0; i < capture->transfer_count; i++) {
        const struct pc_transfer *transfer = &capture->transfers[i];
        double rate = transfer->total_ns > 0 ? transfer->bytes / transfer->total_ns * 1e9 : NAN;

        pc_table_cells(&table, transfer->name, value_text((double)transfer->count).text,
                       pc_bytes_text(transfer->bytes).text,
                       pc_duration_text(transfer->total_ns).text, pc_scaled_text(rate, "B/s").text,
                       NULL);
    }
    return pc_table_print(&table, out->term, 0, err);
}

static void print_heading(struct pc_term *term, const struct pc_launch *launch)
{
    const long long *grid = launch->grid, *block = launch->block;

    pc_term_style(term, PC_BOLD);
    pc_print_inline(term, launch->short_name);
    pc_term_style(term, PC_PLAIN);
    if (launch->count == 1)
        pc_print(term, "  launch %lld", launch->id);
    else
        pc_print(term, "  mean of %lld", launch->count);
    if (!isnan(launch->duration_ns))
        pc_print(term, ", %s", pc_duration_text(launch->duration_ns).text);
    if (grid[0] > 0)
        pc_print(term, ", grid %lldx%lldx%lld, block %lldx%lldx%lld", grid[0], grid[1], grid[2],
                 block[0], block[1], block[2]);
    if (launch->device) {
        pc_print(term, ", ");
        pc_print_inline(term, launch->device);
    }
    pc_print(term, "\n");
}

static void print_messages(struct pc_term *term, const struct pc_launch *launch)
{
    for (size_t i = 0; i < launch->message_count; i++) {
        const struct pc_message *message = &launch->messages[i];

        pc_print_styled(term, PC_YELLOW, "  %s ", pc_message_type_name(message->type));
        pc_print_inline(term, *message->rule ? message->rule : message->section);
        if (!isnan(message->speedup_pct))
            pc_print(term, " (estimated %s speedup %.3g%%)",
                     message->speedup_is_global ? "global" : "local", message->speedup_pct);
        pc_print(term, "\n      ");
        pc_print_wrapped(term, 6, 6, message->text);
    }
}

static int print_launch(struct pc_metrics_output *out, const struct pc_metric_row *row,
                        struct pc_error *err)
{
    struct pc_table table = PC_TABLE("lrl");

    separate(out);
    print_heading(out->term, row->launch);
    if (row->count > 0)
        pc_table_cells(&table, "metric", "value", "unit", NULL);
    for (size_t i = 0; i < row->count; i++) {
        const struct pc_metric *metric = &row->metrics[i];
        struct pc_short_text value = value_text(metric->value);
        char marked[64];

        if (metric->text && !pc_copy(value.text, LONGEST_TEXT_VALUE, metric->text))
            pc_copy(value.text + strlen(value.text), sizeof "...", "...");
        if (metric->derived)
            pc_format(marked, sizeof marked, "%s%s*", metric->unit, *metric->unit ? " " : "");
        out->any_derived = out->any_derived || metric->derived;
        pc_table_cells(&table, metric->name, value.text, metric->derived ? marked : metric->unit,
                       NULL);
    }
    if (pc_table_print(&table, out->term, 2, err) < 0)
        return -1;
    print_messages(out->term, row->launch);
    return 0;
}

static void print_end(struct pc_metrics_output *out)
{
    if (out->any_derived)
        pc_print_styled(out->term, PC_DIM, "\n* derived from other metrics\n");
}

const struct pc_metrics_format pc_metrics_text = {print_shape, print_launch, print_end};
