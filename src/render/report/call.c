#include "render/report/call.h"

#include <math.h>
#include <string.h>

#include "base/unicode.h"
#include "render/page/units.h"
#include "render/report/words.h"

/* Copies get a term of their own in the sum from this share of it. */
#define VISIBLE 0.005
/* Two timings of one call that differ by more than this need a word. */
#define TOLERANCE 0.1

enum { LISTED_PLACES = 10, NAMED_LINES = 2, WORK_COLUMNS = 30, NARROWEST_SOURCE = 12 };

/* A term of the sum, without a unit but in that of the total, and to as many decimals. */
static struct pc_short_text term_of(double ns, double total_ns)
{
    struct pc_short_text out;
    double unit = 1;

    while (total_ns / unit >= 999.5 && unit < 1e9)
        unit *= 1000;
    pc_format(out.text, sizeof out.text, "%.*f",
              total_ns / unit < 9.995   ? 2
              : total_ns / unit < 99.95 ? 1
                                        : 0,
              ns / unit);
    return out;
}

static void join_copies(struct pc_phrase *out, long long count, const char *direction)
{
    if (count > 0)
        pc_phrase_join(out, ", ", "%lld %s %s the host", count, count == 1 ? "copy" : "copies",
                       direction);
}

const char *pc_idle_label(const struct pc_call *call)
{
    return call->has_holes ? "unaccounted" : "GPU idle";
}

struct pc_phrase pc_call_sum(const struct pc_call *call)
{
    double total = call->total_ns, idle = pc_call_waiting_ns(call);
    double copies = call->busy_ns - call->kernel_ns;
    bool shows_copies = copies >= VISIBLE * total;
    struct pc_phrase out = {""};

    pc_phrase_join(&out, "", "%s = kernels %s", pc_duration_text(total).text,
                   term_of(shows_copies ? call->kernel_ns : call->busy_ns, total).text);
    if (shows_copies)
        pc_phrase_join(&out, " + ", "copies %s", term_of(copies, total).text);
    pc_phrase_join(&out, " + ", "%s %s (%s); %lld launch%s", pc_idle_label(call),
                   term_of(idle, total).text, pc_percent_text(100 * idle / total).text,
                   call->launches, call->launches == 1 ? "" : "es");
    join_copies(&out, call->from_host, "from");
    join_copies(&out, call->to_host, "to");
    if (call->marked_calls > 1)
        pc_phrase_join(&out, ", ", "in %zu calls", call->marked_calls);
    if (call->devices > 1)
        pc_phrase_join(&out, ", ", "on %zu GPUs", call->devices);
    return out;
}

static bool differ(double ns, double reference_ns)
{
    return fabs(ns - reference_ns) > TOLERANCE * reference_ns;
}

struct pc_phrase pc_call_remark(const struct pc_assessment *assessment)
{
    const struct pc_call *call = &assessment->call;
    struct pc_phrase out = {""};

    if (!pc_call_is_known(call))
        return out;
    if (differ(call->total_ns, call->untraced_ns))
        pc_phrase_join(&out, "",
                       "Untraced, the call took only %s: its kernels ran slower in the trace.",
                       pc_duration_text(call->untraced_ns).text);
    else if (differ(call->span_ns, call->untraced_ns) && call->span_ns > call->untraced_ns)
        pc_phrase_join(&out, "", "That is the untraced time; tracing slowed the host, to %s.",
                       pc_duration_text(call->span_ns).text);
    else if (differ(call->span_ns, call->untraced_ns))
        pc_phrase_join(&out, "",
                       "That is the untraced time; %s of it is before the first launch or after "
                       "the last.",
                       pc_duration_text(call->untraced_ns - call->span_ns).text);
    if (differ(call->total_ns, assessment->benchmark_ns))
        pc_phrase_join(&out, " ", "The benchmark measured %s: it has %s.",
                       pc_duration_text(assessment->benchmark_ns).text,
                       assessment->benchmark_ns > call->total_ns
                           ? "its own overhead, or had a busier GPU"
                           : "warmer caches, or had a quieter GPU");
    return out;
}

struct pc_phrase pc_call_floor(const struct pc_shape_diagnosis *shape)
{
    const struct pc_call_traffic *traffic = &shape->traffic;
    struct pc_phrase out = {""};

    if (traffic->floor_ns > 0)
        pc_phrase_join(&out, "",
                       "Its floor is %s%s. It moves %.1fx the %s of its inputs and outputs.",
                       pc_duration_text(traffic->floor_ns).text,
                       traffic->is_arithmetic ? ", for the arithmetic that it now does" : "",
                       fmax(traffic->moved_bytes / traffic->needed_bytes, 1),
                       pc_bytes_text(traffic->needed_bytes).text);
    return out;
}

