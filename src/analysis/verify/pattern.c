#include "analysis/verify/pattern.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* An explanation must account for this share of the wrong elements. */
#define NEARLY_ALL 0.9
/* A region is named if at least this share of its indexes is hit, */
#define MOSTLY 0.5
/* and chance would leave the rest of the axis alone less often than this. */
#define BY_CHANCE 1e-4
/* Truncation to TF32 shrinks a sum of positive terms by nearly this much, and is no factor. */
#define LEAST_SCALING 2e-3

enum { MOST_AXES = 16, FEWEST_FOR_A_FIT = 4 };

/* Some indexes of an axis, or some places in a tile. */
struct extent {
    double count, first, last;
};

struct axis {
    const char *one, *many; /* "row", "rows" */
    double size;
    struct extent hits;
    const cJSON *tiles;
};

/* A part of the pattern. Zeroed, there is none. */
struct part {
    const char *id, *words;
};

const char *pc_count_text(struct pc_arena *arena, double count)
{
    if (!(count >= 1000 && count < 1e18))
        return pc_arena_printf(arena, "%.0f", count);
    return pc_arena_printf(arena, "%s,%03.0f", pc_count_text(arena, floor(count / 1000)),
                           floor(fmod(count, 1000)));
}

static double number_at(const cJSON *array, int index)
{
    const cJSON *item = cJSON_IsArray(array) ? cJSON_GetArrayItem(array, index) : NULL;

    return item && cJSON_IsNumber(item) ? item->valuedouble : NAN;
}

static struct extent extent_at(const cJSON *array, int index)
{
    return (struct extent){number_at(array, index), number_at(array, index + 1),
                           number_at(array, index + 2)};
}

static double span_of(struct extent extent)
{
    return extent.last - extent.first + 1;
}

static struct axis read_axis(struct pc_arena *arena, const cJSON *facts, int index, int count)
{
    struct axis axis = {.size = pc_json_number(facts, "size"),
                        .hits = extent_at(pc_json_array(facts, "hits"), 0),
                        .tiles = pc_json_array(facts, "tiles")};

    if (count == 1) {
        axis.one = "element", axis.many = "elements";
    } else if (index == count - 1) {
        axis.one = "column", axis.many = "columns";
    } else if (index == count - 2) {
        axis.one = "row", axis.many = "rows";
    } else if (index == 0) {
        axis.one = "batch", axis.many = "batches";
    } else {
        axis.one = pc_arena_printf(arena, "axis-%d slice", index);
        axis.many = pc_arena_printf(arena, "axis-%d slices", index);
    }
    return axis;
}

/* "the last column", "rows 8 to 15": the places of a range among `size`. */
static const char *range_text(struct pc_arena *arena, const struct axis *axis, struct extent range,
                              double size)
{
    const char *end = range.first == 0 ? "first" : "last";
    bool is_at_an_end = range.first == 0 || range.last == size - 1;

    if (span_of(range) == 1 && is_at_an_end)
        return pc_arena_printf(arena, "the %s %s", end, axis->one);
    if (span_of(range) == 1)
        return pc_arena_printf(arena, "%s %s", axis->one, pc_count_text(arena, range.first));
    if (is_at_an_end)
        return pc_arena_printf(arena, "the %s %s %s", end, pc_count_text(arena, span_of(range)),
                               axis->many);
    return pc_arena_printf(arena, "%s %s to %s", axis->many, pc_count_text(arena, range.first),
                           pc_count_text(arena, range.last));
}

/* Whether the hits fill `region` indexes of the axis, and `wrong` elements avoid all the others. */
static bool is_confined(const struct axis *axis, double region, double wrong)
{
    double filled = axis->hits.count / region;

    if (!(region < axis->size && filled >= MOSTLY))
        return false;
    /* On a lone axis each index is drawn once. Otherwise each wrong element is a draw. */
    if (axis->hits.count == wrong)
        return wrong >= FEWEST_FOR_A_FIT && pow(1 - filled, axis->size - region) < BY_CHANCE;
    return pow(region / axis->size, wrong) < BY_CHANCE;
}

