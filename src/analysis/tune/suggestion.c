#include "analysis/tune/suggestion.h"

#include <math.h>
#include <string.h>

#include "analysis/tune/table_rows.h"
#include "base/quote.h"
#include "base/text.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:@/"

enum { MOST_SEEN = 1024, MOST_CONSIDERED = 64, COMPANY = 16 };

/* The values that make sense for a role. */
static const struct range {
    long long least, most;
    bool is_linear;   /* else each step doubles it */
    long long absent; /* Triton's default, for a launch that does not say */
} ranges[PC_KNOB_ROLE_COUNT] = {
    [PC_KNOB_UNKNOWN] = {.least = 1, .most = 1 << 20},
    [PC_KNOB_TILE] = {.least = 1, .most = 1 << 20},
    [PC_KNOB_DEPTH] = {.least = 1, .most = 1024},
    [PC_KNOB_STAGES] = {.least = 1, .most = 8, .is_linear = true, .absent = 3},
    [PC_KNOB_WARPS] = {.least = 1, .most = 32, .absent = 4},
    [PC_KNOB_THREADS] = {.least = 1, .most = 1024},
    [PC_KNOB_ITEMS] = {.least = 1, .most = 256},
    [PC_KNOB_UNROLL] = {.least = 1, .most = 64},
    [PC_KNOB_GROUP] = {.least = 1, .most = 64},
    [PC_KNOB_SPLIT] = {.least = 1, .most = 256},
    [PC_KNOB_BLOCKS] = {.least = 1, .most = 1 << 20},
    [PC_KNOB_PADDING] = {.least = 0, .most = 64},
    [PC_KNOB_RESIDENCY] = {.least = 1, .most = 16, .is_linear = true},
};

static void add_value(struct pc_suggested_knob *out, const struct range *range, long long value)
{
    if (out->value_count < PC_MOST_SUGGESTED_VALUES && value >= range->least &&
        value <= range->most &&
        (out->value_count == 0 || value > out->values[out->value_count - 1]))
        out->values[out->value_count++] = value;
}

/* One word shifts the banks, and 4 or 8 keep rows aligned for wide loads. */
static void choose_paddings(struct pc_suggested_knob *out, long long own)
{
    const struct range *range = &ranges[PC_KNOB_PADDING];

    add_value(out, range, own < 1 ? own : 0);
    add_value(out, range, own > 1 && own < 4 ? own : 1);
    add_value(out, range, own > 4 && own < 8 ? own : 4);
    add_value(out, range, own > 8 ? own : 8);
}

static void choose_values(struct pc_suggested_knob *out, long long own, struct pc_knob_move move)
{
    enum pc_knob_role role = out->knob->role;
    struct range range = ranges[role];
    bool is_cuda = out->knob->literal->is_cuda;
    int first = -1;

    if (role == PC_KNOB_PADDING) {
        choose_paddings(out, own);
        return;
    }
    /* Tensor cores take no smaller tile, and a block should fill a warp. */
    if ((role == PC_KNOB_TILE || role == PC_KNOB_DEPTH) && own >= 16 && !is_cuda)
        range.least = 16;
    /* In CUDA, BLOCK_SIZE is as a rule a number of threads. */
    if (role == PC_KNOB_TILE && own <= 1024 && is_cuda)
        range.most = 1024;
    if (role == PC_KNOB_THREADS && own >= 32)
        range.least = 32;
    if (own < range.least || own > range.most)
        return;
    if (move.most > 0 && move.most < range.most)
        range.most = move.most > own ? move.most : own;
    if (move.direction != PC_AROUND)
        first = move.direction == PC_LARGER ? 0 : -2;
    if (move.doublings > 1 && ldexp((double)own, move.doublings - 1) <= (double)range.most) {
        add_value(out, &range, own);
        first = move.doublings - 1;
    }

    /* From one, it is worth trying up to four stages or eight warps. */
    bool goes_further = range.is_linear || role == PC_KNOB_WARPS;
    int last = first + (goes_further && move.direction == PC_LARGER && own == 1 ? 3 : 2);
    for (int step = first; step <= last; step++) {
        double value = range.is_linear ? (double)(own + step) : ldexp((double)own, step);

        if (value == floor(value))
            add_value(out, &range, (long long)value);
    }
}

double pc_knob_own_number(const struct pc_listed_knob *knob)
{
    return knob->value ? knob->number : (double)ranges[knob->role].absent;
}

bool pc_suggestion_add(struct pc_suggestion *suggestion, const struct pc_listed_knob *knob,
                       struct pc_knob_move move)
{
    struct pc_suggested_knob chosen = {.knob = knob};
    double own = pc_knob_own_number(knob);
    bool is_plain = !knob->value || knob->value[strspn(knob->value, "0123456789")] == '\0';

