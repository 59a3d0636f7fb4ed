#include "render/loop/tuning.h"

#include <math.h>

#include "analysis/tune/shortage.h"
#include "base/amounts.h"
#include "render/loop/pairing.h"
#include "render/loop/scorecard.h"
#include "render/page/units.h"

enum { MOST_ROWS_IN_TEXT = 20 };

static const char *name_of(struct pc_sheet *sheet, const struct pc_tuning *tuning,
                           const struct pc_variant *variant)
{
    return pc_point_text(&sheet->arena, tuning->space, &variant->point);
}

static const char *why_no_winner(const struct pc_tuning *tuning)
{
    const struct pc_variant *original = tuning->original;

    if (tuning->count == 0 || pc_tuning_best_for(tuning, 0))
        return "these are the results so far";
    if (original && original->result.is_done && !pc_variant_is_ok(original))
        return "the file fails with its own values too, so mend that first";
    return "none of these passes";
}

static void put_answer(struct pc_sheet *sheet, const struct pc_tuning *tuning)
{
    const struct pc_variant *best = tuning->best, *original = tuning->original;
    const char *about = "the file has these values already";

    if (!best) {
        sheet->format->lead(sheet->term, PC_YELLOW, "No winner", why_no_winner(tuning));
        return;
    }

    bool is_timed_again = !isnan(tuning->best_again_ns);
    double best_ns = is_timed_again ? tuning->best_again_ns : best->time_ns;
    double original_ns =
        isnan(tuning->original_again_ns) ? original->time_ns : tuning->original_again_ns;
    const char *times =
        pc_arena_printf(&sheet->arena, "%s → %s%s", pc_duration_text(original_ns).text,
                        pc_duration_text(best_ns).text, is_timed_again ? " when timed again" : "");

    if (tuning->pairing.count > 0)
        about = pc_arena_printf(&sheet->arena, "%s the original (%s, in %.0f pairs; %s → %s)",
                                tuning->is_better ? "faster than" : "not faster than",
                                pc_interval_text(&tuning->paired).text, tuning->paired.pairs,
                                pc_duration_text(original_ns).text, pc_duration_text(best_ns).text);
    else if (!pc_variant_is_ok(original))
        about = pc_arena_printf(&sheet->arena, "%s; the original does not pass",
                                pc_duration_text(best_ns).text);
    else if (tuning->is_better)
        about = pc_arena_printf(&sheet->arena, "%s than the original (%s)",
                                pc_speedup_text(best_ns / original_ns).text, times);
    else if (best != original)
        about = pc_arena_printf(&sheet->arena,
                                "not faster than the original by more than the noise (%s)", times);
    sheet->format->lead(sheet->term, tuning->is_better ? PC_GREEN : PC_BOLD,
                        name_of(sheet, tuning, best), about);
}

static const char *failure_of(struct pc_sheet *sheet, const struct pc_variant *variant)
{
    const char *shortage = pc_variant_shortage(variant);

    if (shortage)
        return pc_arena_printf(&sheet->arena, "out of %s", shortage);
    return pc_fault_names[variant->result.fault];
}

static void add_row(struct pc_table *table, struct pc_sheet *sheet, const struct pc_tuning *tuning,
                    const struct pc_variant *variant)
{
    const struct pc_variant *original = tuning->original;
    double ratio = original ? variant->time_ns / original->time_ns : NAN;

    pc_table_cells(table, name_of(sheet, tuning, variant), pc_duration_text(variant->time_ns).text,
                   NULL);
    if (!pc_variant_is_ok(variant))
        pc_table_add(table,
                     (struct pc_table_cell){.text = failure_of(sheet, variant), .style = PC_RED});
    else if (variant == original)
        pc_table_text(table, "the original");
    else
        pc_table_add(table, (struct pc_table_cell){.text = pc_speedup_text(ratio).text,
                                                   .style = pc_speedup_style(ratio)});
}