static struct part find_tiles(struct pc_arena *arena, const struct axis *axis, double wrong)
{
    const cJSON *tile;
    struct part best = {0};
    double smallest = INFINITY;

    cJSON_ArrayForEach (tile, axis->tiles) {
        double period = number_at(tile, 0);
        struct extent places = extent_at(tile, 1);
        double begun = fmin(fmax(fmod(axis->size, period) - places.first, 0), span_of(places));
        double region = floor(axis->size / period) * span_of(places) + begun;

        /* It has to recur, and to be in every tile but perhaps the first. */
        if (!(span_of(axis->hits) > period && axis->hits.first < 2 * period &&
              axis->hits.last >= axis->size - 2 * period) ||
            region >= smallest || !is_confined(axis, region, wrong))
            continue;
        smallest = region;
        if (period == 2) {
            best = (struct part){
                "tiles",
                pc_arena_printf(arena, "in %s %s", places.first == 0 ? "even" : "odd", axis->many)};
            continue;
        }
        best = (struct part){"tiles", pc_arena_printf(arena, "in %s of each tile of %s",
                                                      range_text(arena, axis, places, period),
                                                      pc_count_text(arena, period))};
    }
    return best;
}

static struct part find_range(struct pc_arena *arena, const struct axis *axis, double wrong)
{
    struct extent hits = axis->hits;
    /* A few elements at the very end may be right by chance. */
    bool is_tail = axis->size - 1 - hits.last <= 0.01 * hits.count;

    if (!is_confined(axis, span_of(hits), wrong))
        return (struct part){0};
    if (span_of(hits) == 1 && pc_equal(axis->one, "batch"))
        return (struct part){
            "batch", pc_arena_printf(arena, "in batch %s", pc_count_text(arena, hits.first))};
    if (is_tail && hits.first > 0 && span_of(hits) > 1)
        return (struct part){"tail", pc_arena_printf(arena, "from %s %s on", axis->one,
                                                     pc_count_text(arena, hits.first))};
    return (struct part){
        "range", pc_arena_printf(arena, "in %s", range_text(arena, axis, hits, axis->size))};
}

static struct part find_triangle(const cJSON *summary, double side)
{
    double wrong = pc_json_number(summary, "wrong"), total = pc_json_number(summary, "total");
    double above = pc_json_number(summary, "above"), below = pc_json_number(summary, "below");

    if (side < FEWEST_FOR_A_FIT)
        return (struct part){0};
    if (above == 0 && below == 0 && wrong >= MOSTLY * total / side)
        return (struct part){"diagonal", "only on the diagonal"};
    /* More than any block of rows and columns could hold on one side of the diagonal. */
    if (wrong <= total / 3)
        return (struct part){0};
    if (above == wrong || below == wrong)
        return (struct part){"triangle",
                             below == 0 ? "only above the diagonal" : "only below the diagonal"};
    return (struct part){0};
}

/* What is left over when whole tiles have been done. `axes` are the rows and the columns. */
static struct part find_edges(struct pc_arena *arena, const cJSON *summary, const struct axis *axes)
{
    const cJSON *corner = pc_json_array(summary, "right_corner");
    double rows = number_at(corner, 0), columns = number_at(corner, 1);
    double share = 1 - rows * columns / (axes[0].size * axes[1].size);
    double wrong = pc_json_number(summary, "wrong");

    if (!(wrong >= MOSTLY * share * pc_json_number(summary, "total") &&
          pow(share, wrong) < BY_CHANCE))
        return (struct part){0};
    return (struct part){
        "edges", pc_arena_printf(arena, "at the edges, past the first %s rows or %s columns",
                                 pc_count_text(arena, rows), pc_count_text(arena, columns))};
}