    if (suggestion->count == PC_MOST_SUGGESTED || !is_plain || !(own <= 1 << 30))
        return false;
    for (size_t i = 0; i < suggestion->count; i++) {
        const struct pc_listed_knob *other = suggestion->knobs[i].knob;

        if (pc_equal(other->literal->name, knob->literal->name) ||
            (knob->value && other->literal->value.start == knob->literal->value.start))
            return false;
    }
    choose_values(&chosen, (long long)own, move);
    if (chosen.value_count < 2)
        return false;
    suggestion->knobs[suggestion->count++] = chosen;
    return true;
}

const char *pc_suggestion_options(struct pc_arena *arena, const struct pc_suggestion *suggestion)
{
    const char *options = "";

    for (size_t i = 0; i < suggestion->count; i++) {
        const struct pc_suggested_knob *each = &suggestion->knobs[i];
        const char *address = each->knob->address;

        /* Only a file's name, or a name beyond ASCII, can need quotes. */
        if (address[strspn(address, PLAIN)])
            address = pc_shell_quoted(arena, address);
        options = pc_arena_printf(arena, "%s --set %s", options, address);
        for (size_t k = 0; k < each->value_count; k++)
            options = pc_arena_printf(arena, "%s%c%lld", options, k ? ',' : '=', each->values[k]);
    }
    return options;
}

/* A constant that nothing reads would cost runs, and change nothing. */
static bool is_read(const struct pc_knob_list *list, const struct pc_literal *literal)
{
    const struct pc_sources *sources = list->literals.sources;
    size_t mentions = 0;

    if (literal->is_item ||
        (literal->kind != PC_LITERAL_CONSTANT && literal->kind != PC_LITERAL_MACRO))
        return true;
    for (size_t i = 0; i < sources->count; i++) {
        struct pc_stretch rest = {sources->files[i].text,
                                  sources->files[i].text + sources->files[i].size};

        for (; (rest.start = pc_stretch_find_word(rest, literal->name));
             rest.start += strlen(literal->name))
            if (++mentions > 1)
                return true;
    }
    return false;
}

/* Not of another function's launch, or of another row of a table. */
static bool goes_with(const struct pc_literal *literal, const struct pc_suggestion *suggestion)
{
    for (size_t i = 0; i < suggestion->count; i++) {
        const struct pc_literal *other = suggestion->knobs[i].knob->literal;
        bool are_arguments = literal->owner.start && other->owner.start;

        if ((literal->function.start && other->function.start &&
             literal->function.start != other->function.start) ||
            (literal->row.start && other->row.start && literal->row.start != other->row.start) ||
            (are_arguments && !literal->row.start && literal->owner.start != other->owner.start) ||
            literal->is_cuda != other->is_cuda)
            return false;
    }
    return true;
}

/* A table's small rows are as a rule the tests' shapes, which are never timed. */
static bool has_larger_row(const struct pc_knob_list *list, const struct pc_literal *literal)
{
    if (!literal->row.start)
        return false;

    struct pc_namesakes namesakes = pc_literals_named(&list->literals, literal->name);
    double size = pc_size_of_row(literal->row);
    for (const struct pc_literal *other = namesakes.first; other < namesakes.end; other++)
        if (pc_size_of_row(other->row) > size)
            return true;
    return false;
}

struct pc_suggestion pc_suggest_start(const struct pc_knob_list *list)
{
    struct pc_suggestion suggestion = {0};

    for (size_t i = 0, considered = 0;
         i < list->written_count && i < MOST_SEEN && considered < MOST_CONSIDERED; i++) {
        const struct pc_listed_knob *knob = &list->items[i];

        if (has_larger_row(list, knob->literal))
            continue;
        considered++;
        /* One that is much less likely than the first would mostly multiply the runs. */
        if (suggestion.count > 0 &&
            knob->likelihood < suggestion.knobs[0].knob->likelihood - COMPANY)
            break;
        if (pc_knob_is_likely(knob) && !knob->literal->is_in_config &&
            suggestion.count < PC_MOST_SUGGESTED && goes_with(knob->literal, &suggestion) &&
            is_read(list, knob->literal))
            pc_suggestion_add(&suggestion, knob, (struct pc_knob_move){.direction = PC_AROUND});
    }
    for (size_t i = list->written_count; i < list->count; i++) {
        const struct pc_listed_knob *knob = &list->items[i];

        if (knob->role == PC_KNOB_WARPS && !knob->literal->is_in_config &&
            goes_with(knob->literal, &suggestion))
            pc_suggestion_add(&suggestion, knob, (struct pc_knob_move){.direction = PC_AROUND});
    }
    return suggestion;
}
