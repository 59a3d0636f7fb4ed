#include "analysis/tune/knob_list.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"
#include "submission/tune/constants.h"

enum { LONGEST_VALUE = 80, LIKELY = 25 };

static const int role_weights[PC_KNOB_ROLE_COUNT] = {
    [PC_KNOB_TILE] = 60,    [PC_KNOB_DEPTH] = 60,     [PC_KNOB_STAGES] = 60,
    [PC_KNOB_WARPS] = 60,   [PC_KNOB_THREADS] = 60,   [PC_KNOB_ITEMS] = 55,
    [PC_KNOB_SPLIT] = 50,   [PC_KNOB_BLOCKS] = 50,    [PC_KNOB_GROUP] = 45,
    [PC_KNOB_UNROLL] = 45,  [PC_KNOB_RESIDENCY] = 45, [PC_KNOB_REGISTERS] = 45,
    [PC_KNOB_PADDING] = 40, [PC_KNOB_OPTION] = 35,    [PC_KNOB_UNKNOWN] = 15,
    [PC_KNOB_FIXED] = 0,
};

static bool has_purpose(enum pc_knob_role role)
{
    return role != PC_KNOB_UNKNOWN && role != PC_KNOB_FIXED;
}

static bool is_size(enum pc_knob_role role)
{
    return role == PC_KNOB_TILE || role == PC_KNOB_THREADS || role == PC_KNOB_BLOCKS;
}

static bool is_in_capitals(const char *name)
{
    while (*name && !islower((unsigned char)*name))
        name++;
    return !*name;
}

/* By how it is declared or spelt, its author takes it for a constant. */
static bool is_declared_constant(const struct pc_literal *literal)
{
    return literal->kind == PC_LITERAL_CONSTANT || literal->kind == PC_LITERAL_MACRO ||
           (literal->kind == PC_LITERAL_ARGUMENT && literal->is_cuda) ||
           is_in_capitals(literal->name);
}

/* Each of Helion's block_sizes is a choice, and the last is the one to grow from 1. */
static bool is_last_block_size(const struct pc_literal *literal)
{
    return literal->is_item && pc_is_helion_setting(literal) &&
           literal->value.end[strspn(literal->value.end, ", ")] == ']';
}

static bool is_worth_listing(const struct pc_listed_knob *knob)
{
    const struct pc_literal *literal = knob->literal;
    bool is_tuple = strchr("([", *knob->value) && strchr(knob->value, ',');

    if (knob->role == PC_KNOB_ARGUMENT)
        return false;
    /* A row of a table is shown item by item, and any other tuple whole, unless it is a tile. */
    if (is_tuple && !literal->is_item && literal->kind == PC_LITERAL_ENTRY && literal->row.start)
        return false;
    if (literal->is_item && strchr(literal->name, '.') && literal->kind != PC_LITERAL_ENTRY)
        return knob->role == PC_KNOB_TILE && (knob->number >= 2 || is_last_block_size(literal));
    /* What follows from other constants is tuned through them, unless it chooses a number. */
    if (literal->is_computed)
        return has_purpose(knob->role) && strpbrk(knob->value, "123456789") &&
               (is_tuple || strchr(knob->value, '?') || strstr(knob->value, " if "));
    if (strchr("\"'", *knob->value))
        return knob->role == PC_KNOB_OPTION;
    if (has_purpose(knob->role) || is_declared_constant(literal) || literal->row.start)
        return true;
    /* Not a counter's start, a flag or a factor. */
    return knob->number >= 2 && knob->number == floor(knob->number);
}

bool pc_is_helion_setting(const struct pc_literal *literal)
{
    return !literal->is_in_config && !literal->is_cuda &&
           pc_stretch_is(literal->owner, literal->is_item ? "block_sizes" : "Config");
}