static void put_variants(struct pc_sheet *sheet, const struct pc_tuning *tuning)
{
    static const struct pc_column columns[] = {{.title = "variant", .kind = PC_COLUMN_ID},
                                               {.title = "time", .kind = PC_COLUMN_NUMBER},
                                               {.title = "result"}};
    struct pc_table table = PC_TABLE(columns);
    size_t hidden = 0;

    for (size_t i = 0; i < tuning->count; i++) {
        const struct pc_variant *variant = tuning->variants[i];

        if (i >= MOST_ROWS_IN_TEXT && sheet->format == &pc_sheet_text &&
            pc_variant_is_ok(variant) && variant != tuning->original)
            hidden++;
        else
            add_row(&table, sheet, tuning, variant);
    }
    if (tuning->original && !tuning->space->holds_original)
        add_row(&table, sheet, tuning, tuning->original);
    pc_sheet_put_table(sheet, &table);
    if (hidden > 0)
        sheet->format->note(
            sheet->term,
            pc_arena_printf(&sheet->arena, "%zu slower ones are left out; --json and -o list them.",
                            hidden));

    size_t too_large = pc_count_too_large(tuning);
    if (too_large > 0)
        sheet->format->note(
            sheet->term,
            pc_arena_printf(&sheet->arena, "%zu %s not tried: smaller ones already do not fit.",
                            too_large, too_large == 1 ? "variant was" : "variants were"));
}

/* One example of each kind. */
static void put_failures(struct pc_sheet *sheet, const struct pc_tuning *tuning)
{
    for (size_t i = 0; i < tuning->count; i++) {
        const struct pc_variant *variant = tuning->variants[i];
        bool is_new = variant->result.detail != NULL;

        for (size_t k = 0; is_new && k < i; k++)
            is_new = tuning->variants[k]->result.fault != variant->result.fault ||
                     !pc_equal_or_absent(pc_variant_shortage(tuning->variants[k]),
                                         pc_variant_shortage(variant));
        if (is_new)
            sheet->format->remark(sheet->term, PC_RED, "failed", name_of(sheet, tuning, variant),
                                  variant->result.detail);
    }
}

static void put_gain_by_shape(struct pc_sheet *sheet, const struct pc_tuning *tuning)
{
    double ratio = pc_tuning_ratio_by_shape(tuning), time_ns = tuning->best->time_ns;

    if (ratio >= 1) {
        sheet->format->note(sheet->term, "Choosing by shape would gain no more than the noise.");
        return;
    }
    sheet->format->note(
        sheet->term,
        pc_arena_printf(&sheet->arena,
                        "Choosing by shape would take about %s more off %s (%s → %s).",
                        pc_percent_text(100 * (1 - ratio)).text,
                        tuning->is_by_score ? "the score" : "the time of these shapes",
                        pc_duration_text(time_ns).text, pc_duration_text(time_ns * ratio).text));
}

static void put_shapes(struct pc_sheet *sheet, const struct pc_tuning *tuning)
{
    static const struct pc_column columns[] = {
        {.title = "#", .kind = PC_COLUMN_NUMBER},
        {.title = "shape", .kind = PC_COLUMN_NAME, .holds_specs = true},
        {.title = "variant", .kind = PC_COLUMN_ID},
        {.title = "time", .kind = PC_COLUMN_NUMBER}};
    struct pc_table table = PC_TABLE(columns);
    const struct pc_variant *best;
    bool differ = false;

    sheet->format->section(sheet->term, "The best for each shape");
    for (size_t i = 0; (best = pc_tuning_best_for(tuning, i)); i++) {
        const struct pc_case *shape = &best->result.shapes.items[i];

        differ |= best != tuning->best;
        pc_table_cell(&table, "%d", shape->index);
        pc_table_cells(&table, shape->spec, name_of(sheet, tuning, best),
                       pc_duration_text(shape->mean_ns).text, NULL);
    }
    pc_sheet_put_table(sheet, &table);
    if (tuning->best && differ)
        put_gain_by_shape(sheet, tuning);
}