static struct part find_where(struct pc_arena *arena, const cJSON *summary, const struct axis *axes,
                              int count)
{
    double wrong = pc_json_number(summary, "wrong");
    struct part where = find_triangle(summary, axes[count - 1].size);

    if (!where.id && count > 1)
        where = find_edges(arena, summary, &axes[count - 2]);
    if (where.id)
        return where;
    for (int i = 0; i < count; i++) {
        struct part part = find_tiles(arena, &axes[i], wrong);

        if (!part.id)
            part = find_range(arena, &axes[i], wrong);
        if (part.id && where.id)
            where.words = pc_arena_printf(arena, "%s, %s", where.words, part.words);
        else if (part.id && pc_starts_with(part.words, "in "))
            where = (struct part){part.id, pc_arena_printf(arena, "only %s", part.words)};
        else if (part.id)
            where = part;
    }
    return where;
}

static bool nearly_all(const cJSON *summary, const char *key)
{
    return pc_json_number(summary, key) >= NEARLY_ALL * pc_json_number(summary, "wrong");
}

static struct part find_contents(const cJSON *summary)
{
    if (nearly_all(summary, "unwritten"))
        return (struct part){"unwritten", "never written"};
    if (pc_json_true(summary, "needs_zeros"))
        return (struct part){"needs_zeros", "right only if unwritten memory holds zeros"};
    if (nearly_all(summary, "nan"))
        return (struct part){"nan", "NaN"};
    if (nearly_all(summary, "infinite"))
        return (struct part){"infinite", "infinite"};
    if (pc_json_true(summary, "varies"))
        return (struct part){"varies", "different on each run"};
    if (nearly_all(summary, "zero"))
        return (struct part){"zero", "zero"};
    return (struct part){0};
}

static struct part find_mapping(struct pc_arena *arena, const cJSON *summary)
{
    double factor = pc_json_number(summary, "factor");
    double factor_fit = pc_json_number(summary, "factor_fit");
    double offset_fit = pc_json_number(summary, "offset_fit");

    if (!(pc_json_number(summary, "wrong") >= FEWEST_FOR_A_FIT))
        return (struct part){0};
    if (pc_json_number(summary, "transposed_fit") >= NEARLY_ALL)
        return (struct part){"transposed", "transposed"};
    if (pc_json_number(summary, "previous_fit") >= NEARLY_ALL)
        return (struct part){"shifted", "shifted by one, each element holding the one before it"};
    if (pc_json_number(summary, "next_fit") >= NEARLY_ALL)
        return (struct part){"shifted", "shifted by one, each element holding the one after it"};
    if (!(fabs(factor - 1) > LEAST_SCALING) && pc_json_number(summary, "typical_error") > 0)
        return (struct part){0};
    if (factor_fit >= NEARLY_ALL && factor_fit >= offset_fit)
        return (struct part){"factor",
                             pc_arena_printf(arena, "off by a constant factor of %.4g", factor)};
    if (offset_fit >= NEARLY_ALL)
        return (struct part){"offset", pc_arena_printf(arena, "off by a constant %+.4g",
                                                       pc_json_number(summary, "offset"))};
    return (struct part){0};
}

/* With 11 bits, as TF32 and float16 have, a product is off by about 3e-4; with 8, by 2e-3. */
static struct part find_rounding(struct pc_arena *arena, const cJSON *summary)
{
    static const struct {
        double least, most;
        const char *type;
    } sizes[] = {{1e-8, 5e-6, "float32's rounding, as from another order of summation"},
                 {5e-5, 1.2e-3, "TF32's or float16's rounding"},
                 {1.2e-3, 1e-2, "bfloat16's rounding, or that of a long sum in float16"}};
    double typical = pc_json_number(summary, "typical_error");

    /* A few large errors make the norm of the error far greater than the typical one. */
    if (!(pc_json_number(summary, "relative_error") < 5 * typical) ||
        !(pc_json_number(summary, "total") >= FEWEST_FOR_A_FIT))
        return (struct part){0};
    for (size_t i = 0; i < PC_COUNT(sizes); i++)
        if (typical >= sizes[i].least && typical < sizes[i].most)
            return (struct part){
                "rounding", pc_arena_printf(arena, "off everywhere by about %s (typically %.1e)",
                                            sizes[i].type, typical)};
    return (struct part){0};
}