static int likelihood_of(const struct pc_listed_knob *knob)
{
    const struct pc_literal *literal = knob->literal;
    bool may_be_zero = knob->role == PC_KNOB_PADDING || knob->role == PC_KNOB_RESIDENCY ||
                       knob->role == PC_KNOB_OPTION;
    int likelihood = role_weights[knob->role], exponent;

    if (knob->role == PC_KNOB_UNKNOWN && is_declared_constant(literal) && knob->number >= 2 &&
        frexp(knob->number, &exponent) == 0.5)
        likelihood += 10;
    /* "blocks = 0" starts a count, and "tile = 0.5" is no size. */
    if ((knob->number == 0 && !may_be_zero) || fabs(knob->number - round(knob->number)) > 0)
        likelihood -= 45;
    /* Bits of an instruction or a descriptor. */
    if (knob->number > 0x1p32)
        likelihood -= 45;
    /* A size of 1 is more often a lower bound, or a dimension that is not used. */
    if (knob->number == 1 && is_size(knob->role) && !is_last_block_size(literal))
        likelihood -= 40;
    /* Keywords in lower case are mostly a library's, and a launch bound follows the launch. */
    if ((literal->kind == PC_LITERAL_KEYWORD && !is_in_capitals(literal->name) &&
         !pc_is_helion_setting(literal) && knob->role != PC_KNOB_WARPS &&
         knob->role != PC_KNOB_STAGES) ||
        pc_equal(literal->name, "maxThreadsPerBlock"))
        likelihood -= 25;
    /* An autotuner, or a caller, may well choose another value. */
    if (literal->is_in_config || literal->kind == PC_LITERAL_DEFAULT)
        likelihood -= 8;
    if (literal->is_computed || literal->kind == PC_LITERAL_RESULT)
        likelihood -= 5;
    return likelihood;
}

static int add_namesakes(struct pc_knob_list *list, struct pc_namesakes namesakes,
                         struct pc_error *err)
{
    const char **addresses = NULL;
    enum pc_knob_role role = pc_knob_role_of(namesakes.first->name);

    for (const struct pc_literal *literal = namesakes.first; literal < namesakes.end; literal++) {
        struct pc_listed_knob knob = {.literal = literal, .number = NAN, .role = role};

        if (literal->obstacle || pc_stretch_size(literal->value) > LONGEST_VALUE)
            continue;
        /* The other keywords can be added too, but seldom gain. */
        if (literal->kind == PC_LITERAL_ABSENT && role != PC_KNOB_WARPS && role != PC_KNOB_STAGES)
            continue;
        if (literal->kind != PC_LITERAL_ABSENT) {
            knob.value = pc_stretch_copy(&list->arena, literal->value);
            knob.number = pc_value_number(knob.value);
            if (!is_worth_listing(&knob))
                continue;
        }
        if (!addresses &&
            !(addresses = pc_constant_addresses(&list->arena, &list->literals, namesakes)))
            return pc_fail_memory(err);
        knob.address = addresses[literal - namesakes.first];
        knob.likelihood = likelihood_of(&knob);
        if (!knob.address)
            continue;
        if (pc_array_reserve(&list->items, &list->capacity, list->count + 1, sizeof knob, err) < 0)
            return -1;
        list->items[list->count++] = knob;
        list->written_count += knob.value != NULL;
    }
    return 0;
}

static int compare_knobs(const void *left, const void *right)
{
    const struct pc_listed_knob *a = left, *b = right;

    if (!a->value != !b->value)
        return a->value ? -1 : 1;
    if (a->likelihood != b->likelihood)
        return a->likelihood > b->likelihood ? -1 : 1;
    if (a->literal->file != b->literal->file)
        return a->literal->file < b->literal->file ? -1 : 1;
    if (a->literal->value.start != b->literal->value.start)
        return a->literal->value.start < b->literal->value.start ? -1 : 1;
    return strcmp(a->literal->name, b->literal->name);
}

int pc_knob_list_make(struct pc_knob_list *out, const struct pc_sources *sources,
                      struct pc_error *err)
{
    *out = (struct pc_knob_list){0};
    if (pc_literals_find(&out->literals, sources, err) < 0)
        return -1;
    for (size_t i = 0; i < out->literals.count;) {
        struct pc_namesakes namesakes =
            pc_literals_named(&out->literals, out->literals.items[i].name);

        if (add_namesakes(out, namesakes, err) < 0)
            return -1;
        i += (size_t)(namesakes.end - namesakes.first);
    }
    if (out->count > 0)
        qsort(out->items, out->count, sizeof *out->items, compare_knobs);
    return pc_arena_check(&out->arena, err);
}

void pc_knob_list_release(struct pc_knob_list *list)
{
    free(list->items);
    pc_literals_release(&list->literals);
    pc_arena_release(&list->arena);
}

bool pc_knob_is_likely(const struct pc_listed_knob *knob)
{
    return knob->likelihood >= LIKELY;
}