int pc_tuning_print(struct pc_term *term, const struct pc_tuning *tuning,
                    const struct pc_sheet_format *format, struct pc_error *err)
{
    struct pc_sheet sheet = {.term = term, .format = format};
    const struct pc_variant *timed = pc_tuning_best_for(tuning, 0);

    format->begin(term, "Tuning");
    format->field(term, "file", tuning->space->sources->files[0].path);
    format->field(term, "timed",
                  pc_arena_printf(&sheet.arena, "%zu of %.0f variants%s%s", tuning->count,
                                  tuning->space->size, timed ? ", by " : "",
                                  timed ? pc_score_basis(&sheet.arena, tuning->ranking,
                                                         timed->result.shapes.count)
                                        : ""));
    if (tuning->space->left_out > 0)
        format->field(
            term, "where",
            pc_arena_printf(&sheet.arena, "leaves out %.0f more", tuning->space->left_out));
    put_answer(&sheet, tuning);
    if (format == &pc_sheet_html && timed)
        pc_tuning_plot(term, tuning, &sheet.arena);
    put_variants(&sheet, tuning);
    put_failures(&sheet, tuning);
    if (pc_tuning_best_for(tuning, 1))
        put_shapes(&sheet, tuning);
    if (tuning->best && tuning->is_better && !tuning->is_checked)
        format->note(term, "No run was left to test the winner, so it cannot be written. The same "
                           "command goes on from here.");
    if (tuning->best && !tuning->is_better && tuning->best != tuning->original)
        format->note(term, pc_noise_text(&sheet.arena, &tuning->noise));
    if (tuning->best && tuning->is_better && tuning->is_checked)
        format->note(term, tuning->is_written ? "The file now has these values."
                                              : "Add --write to put these values into the file.");
    return pc_sheet_finish(&sheet, err);
}

static void write_values(struct pc_jsonw *w, const struct pc_space *space,
                         const struct pc_variant *variant)
{
    pc_jsonw_object(w, "values");
    for (size_t i = 0; i < space->knob_count; i++)
        pc_jsonw_text(w, space->knobs[i].name, pc_point_value(space, &variant->point, i));
    pc_jsonw_object_end(w);
}

static void write_shape(struct pc_jsonw *w, const struct pc_case *shape)
{
    pc_jsonw_integer(w, "index", shape->index);
    pc_jsonw_text(w, "spec", shape->spec);
    pc_jsonw_number(w, "time_ns", shape->mean_ns);
}

static void write_variant(struct pc_jsonw *w, const char *key, const struct pc_space *space,
                          const struct pc_variant *variant)
{
    if (!variant) {
        pc_jsonw_null(w, key);
        return;
    }
    pc_jsonw_object(w, key);
    write_values(w, space, variant);
    pc_jsonw_text(w, "status", pc_fault_names[variant->result.fault]);
    pc_jsonw_number(w, "time_ns", variant->time_ns);
    pc_jsonw_text(w, "error", variant->result.detail);
    pc_jsonw_text(w, "out_of", pc_variant_shortage(variant));
    pc_jsonw_bool(w, "tested", variant->result.is_tested);
    pc_jsonw_array(w, "benchmarks");
    for (size_t i = 0; pc_variant_is_ok(variant) && i < variant->result.shapes.count; i++) {
        pc_jsonw_object(w, NULL);
        write_shape(w, &variant->result.shapes.items[i]);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
    pc_jsonw_object_end(w);
}

void pc_tuning_json(struct pc_jsonw *w, const struct pc_tuning *tuning)
{
    const struct pc_variant *best;

    pc_jsonw_number(w, "space", tuning->space->size);
    pc_jsonw_number(w, "left_out", tuning->space->left_out);
    pc_jsonw_integer(w, "too_large", (long long)pc_count_too_large(tuning));
    pc_jsonw_array(w, "variants");
    for (size_t i = 0; i < tuning->count; i++)
        write_variant(w, NULL, tuning->space, tuning->variants[i]);
    pc_jsonw_array_end(w);
    write_variant(w, "best", tuning->space, tuning->best);
    write_variant(w, "original", tuning->space, tuning->original);
    pc_jsonw_array(w, "best_by_shape");
    for (size_t i = 0; (best = pc_tuning_best_for(tuning, i)); i++) {
        pc_jsonw_object(w, NULL);
        write_shape(w, &best->result.shapes.items[i]);
        write_values(w, tuning->space, best);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
    pc_jsonw_number(w, "gain_by_shape", 1 - pc_tuning_ratio_by_shape(tuning));
    pc_jsonw_object(w, "timed_again");
    pc_jsonw_number(w, "best_ns", tuning->best_again_ns);
    pc_jsonw_number(w, "original_ns", tuning->original_again_ns);
    pc_jsonw_object_end(w);
    pc_pairing_json(w, &tuning->pairing, &tuning->paired);
    pc_jsonw_bool(w, "better", tuning->best && tuning->is_better);
    pc_jsonw_bool(w, "written", tuning->is_written);
}