struct pc_phrase pc_place_name(const struct pc_call_place *place)
{
    if (place->line.file)
        return pc_line_place(&place->line);
    return pc_clipped(place->operation ? place->operation : "elsewhere", 40);
}

struct pc_phrase pc_place_source(const struct pc_call_place *place, int columns)
{
    char text[400] = "";

    if (place->line.source && !place->function)
        return pc_clipped(place->line.source, columns);
    if (place->function)
        pc_format(text, sizeof text, "in %s()", place->function);
    else if (place->line.file && place->operation)
        pc_copy(text, sizeof text, place->operation);
    return pc_clipped(text, columns);
}

struct pc_phrase pc_place_work(const struct pc_call_place *place, int columns)
{
    struct pc_phrase counts = {""};

    if (place->work_count > 1)
        pc_phrase_join(&counts, "", " x%lld", place->work_count);
    if (place->count > place->work_count)
        pc_phrase_join(&counts, "", " +%lld", place->count - place->work_count);

    struct pc_phrase out =
        pc_clipped(place->work, (int)fmax(columns - (int)strlen(counts.text), 8));
    pc_phrase_join(&out, "", "%s", counts.text);
    return out;
}

struct pc_phrase pc_launch_places(const struct pc_kernel_diagnosis *kernel)
{
    struct pc_phrase out = {""};

    for (size_t i = 0; i < kernel->launched_from_count && i < NAMED_LINES; i++)
        pc_phrase_join(&out, ", ", "%s", pc_line_place(&kernel->launched_from[i]).text);
    if (kernel->launched_from_count > NAMED_LINES)
        pc_phrase_join(&out, " ", "and %zu more", kernel->launched_from_count - NAMED_LINES);
    return out;
}

static struct pc_short_text idle_text(const struct pc_shape_diagnosis *shape,
                                      const struct pc_call_place *place)
{
    if (place->idle_ns < VISIBLE * shape->assessment.call.total_ns)
        return (struct pc_short_text){""};
    return pc_duration_text(round(place->idle_ns));
}

struct pc_table pc_places_table(const struct pc_shape_diagnosis *shape)
{
    static const struct pc_column columns[] = {
        {.title = "From", .kind = PC_COLUMN_ID},
        {.title = "Source", .kind = PC_COLUMN_NAME},
        {.title = "Launches", .kind = PC_COLUMN_ID},
        {.title = "GPU time", .kind = PC_COLUMN_NUMBER},
        {.title = "Idle before", .kind = PC_COLUMN_NUMBER},
    };
    struct pc_table table = PC_TABLE(columns);

    for (size_t i = 0; i < shape->place_count && i < LISTED_PLACES; i++) {
        const struct pc_call_place *place = &shape->places[i];

        pc_table_cells(&table, pc_place_name(place).text, pc_place_source(place, 80).text,
                       pc_place_work(place, 60).text, pc_duration_text(place->work_ns).text,
                       idle_text(shape, place).text, NULL);
    }
    return table;
}

const struct pc_warning *pc_leading_warning(const struct pc_shape_diagnosis *shape)
{
    for (size_t i = 0; i < shape->warnings.count; i++)
        if (shape->warnings.items[i].id == PC_WARN_PARTIAL_COVERAGE)
            return &shape->warnings.items[i];
    return NULL;
}

enum { NAME, SOURCE, WORK, TIME, PLACE_COLUMNS };

struct place_row {
    struct pc_phrase cells[PLACE_COLUMNS];
};

static struct place_row row_of(const struct pc_shape_diagnosis *shape, size_t position,
                               int source_columns, bool may_hold_banned_word)
{
    const struct pc_call_place *place = &shape->places[position];
    struct place_row row = {
        {[NAME] = pc_place_name(place), [WORK] = pc_place_work(place, WORK_COLUMNS)}};

    if (source_columns >= NARROWEST_SOURCE)
        row.cells[SOURCE] = pc_place_source(place, source_columns);
    /* Whichever of the two costs more is told. */
    if (place->idle_ns > place->work_ns)
        pc_phrase_join(&row.cells[TIME], "", "idle %s",
                       pc_duration_text(round(place->idle_ns)).text);
    else
        pc_phrase_join(&row.cells[TIME], "", "%s", pc_duration_text(place->work_ns).text);
    for (size_t i = 0; i < PLACE_COLUMNS && !may_hold_banned_word; i++)
        if (pc_has_banned_word(row.cells[i].text))
            row.cells[i] = (struct pc_phrase){"-"};
    return row;
}

