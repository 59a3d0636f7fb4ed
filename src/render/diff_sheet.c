/* What a diff says to people, and in which order. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "render/change.h"
#include "render/diff.h"
#include "render/figures.h"
#include "render/units.h"

enum { LISTED_KERNELS = 20, EXPLAINED_KERNELS = 3, BRIEF_COUNTERS = 5, TRIPS_NAMED = 3 };

/* A kernel after the first is explained if it moved the shape's time by this share. */
#define NOTABLE 0.03

struct sheet {
    struct pc_term *term;
    const struct pc_sheet_format *format;
    const struct pc_diff *diff;
    struct pc_sheet_table table;
    size_t capacity;
    struct pc_arena arena;
};

static void add(struct sheet *sheet, struct pc_sheet_cell cell)
{
    struct pc_sheet_table *table = &sheet->table;
    struct pc_error ignored;

    cell.text = pc_arena_copy(&sheet->arena, cell.text ? cell.text : "");
    if (pc_array_reserve(&table->cells, &sheet->capacity, table->count + 1, sizeof cell, &ignored) <
        0)
        sheet->arena.failed = true;
    else
        table->cells[table->count++] = cell;
}

static void add_text(struct sheet *sheet, const char *text)
{
    add(sheet, (struct pc_sheet_cell){.text = text});
}

static void add_bars(struct sheet *sheet, const double values[PC_SIDES], double full)
{
    add(sheet, (struct pc_sheet_cell){.bars = {values[PC_BEFORE] / full, values[PC_AFTER] / full}});
}

static void start_table(struct sheet *sheet, const char *columns, const char *const *titles)
{
    sheet->table.columns = columns;
    sheet->table.count = 0;
    for (size_t i = 0; columns[i]; i++)
        add_text(sheet, titles[i]);
}

static void end_table(struct sheet *sheet)
{
    if (!sheet->arena.failed)
        sheet->format->table(sheet->term, &sheet->table);
}

static struct pc_short_text amount_text(double value, const char *unit)
{
    if (pc_equal(unit, "%"))
        return pc_percent_text(value);
    if (pc_equal(unit, "ns"))
        return pc_duration_text(value);
    if (pc_equal(unit, "hz"))
        return pc_scaled_text(value, "Hz");
    if (pc_starts_with(unit, "byte"))
        return pc_scaled_text(value, pc_equal(unit, "byte/s") ? "B/s" : "B");
    return fabs(value) < 1e5 ? pc_figure_text(value) : pc_scaled_text(value, "");
}

struct pc_phrase pc_trip_text(const struct pc_gate_trip *trip)
{
    const double *values = trip->values;
    char shape[32] = "", launch[48] = "", change[64] = "";
    bool compares = !isnan(values[PC_BEFORE]);
    struct pc_phrase out;

    if (!trip->shape)
        pc_copy(shape, sizeof shape, "the geometric mean");
    else if (trip->shape->index >= 0)
        pc_format(shape, sizeof shape, "benchmark %d%s", trip->shape->index,
                  trip->kernel ? ", " : "");
    else if (!trip->kernel)
        pc_copy(shape, sizeof shape, "the capture");
    if (trip->launch > 0)
        pc_format(launch, sizeof launch, " (launch %zu)", trip->launch);
    if (compares)
        pc_format(change, sizeof change, " (%s)",
                  pc_change_text(pc_ratio(values[PC_BEFORE], values[PC_AFTER])).text);
    pc_format(out.text, sizeof out.text, "%s%s%s: %s%s%s%s", shape,
              trip->kernel ? trip->kernel : "", launch,
              compares ? amount_text(values[PC_BEFORE], trip->unit).text : "",
              compares ? " → " : "", amount_text(values[PC_AFTER], trip->unit).text, change);
    return out;
}

static const char *source_name(struct sheet *sheet, const struct pc_diff_source *source)
{
    struct pc_arena *arena = &sheet->arena;
    const char *name =
        source->run_id ? pc_arena_printf(arena, "@%lld", source->run_id) : source->path;

    if (source->submission)
        name = pc_arena_printf(arena, "%s (%s)", source->submission, name);
    return source->note ? pc_arena_printf(arena, "%s: %s", name, source->note) : name;
}