static void find_pattern(struct pc_wrong_output *out, struct pc_arena *arena, const cJSON *summary,
                         const struct axis *axes, int count)
{
    struct part how = find_contents(summary), where = find_where(arena, summary, axes, count);

    if (!how.id)
        how = find_mapping(arena, summary);
    if (!how.id)
        how = find_rounding(arena, summary);
    /* A few close values fit a factor or an offset by chance. */
    if ((pc_equal(how.id, "factor") || pc_equal(how.id, "offset")) && !where.id &&
        out->wrong < MOSTLY * out->total)
        how = (struct part){0};
    /* These are faults of the whole output, wherever they happen to exceed the tolerance. */
    if (pc_equal(how.id, "rounding") || pc_equal(how.id, "needs_zeros") ||
        (pc_equal(how.id, "transposed") && out->wrong > MOSTLY * out->total))
        where = (struct part){0};
    else if (how.id && !pc_equal(how.id, "unwritten") && !where.id && out->wrong == out->total &&
             out->total > 1)
        where = (struct part){"everywhere", "everywhere"};
    out->how = how.id;
    out->where = where.id;
    if (where.id)
        out->pattern = pc_arena_printf(arena, "%s%s %s", how.id ? how.words : "wrong",
                                       pc_equal(how.id, "shifted") ? "," : "", where.words);
    else
        out->pattern = how.words;
}

static const char *example_text(struct pc_arena *arena, const cJSON *summary,
                                const struct axis *axes, int count)
{
    double place = pc_json_number(summary, "example"), got = pc_json_number(summary, "got");
    double wanted = pc_json_number(summary, "wanted");
    const char *index = "";

    if (isnan(place + got + wanted))
        return NULL;
    for (int i = count; i-- > 0;) {
        index = pc_arena_printf(arena, "%s%.0f%s", i ? ", " : "", fmod(place, axes[i].size), index);
        place = floor(place / axes[i].size);
    }
    return pc_arena_printf(arena, "[%s] is %.7g, not %.7g", index, got, wanted);
}

static void read_map(struct pc_wrong_output *out, const cJSON *rows)
{
    const cJSON *row;

    cJSON_ArrayForEach (row, rows) {
        if (out->map_rows == PC_MAP_SIDE)
            return;
        out->map_columns = (int)fmin(cJSON_GetArraySize(row), PC_MAP_SIDE);
        for (int i = 0; i < out->map_columns; i++)
            out->map[out->map_rows][i] = (unsigned char)fmin(fmax(number_at(row, i), 0), 100);
        out->map_rows++;
    }
}

const struct pc_wrong_output *pc_wrong_output_explain(struct pc_arena *arena, const char *spec,
                                                      const cJSON *summary)
{
    const cJSON *listed = pc_json_array(summary, "axes");
    int count = cJSON_GetArraySize(listed);
    struct axis axes[MOST_AXES];

    if (count < 1 || count > MOST_AXES || !(pc_json_number(summary, "wrong") > 0))
        return NULL;

    struct pc_wrong_output *out = pc_arena_array(arena, 1, sizeof *out);
    if (!out)
        return NULL;
    out->spec = pc_arena_copy(arena, spec);
    out->name = pc_arena_copy(arena, pc_json_text(summary, "name", "output"));
    out->type = pc_arena_copy(arena, pc_json_text(summary, "type", ""));
    out->wrong = pc_json_number(summary, "wrong");
    out->total = pc_json_number(summary, "total");
    out->shape = "";
    for (int i = 0; i < count; i++) {
        axes[i] = read_axis(arena, cJSON_GetArrayItem(listed, i), i, count);
        out->shape = pc_arena_printf(arena, "%s%s%.0f", out->shape, i ? " x " : "", axes[i].size);
    }
    find_pattern(out, arena, summary, axes, count);
    /* An unwritten element holds only what we had filled it with. */
    if (!pc_json_get(summary, "unwritten"))
        out->example = example_text(arena, summary, axes, count);
    read_map(out, pc_json_array(summary, "map"));
    return out;
}