static void print_places(struct pc_term *term, int indent, const struct pc_shape_diagnosis *shape,
                         size_t count, bool may_hold_banned_word)
{
    int widths[PLACE_COLUMNS] = {0};

    for (size_t i = 0; i < count; i++) {
        struct place_row row = row_of(shape, i, term->width, may_hold_banned_word);

        for (size_t k = 0; k < PLACE_COLUMNS; k++)
            widths[k] = (int)fmax(widths[k], (double)pc_utf8_columns(row.cells[k].text));
    }

    int room = term->width - indent - widths[NAME] - widths[WORK] - widths[TIME] - 6;
    widths[SOURCE] = room < NARROWEST_SOURCE ? 0 : (int)fmin(widths[SOURCE], room);
    for (size_t i = 0; i < count; i++) {
        struct place_row row = row_of(shape, i, room, may_hold_banned_word);

        pc_print(term, "%*s", indent, "");
        for (size_t k = 0; k < TIME; k++) {
            if (widths[k] == 0)
                continue;
            pc_term_style(term, k == NAME ? PC_CYAN : PC_PLAIN);
            pc_print_inline(term, row.cells[k].text);
            pc_print(term, "%*s", widths[k] - (int)pc_utf8_columns(row.cells[k].text) + 2, "");
        }
        pc_print(term, "%*s%s\n", widths[TIME] - (int)pc_utf8_columns(row.cells[TIME].text), "",
                 row.cells[TIME].text);
    }
}

void pc_print_call(struct pc_term *term, int indent, const struct pc_shape_diagnosis *shape,
                   size_t places, bool may_hold_banned_word)
{
    struct pc_phrase remark = pc_call_remark(&shape->assessment);

    if (!pc_call_is_known(&shape->assessment.call))
        return;
    /* The sum is never wrapped, so that a script can take it as one line. */
    pc_print_styled(term, PC_BOLD, "%*s%s\n", indent, "",
                    pc_call_sum(&shape->assessment.call).text);
    print_places(term, indent + 2, shape, places < shape->place_count ? places : shape->place_count,
                 may_hold_banned_word);
    if (shape->traffic.floor_ns > 0)
        pc_print_labelled(term, indent + 2, PC_PLAIN, "", pc_call_floor(shape).text);
    if (*remark.text) {
        pc_term_style(term, PC_DIM);
        pc_print_labelled(term, indent + 2, PC_PLAIN, "", remark.text);
        pc_term_style(term, PC_PLAIN);
    }
}

void pc_call_json(struct pc_jsonw *w, const char *key, const struct pc_assessment *assessment)
{
    const struct pc_call *call = &assessment->call;
    struct pc_phrase remark = pc_call_remark(assessment);

    if (!pc_call_is_known(call)) {
        pc_jsonw_null(w, key);
        return;
    }
    pc_jsonw_object(w, key);
    pc_jsonw_number(w, "span_ns", call->span_ns);
    pc_jsonw_number(w, "busy_ns", call->busy_ns);
    pc_jsonw_number(w, "idle_ns", call->idle_ns);
    pc_jsonw_integer(w, "launches", call->launches);
    pc_jsonw_number(w, "kernel_ns", call->kernel_ns);
    pc_jsonw_number(w, "untraced_ns", call->untraced_ns);
    pc_jsonw_number(w, "total_ns", call->total_ns);
    pc_jsonw_integer(w, "copies_from_host", call->from_host);
    pc_jsonw_integer(w, "copies_to_host", call->to_host);
    pc_jsonw_bool(w, "has_holes", call->has_holes);
    pc_jsonw_text(w, "remark", *remark.text ? remark.text : NULL);
    pc_jsonw_object_end(w);
}

void pc_places_json(struct pc_jsonw *w, const struct pc_shape_diagnosis *shape)
{
    pc_jsonw_array(w, "by_line");
    for (size_t i = 0; i < shape->place_count; i++) {
        const struct pc_call_place *place = &shape->places[i];

        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "file", place->line.file);
        pc_jsonw_number(w, "line", place->line.file ? (double)place->line.line : NAN);
        pc_jsonw_text(w, "source", place->line.source);
        pc_jsonw_text(w, "operator", place->operation);
        pc_jsonw_text(w, "heaviest", place->work);
        pc_jsonw_integer(w, "count", place->count);
        pc_jsonw_number(w, "duration_ns", place->work_ns);
        pc_jsonw_number(w, "idle_ns", round(place->idle_ns));
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}