static void put_head(struct sheet *sheet)
{
    const struct pc_diff_source *sources = sheet->diff->sources;
    const struct pc_diff_source *named =
        &sources[sources[PC_AFTER].leaderboard ? PC_AFTER : PC_BEFORE];
    const char *title = named->leaderboard ? named->leaderboard : "Comparison";

    if (named->gpu)
        title = pc_arena_printf(&sheet->arena, "%s on %s", title, named->gpu);
    sheet->format->begin(sheet->term, title);
    for (int side = 0; side < PC_SIDES; side++)
        sheet->format->field(sheet->term, pc_side_names[side], source_name(sheet, &sources[side]));
}

static struct pc_sheet_cell verdict_of(struct sheet *sheet, const struct pc_time_change *time)
{
    if (time->certainty == PC_WITHIN_NOISE)
        return (struct pc_sheet_cell){.text = pc_arena_printf(&sheet->arena, "%s, within noise",
                                                              pc_change_text(time->ratio).text),
                                      .style = PC_DIM};
    return (struct pc_sheet_cell){
        .text = pc_arena_copy(&sheet->arena, pc_speedup_text(time->ratio).text),
        .style = pc_speedup_style(time->ratio)};
}

static void put_lead(struct sheet *sheet)
{
    const struct pc_diff *diff = sheet->diff;
    const struct pc_time_change *mean = &diff->geomean;
    struct pc_sheet_cell verdict = verdict_of(sheet, mean);
    const char *about =
        pc_arena_printf(&sheet->arena, "%s → %s", pc_duration_text(mean->ns[PC_BEFORE]).text,
                        pc_duration_text(mean->ns[PC_AFTER]).text);

    if (diff->timed_count > 1)
        about = pc_arena_printf(&sheet->arena, "%s, the geometric mean of %zu shapes", about,
                                diff->timed_count);
    if (diff->is_narrowed)
        about = pc_arena_printf(&sheet->arena, "%s, for the chosen kernels", about);
    if (diff->timed_count == 0)
        sheet->format->lead(sheet->term, PC_PLAIN, "No times", "one side lacks kernel durations");
    else if (mean->certainty == PC_WITHIN_NOISE)
        sheet->format->lead(sheet->term, PC_PLAIN, "Within noise", about);
    else
        sheet->format->lead(sheet->term, verdict.style, verdict.text, about);
}

static struct pc_short_text side_time(const struct pc_measured *side)
{
    if (!side)
        return (struct pc_short_text){"not run"};
    return side->error ? (struct pc_short_text){"no result"}
                       : pc_timing_text(side->time_ns, side->err_ns);
}

static void put_times(struct sheet *sheet)
{
    start_table(sheet, "rcbrrr", (const char *[]){"#", "Shape", "", "Before", "After", "Change"});
    for (size_t i = 0; i < sheet->diff->shape_count; i++) {
        const struct pc_shape_change *shape = &sheet->diff->shapes[i];

        if (shape->is_left_out)
            continue;
        add_text(sheet, shape->index < 0 ? "" : pc_figure_text(shape->index).text);
        add_text(sheet, shape->spec);
        add_bars(sheet, shape->time.ns, fmax(shape->time.ns[PC_BEFORE], shape->time.ns[PC_AFTER]));
        for (int side = 0; side < PC_SIDES; side++)
            add_text(sheet, side_time(shape->sides[side]).text);
        add(sheet, verdict_of(sheet, &shape->time));
    }
    end_table(sheet);
}

static const char *gate_text(struct sheet *sheet, const struct pc_gate *gate)
{
    struct pc_arena *arena = &sheet->arena;
    const char *text = "";

    for (size_t i = 0; i < gate->tripped && i < TRIPS_NAMED; i++)
        text = pc_arena_printf(arena, "%s%s%s", text, i ? "; " : "",
                               pc_trip_text(&gate->trips[i]).text);
    if (gate->tripped > TRIPS_NAMED)
        text = pc_arena_printf(arena, "%s; and %zu more", text, gate->tripped - TRIPS_NAMED);
    if (!gate->problem)
        return text;
    return pc_arena_printf(arena, "%s%s%s", text, *text ? "; besides, " : "", gate->problem);
}

