#include "capture/text/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "capture/labels.h"
#include "capture/text/number.h"

enum { LONGEST_LABEL = 400 };

const char *pc_values_text(struct pc_values *values, struct pc_cell cell)
{
    if (!cell.has_doubled_quotes)
        return pc_builder_text(values->builder, cell.text, cell.size);
    pc_buf_clear(&values->scratch);
    pc_cell_append(&values->scratch, cell);
    return pc_builder_text(values->builder, pc_buf_text(&values->scratch), values->scratch.size);
}

/* Whether ncu counts the metric, so that in its base unit it has no fraction. */
static bool is_count(const char *name)
{
    static const char *const names[] = {"launch__block_size", "launch__grid_size",
                                        "launch__thread_count", "gpc__cycles_elapsed.max"};

    for (size_t i = 0; i < PC_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return pc_starts_with(name, "device__") || pc_starts_with(name, "launch__shared_mem") ||
           (pc_ends_with(name, ".sum") && !strstr(name, "pct"));
}

/* Some labels spell their metric out: "Duration (gpu__time_duration.sum)", and the stall ratios. */
static const char *spelt_out(char *out, size_t size, const char *label)
{
    static const char stall[] = "Warp State (All Cycles): Stall ";
    const char *open = strrchr(label, '(');

    if (open && pc_ends_with(open, ")") && pc_cell_is_metric_name(pc_cell_of(open + 1))) {
        pc_format(out, size, "%.*s", (int)strlen(open) - 2, open + 1);
        return out;
    }
    if (!pc_starts_with(label, stall))
        return label;
    pc_format(out, size, "smsp__average_warps_issue_stalled_%s_per_issue_active.ratio",
              label + strlen(stall));
    pc_lower(out);
    for (char *space = out; (space = strchr(space, ' '));)
        *space = '_';
    return out;
}

static void work_out(struct pc_values *values, struct pc_measure *measure, const char *label,
                     struct pc_cell unit, int compute_capability)
{
    struct pc_builder *builder = values->builder;

    measure->unit = pc_unit_parse(unit.text, unit.size);

    struct pc_label_context context = {measure->unit.base, compute_capability};
    const char *known =
        builder->capture->tool == PC_TOOL_NCU ? pc_label_metric(label, &context) : NULL;
    char spelt[LONGEST_LABEL];
    const char *name = known ? known : spelt_out(spelt, sizeof spelt, label);
    measure->name = pc_builder_metric_name(builder, name, strlen(name));
    measure->is_whole =
        is_count(name) && measure->unit.exponent == 0 && measure->unit.binary_exponent == 0;
    measure->is_text = strcmp(name, "launch__tpc_enabled") == 0; /* a list, such as 0,1 */
    measure->is_sampled = strstr(name, "Triage") || pc_starts_with(name, "pmsampling:");
    if (measure->name == PC_NO_NAME)
        return;

    /* An "n/a" comes without its unit, and a later row may bring it. */
    const void **base = &builder->capture->metric_names.items[measure->name].data;
    if (!*base || !*(const char *)*base)
        *base = pc_builder_text(builder, measure->unit.base, strlen(measure->unit.base));
}

const struct pc_measure *pc_values_measure(struct pc_values *values, struct pc_cell label,
                                           struct pc_cell unit, int compute_capability)
{
    char key[LONGEST_LABEL + sizeof(struct pc_unit) + 2];
    size_t size = label.size < LONGEST_LABEL ? label.size : LONGEST_LABEL;

    unit.size = unit.size < sizeof(struct pc_unit) ? unit.size : sizeof(struct pc_unit);
    memcpy(key, label.text, size);
    key[size++] = '\0';
    key[size++] = (char)compute_capability;
    memcpy(key + size, unit.text, unit.size);

    /* The model's arena, so that its ceiling covers a file of endless labels. */
    struct pc_arena *arena = &values->builder->capture->arena;
    uint32_t id = pc_names_add(&values->measures, arena, key, size + unit.size);
    if (id == PC_NO_NAME)
        return NULL;
    if (!values->measures.items[id].data) {
        struct pc_measure *measure = pc_arena_array(arena, 1, sizeof *measure);

        if (measure)
            work_out(values, measure, key, unit, compute_capability);
        values->measures.items[id].data = measure;
    }
    return values->measures.items[id].data;
}

const struct pc_measure *pc_values_heading(struct pc_values *values, struct pc_cell heading)
{
    const char *last = heading.text + heading.size - (heading.size > 0), *open = last;
    char bracket = heading.size == 0 ? 0 : *last == ']' ? '[' : *last == ')' ? '(' : 0;

    while (bracket && open > heading.text && *open != bracket)
        open--;
    if (!bracket || open == heading.text)
        return pc_values_measure(values, heading, pc_cell_of(""), 0);
    return pc_values_measure(values, bracket == '[' ? pc_cell_trimmed(heading.text, open) : heading,
                             pc_cell_trimmed(open + 1, last), 0);
}

static char other_mark(char mark)
{
    return mark == ',' ? '.' : ',';
}

/* The file's decimal mark, or 0. `mark` is the separator of an ambiguous number. */
static char decimal_mark(struct pc_values *values, char mark, bool is_whole)
{
    struct pc_decimal_evidence *evidence = &values->evidence;

    if (is_whole && !evidence->implied)
        evidence->implied = other_mark(mark);
    if (!evidence->proven && !values->surveyed && values->survey) {
        values->surveyed = true;
        *evidence = values->survey(values->context);
    }
    if (evidence->proven)
        return evidence->proven;
    return values->never_grouped ? mark : evidence->implied;
}

static struct pc_stored_metric interpret(struct pc_values *values, const struct pc_measure *measure,
                                         struct pc_number number, struct pc_cell cell)
{
    int exponent = measure ? measure->unit.exponent : 0;

    bool shows_mark = number.mark == ',' || (number.mark && !(measure && measure->is_sampled));

    if (number.kind == PC_NUMBER_CLEAR && shows_mark) {
        if (!values->evidence.proven)
            values->evidence.proven = number.mark;
        values->conflicting |= number.mark != values->evidence.proven;
    } else if (number.kind == PC_NUMBER_AMBIGUOUS) {
        char decimal = decimal_mark(values, number.mark, measure && measure->is_whole);

        if (!values->ambiguous[0]) {
            pc_format(values->ambiguous, sizeof values->ambiguous, "%.*s", (int)cell.size,
                      cell.text);
            values->ambiguous_line = values->line;
        }
        values->unsettled += !decimal;
        if (!decimal)
            return (struct pc_stored_metric){.value = NAN};
        exponent -= decimal == number.mark ? 3 : 0;
    }

    int kibis = measure ? measure->unit.binary_exponent : 0;
    int last_digit = number.exponent + exponent + 3 * kibis;
    return (struct pc_stored_metric){.value = ldexp(pc_number_value(number, exponent), 10 * kibis),
                                     .is_rounded = last_digit != 0 && abs(last_digit) <= INT8_MAX,
                                     .last_digit = (int8_t)last_digit};
}

static struct pc_number parse(struct pc_values *values, struct pc_cell cell, bool must_be_number)
{
    struct pc_number number = pc_number_parse(cell.text, cell.size);

    if (must_be_number && number.kind == PC_NUMBER_TEXT)
        pc_capture_warn(values->builder->capture, PC_WARN_UNREADABLE_NUMBER,
                        "'%.*s' on line %lu should be a number, and counts as not measured",
                        (int)(cell.size < 60 ? cell.size : 60), cell.text, values->line);
    return number;
}

double pc_values_number(struct pc_values *values, const struct pc_measure *measure,
                        struct pc_cell cell)
{
    return interpret(values, measure, parse(values, cell, true), cell).value;
}

void pc_values_add(struct pc_values *values, struct pc_launch *launch,
                   const struct pc_measure *measure, struct pc_cell cell)
{
    if (!measure)
        return;

    struct pc_number number = parse(values, cell, measure->unit.base[0] != '\0');
    struct pc_stored_metric metric = {0};
    if (number.kind == PC_NUMBER_TEXT || (measure->is_text && number.kind != PC_NUMBER_MISSING)) {
        metric.kind = PC_STORED_TEXT;
        metric.text = pc_values_text(values, cell);
    } else {
        metric = interpret(values, measure, number, cell);
    }
    metric.name = measure->name;
    pc_builder_add_metric(values->builder, launch, metric);
}

void pc_values_finish(struct pc_values *values)
{
    struct pc_capture *capture = values->builder->capture;

    if (values->unsettled > 0)
        pc_capture_warn(capture, PC_WARN_AMBIGUOUS_NUMBER,
                        "'%s' on line %lu is ambiguous: nothing in the file says whether its "
                        "separator marks thousands or decimals. It was left out (%zu in all); "
                        "export again with ncu's --print-units base",
                        values->ambiguous, values->ambiguous_line, values->unsettled);
    else if (values->conflicting && values->ambiguous[0])
        pc_capture_warn(capture, PC_WARN_AMBIGUOUS_NUMBER,
                        "'%s' on line %lu is ambiguous, because the file has both decimal points "
                        "and decimal commas; it was read with '%c', which came first, as the "
                        "decimal mark",
                        values->ambiguous, values->ambiguous_line, values->evidence.proven);
}