static void put_checks(struct sheet *sheet)
{
    static const struct pc_sheet_cell labels[] = {
        [PC_GATE_PASSED] = {.text = "passed", .style = PC_GREEN},
        [PC_GATE_NOT_JUDGED] = {.text = "not judged", .style = PC_YELLOW},
        [PC_GATE_TRIPPED] = {.text = "tripped", .style = PC_RED}};
    const struct pc_diff *diff = sheet->diff;

    if (diff->warning_count + diff->gate_count > 0)
        pc_print(sheet->term, "\n");
    for (size_t i = 0; i < diff->warning_count; i++)
        sheet->format->remark(sheet->term, PC_YELLOW, "warning", diff->warnings[i].id,
                              diff->warnings[i].message);
    for (size_t i = 0; i < diff->gate_count; i++) {
        const struct pc_sheet_cell *label = &labels[pc_gate_status(&diff->gates[i])];

        sheet->format->remark(sheet->term, label->style, label->text, diff->gates[i].rule,
                              gate_text(sheet, &diff->gates[i]));
    }
}

static struct pc_time_change kernel_time(const struct pc_kernel_diagnosis *before,
                                         const struct pc_kernel_diagnosis *after)
{
    struct pc_time_change time = {
        .ns = {before ? before->duration_ns : NAN, after ? after->duration_ns : NAN}};

    time.ratio = time.ns[PC_AFTER] / time.ns[PC_BEFORE];
    return time;
}

static void add_kernel_row(struct sheet *sheet, const struct pc_kernel_change *kernel, double full)
{
    const struct pc_kernel_diagnosis *before = kernel->sides[PC_BEFORE],
                                     *after = kernel->sides[PC_AFTER];
    struct pc_time_change time = kernel_time(before, after);
    long long launches = pc_changed_kernel(kernel)->launches;

    add_text(sheet, pc_changed_kernel(kernel)->short_name);
    add_bars(sheet, time.ns, full);
    if (before && before->launches != launches)
        add_text(sheet, pc_arena_printf(&sheet->arena, "%lld → %lld", before->launches, launches));
    else
        add_text(sheet, pc_arena_printf(&sheet->arena, "%lld", launches));
    for (int side = 0; side < PC_SIDES; side++)
        add_text(sheet, pc_duration_text(time.ns[side]).text);
    if (before && after)
        add(sheet, verdict_of(sheet, &time));
    else
        add(sheet, (struct pc_sheet_cell){.text = after ? "added" : "removed", .style = PC_CYAN});
}

static void put_kernel_table(struct sheet *sheet, const struct pc_shape_change *shape)
{
    struct pc_time_change longest =
        kernel_time(shape->kernels[0].sides[PC_BEFORE], shape->kernels[0].sides[PC_AFTER]);
    size_t hidden = 0, singles = 0;

    start_table(sheet, "cbwrrr",
                (const char *[]){"Kernel", "", "Calls", "Before", "After", "Change"});
    for (size_t i = 0; i < shape->kernel_count; i++) {
        const struct pc_kernel_change *kernel = &shape->kernels[i];
        bool is_single = !kernel->sides[PC_BEFORE] || !kernel->sides[PC_AFTER];

        if (i < LISTED_KERNELS || (is_single && singles++ < LISTED_KERNELS))
            add_kernel_row(sheet, kernel, fmax(longest.ns[PC_BEFORE], longest.ns[PC_AFTER]));
        else
            hidden++;
    }
    end_table(sheet);
    if (hidden > 0)
        sheet->format->note(
            sheet->term,
            pc_arena_printf(&sheet->arena, "And %zu shorter kernels, which --json lists.", hidden));
}

static void put_transfers(struct sheet *sheet, const struct pc_shape_change *shape)
{
    start_table(sheet, "cwrrr", (const char *[]){"Transfer", "Bytes", "Before", "After", "Change"});
    for (size_t i = 0; i < shape->transfer_count; i++) {
        const double *ns = shape->transfers[i].total_ns, *bytes = shape->transfers[i].bytes;

        add_text(sheet, shape->transfers[i].name);
        add_text(sheet,
                 pc_arena_printf(&sheet->arena, "%s → %s", pc_bytes_text(bytes[PC_BEFORE]).text,
                                 pc_bytes_text(bytes[PC_AFTER]).text));
        for (int side = 0; side < PC_SIDES; side++)
            add_text(sheet, pc_duration_text(ns[side]).text);
        add(sheet,
            verdict_of(sheet, &(struct pc_time_change){.ratio = ns[PC_AFTER] / ns[PC_BEFORE]}));
    }
    end_table(sheet);
}

static void put_counters(struct sheet *sheet, const struct pc_kernel_change *kernel, size_t most)
{
    start_table(sheet, "lbrrr", (const char *[]){"Counter", "", "Before", "After", "Change"});
    for (size_t i = 0; i < kernel->counter_count && i < most; i++) {
        const struct pc_counter_change *counter = &kernel->counters[i];
        double before = counter->values[PC_BEFORE], after = counter->values[PC_AFTER];
        bool is_share = pc_equal(counter->unit, "%");

        add_text(sheet, counter->label);
        add_bars(sheet, counter->values, is_share ? 100 : fmax(before, after));
        for (int side = 0; side < PC_SIDES; side++)
            add_text(sheet, amount_text(counter->values[side], counter->unit).text);
        if (is_share)
            add_text(sheet, pc_arena_printf(&sheet->arena, "%+.*f pts", fabs(after - before) < 1,
                                            after - before));
        else
            add_text(sheet, pc_change_text(counter->ratio).text);
    }
    end_table(sheet);
}

/* To reach a roof of the hardware is good news, and to leave one is not. */
static void put_findings(struct sheet *sheet, const struct pc_finding_list *list, const char *label,
                         enum pc_style for_faults, enum pc_style for_roofs)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct pc_finding *finding = list->items[i];
        const char *text = for_faults == PC_DIM ? "" : finding->summary;

        if (for_faults == PC_RED && finding->line_count > 0 && !isnan(finding->stake))
            text = pc_arena_printf(&sheet->arena, "%s At %s.", text,
                                   pc_line_place(finding->lines).text);
        sheet->format->remark(sheet->term, isnan(finding->stake) ? for_roofs : for_faults, label,
                              finding->id, text);
    }
}

static const struct pc_kernel_diagnosis *forerunner(const struct pc_kernel_change *kernel)
{
    return kernel->replaces ? kernel->replaces : kernel->sides[PC_BEFORE];
}

static const char *kernel_facts(struct sheet *sheet, const struct pc_kernel_change *kernel)
{
    const struct pc_kernel_diagnosis *before = forerunner(kernel), *after = kernel->sides[PC_AFTER];
    struct pc_arena *arena = &sheet->arena;

    if (!before || !after)
        return pc_arena_printf(arena, "%s, %s", after ? "added" : "removed",
                               pc_duration_text(pc_changed_kernel(kernel)->duration_ns).text);

    const char *facts =
        pc_arena_printf(arena, "%s → %s", pc_duration_text(before->duration_ns).text,
                        pc_duration_text(after->duration_ns).text);
    if (kernel->replaces)
        facts = pc_arena_printf(arena, "in place of %s, %s", before->short_name, facts);
    if (before->bound == after->bound || before->bound == PC_BOUND_UNKNOWN ||
        after->bound == PC_BOUND_UNKNOWN)
        return facts;
    return pc_arena_printf(arena, "%s, %s-bound → %s-bound", facts, pc_bound_name(before->bound),
                           pc_bound_name(after->bound));
}

static void put_kernel(struct sheet *sheet, const struct pc_kernel_change *kernel)
{
    bool in_depth = sheet->diff->shape_count == 1 || sheet->format == &pc_sheet_html;

    sheet->format->open(sheet->term, pc_changed_kernel(kernel)->short_name,
                        kernel_facts(sheet, kernel));
    put_findings(sheet, &kernel->gone, "went", PC_GREEN, PC_PLAIN);
    put_findings(sheet, &kernel->come, "came", PC_RED, PC_GREEN);
    put_findings(sheet, &kernel->kept, "stays", PC_DIM, PC_DIM);
    if (kernel->counter_count > 0)
        put_counters(sheet, kernel, in_depth ? PC_MOST_COUNTER_CHANGES : BRIEF_COUNTERS);
    if (sheet->format->close)
        sheet->format->close(sheet->term);
}

static bool has_news(const struct pc_kernel_change *kernel)
{
    return kernel->gone.count + kernel->come.count + kernel->counter_count > 0;
}

static double time_moved(const struct pc_kernel_change *kernel)
{
    struct pc_time_change time = kernel_time(forerunner(kernel), kernel->sides[PC_AFTER]);

    return fabs(fmax(time.ns[PC_AFTER], 0) - fmax(time.ns[PC_BEFORE], 0));
}

static int by_time_moved(const void *a, const void *b)
{
    const struct pc_kernel_change *x = *(const struct pc_kernel_change *const *)a;
    const struct pc_kernel_change *y = *(const struct pc_kernel_change *const *)b;

    return time_moved(x) > time_moved(y)   ? -1
           : time_moved(x) < time_moved(y) ? 1
                                           : (x > y) - (x < y);
}

/* Those that moved the time most; and all that were asked for by name. */
static void put_kernels(struct sheet *sheet, const struct pc_shape_change *shape)
{
    const struct pc_kernel_change **order =
        pc_arena_array(&sheet->arena, shape->kernel_count + 1, sizeof *order);
    double notable = NOTABLE * fmax(shape->time.ns[PC_BEFORE], shape->time.ns[PC_AFTER]);
    size_t count = 0;

    if (!order)
        return;
    for (size_t i = 0; i < shape->kernel_count; i++)
        if (has_news(&shape->kernels[i]))
            order[count++] = &shape->kernels[i];
    qsort(order, count, sizeof *order, by_time_moved);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || sheet->diff->is_narrowed ||
            (i < EXPLAINED_KERNELS && !(time_moved(order[i]) < notable)))
            put_kernel(sheet, order[i]);
}

static bool has_details(const struct pc_shape_change *shape)
{
    return shape->kernel_count > 1 || shape->transfer_count > 0 ||
           (shape->kernel_count == 1 && has_news(shape->kernels));
}

static void put_shape(struct sheet *sheet, const struct pc_shape_change *shape)
{
    struct pc_phrase title =
        pc_shape_title(&(struct pc_shape_diagnosis){.index = shape->index, .spec = shape->spec});

    if (*title.text)
        sheet->format->section(sheet->term, title.text);
    if (shape->kernel_count > 1)
        put_kernel_table(sheet, shape);
    if (shape->transfer_count > 0)
        put_transfers(sheet, shape);
    put_kernels(sheet, shape);
}

static void put_details(struct sheet *sheet)
{
    const struct pc_diff *diff = sheet->diff;
    size_t count = 0;

    for (size_t i = 0; i < diff->shape_count; i++)
        count += has_details(&diff->shapes[i]);

    bool folds = count > 1 && sheet->format->fold;
    if (folds)
        sheet->format->fold(sheet->term, "Kernels, findings and counters");
    for (size_t i = 0; i < diff->shape_count; i++)
        if (has_details(&diff->shapes[i]))
            put_shape(sheet, &diff->shapes[i]);
    if (folds)
        sheet->format->fold(sheet->term, NULL);
}

static void put_foot(struct sheet *sheet)
{
    const struct pc_diff *diff = sheet->diff;

    if (diff->geomean.certainty != PC_NO_ERRORS_KNOWN)
        sheet->format->note(sheet->term, "± is the standard error of a mean. A change of less "
                                         "than three standard errors is taken for noise.");
    else if (pc_has_profiled_time(&diff->diagnoses[PC_AFTER]))
        sheet->format->note(sheet->term, PC_PROFILED_TIME_NOTE);
    if (sheet->format->end)
        sheet->format->end(sheet->term);
}

int pc_diff_print(struct pc_term *term, const struct pc_diff *diff,
                  const struct pc_sheet_format *format, struct pc_error *err)
{
    struct sheet sheet = {.term = term, .format = format, .diff = diff};

    put_head(&sheet);
    put_lead(&sheet);
    if (diff->shape_count > 1 || diff->shapes[0].spec)
        put_times(&sheet);
    put_checks(&sheet);
    put_details(&sheet);
    put_foot(&sheet);

    int result = pc_arena_check(&sheet.arena, err);
    free(sheet.table.cells);
    pc_arena_release(&sheet.arena);
    return result;
}
