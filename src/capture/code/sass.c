#include "capture/code/sass.h"

#include <stdlib.h>
#include <string.h>

#include "capture/wire.h"

/* The lowest bit of each field. */
enum {
    OPERAND_FORM = 9,
    GUARD = 12,
    TARGET_LOW = 16,
    DEPBAR_DRAINED = 32,
    BRANCH_CONDITION = 32,
    TARGET = 34,
    DEPBAR_ALLOWED = 38,
    DEPBAR_SCOREBOARD = 44,
    DEPBAR_COUNTS = 47,
    MATRIX_COUNT = 72,
    ACCESS_SIZE = 73,
    MUFU_FUNCTION = 74,
    WARPGROUP_WAITS = 80,
    EVICTION = 84,
    BRANCH_PREDICATE = 87,
    BRANCH_IS_UNIFORM = 91,
    RESULT_SCOREBOARD = 110,
    OPERAND_SCOREBOARD = 113,
    AWAITED_SCOREBOARDS = 116,
};

enum { ALWAYS = 7, TARGET_BITS = 48, MBARRIER_WAIT_FORM = 2 };

struct word {
    uint64_t low, high;
};

/* `count` is below 64. */
static uint64_t bits(struct word word, unsigned from, unsigned count)
{
    uint64_t value = word.high >> (from % 64);

    if (from < 64)
        value = word.low >> from | word.high << (63 - from) << 1;
    return value & ((UINT64_C(1) << count) - 1);
}

bool pc_sass_is_decodable(int compute_capability)
{
    return compute_capability >= 70 && compute_capability < 130;
}

static const struct access_size {
    const char *modifier;
    uint8_t bytes;
} access_sizes[] = {{"U8", 1}, {"S8", 1},   {"U16", 2},  {"S16", 2}, {"", 4},
                    {"64", 8}, {"128", 16}, {"128", 16}, {"256", 32}};

enum { SIZE_32 = 4, SIZE_256 = 8 };

static void set_size(struct pc_sass *sass, uint64_t size)
{
    sass->modifier = access_sizes[size].modifier;
    sass->bytes = access_sizes[size].bytes;
}

static void decode_access(struct pc_sass *sass, struct word word, int compute_capability)
{
    static const uint8_t evictions[8] = {PC_EVICT_FIRST,     PC_EVICT_NORMAL,
                                         PC_EVICT_LAST,      PC_EVICT_LAST_USE,
                                         PC_EVICT_UNCHANGED, PC_EVICT_NO_ALLOCATE};
    static const char *const matrices[] = {"", "2", "4", ""};

    if (sass->opcode == PC_OPCODE_LDSM || sass->opcode == PC_OPCODE_STSM) {
        sass->modifier = matrices[bits(word, MATRIX_COUNT, 2)];
        sass->bytes = (uint8_t)(4 << bits(word, MATRIX_COUNT, 2));
    } else if (sass->opcode == PC_OPCODE_LDG_256 || sass->opcode == PC_OPCODE_STG_256) {
        set_size(sass, SIZE_256);
    } else if (sass->op == PC_OP_ASYNC_COPY && compute_capability < 90) {
        set_size(sass, SIZE_32 + bits(word, ACCESS_SIZE + 1, 2));
    } else {
        set_size(sass, bits(word, ACCESS_SIZE, 3));
    }
    if (sass->op == PC_OP_GLOBAL_LOAD || sass->op == PC_OP_GLOBAL_STORE)
        sass->eviction = evictions[bits(word, EVICTION, 3)];
}

static int32_t target_of(struct word word, uint32_t position, uint32_t count,
                         int compute_capability)
{
    int64_t sign = INT64_C(1) << (TARGET_BITS - 1);
    int64_t quarters = ((int64_t)bits(word, TARGET, TARGET_BITS) ^ sign) - sign;

    if (compute_capability >= 90)
        quarters = quarters * 256 + (int64_t)bits(word, TARGET_LOW, 8);

    int64_t target = (int64_t)position + 1 + quarters / 4;
    return target >= 0 && target < count && target <= INT32_MAX ? (int32_t)target : PC_NO_TARGET;
}

static void decode_flow(struct pc_sass *sass, struct word word)
{
    bool is_guarded = bits(word, GUARD, 4) != ALWAYS;
    bool has_predicate =
        bits(word, BRANCH_PREDICATE, 4) != ALWAYS || bits(word, BRANCH_IS_UNIFORM, 1);

    if (sass->op == PC_OP_BRANCH)
        sass->falls_through = is_guarded || has_predicate || bits(word, BRANCH_CONDITION, 2);
    else if (sass->op == PC_OP_RETURN || sass->op == PC_OP_EXIT)
        sass->falls_through = is_guarded || has_predicate;
    else if (sass->opcode == PC_OPCODE_CALL_RELATIVE)
        sass->falls_through = is_guarded;
}

static uint8_t scoreboard_mask(uint64_t scoreboard)
{
    return scoreboard < PC_SCOREBOARDS ? (uint8_t)(1 << scoreboard) : 0;
}

static void decode_scoreboards(struct pc_sass *sass, struct word word)
{
    sass->holds_result = scoreboard_mask(bits(word, RESULT_SCOREBOARD, 3));
    sass->holds_operands = scoreboard_mask(bits(word, OPERAND_SCOREBOARD, 3));
    sass->drains = (uint8_t)bits(word, AWAITED_SCOREBOARDS, PC_SCOREBOARDS);
    if (sass->op == PC_OP_DEPBAR)
        sass->drains |= (uint8_t)bits(word, DEPBAR_DRAINED, PC_SCOREBOARDS);
    sass->awaits = sass->drains;
    /* This form waits until no more than some number are outstanding on one scoreboard. */
    if (sass->op == PC_OP_DEPBAR && bits(word, DEPBAR_COUNTS, 1)) {
        uint8_t counted = scoreboard_mask(bits(word, DEPBAR_SCOREBOARD, 3));

        sass->awaits |= counted;
        if (bits(word, DEPBAR_ALLOWED, 6) == 0)
            sass->drains |= counted;
    }
}

/* The second source is a register only in the first operand form. */
static void decode_registers(struct pc_sass *sass, struct word word)
{
    sass->result = (uint8_t)bits(word, 16, 8);
    sass->sources[0] = (uint8_t)bits(word, 24, 8);
    sass->sources[1] =
        bits(word, OPERAND_FORM, 3) == 1 ? (uint8_t)bits(word, 32, 8) : PC_ZERO_REGISTER;
    sass->sources[2] = (uint8_t)bits(word, 64, 8);
}

static bool has_access_size(enum pc_op op)
{
    return op >= PC_OP_GLOBAL_LOAD && op <= PC_OP_ASYNC_COPY && op != PC_OP_GLOBAL_ATOMIC &&
           op != PC_OP_SHARED_ATOMIC && op != PC_OP_TEXTURE;
}

struct pc_sass pc_sass_decode(const unsigned char bytes[PC_SASS_BYTES], uint32_t position,
                              uint32_t count, int compute_capability)
{
    static const char *const functions[16] = {"COS", "SIN",    "EX2",    "LG2",  "RCP",
                                              "RSQ", "RCP64H", "RSQ64H", "SQRT", "TANH"};
    struct word word = {pc_little_endian(bytes, 8), pc_little_endian(bytes + 8, 8)};
    uint16_t opcode = (uint16_t)bits(word, 0, OPERAND_FORM);
    struct pc_opcode known = pc_opcode_of(opcode, compute_capability);
    struct pc_sass sass = {.name = known.name,
                           .modifier = known.modifier,
                           .op = known.op,
                           .target = PC_NO_TARGET,
                           .opcode = opcode,
                           .falls_through = true};

    if (has_access_size(sass.op))
        decode_access(&sass, word, compute_capability);
    else if (sass.op == PC_OP_MUFU)
        sass.modifier = functions[bits(word, MUFU_FUNCTION, 4)];
    else if (sass.op == PC_OP_WARPGROUP)
        sass.modifier = bits(word, WARPGROUP_WAITS, 1) ? "DEPBAR" : "ARRIVE";
    else if (opcode == PC_OPCODE_SYNCS && bits(word, OPERAND_FORM, 3) == MBARRIER_WAIT_FORM)
        sass.modifier = "PHASECHK";
    else if (opcode == PC_OPCODE_BRA || opcode == PC_OPCODE_CALL_RELATIVE)
        sass.target = target_of(word, position, count, compute_capability);
    if (!sass.modifier)
        sass.modifier = "";
    decode_registers(&sass, word);
    decode_flow(&sass, word);
    decode_scoreboards(&sass, word);
    return sass;
}

struct pc_sass pc_sass_parse(const char *text)
{
    struct pc_sass sass = {.modifier = "", .target = PC_NO_TARGET, .falls_through = true};
    char mnemonic[64], *rest;

    text += strspn(text, " \t");
    if (*text == '@')
        text += strcspn(text, " \t");
    text += strspn(text, " \t");
    pc_copy(mnemonic, sizeof mnemonic, text);
    mnemonic[strcspn(mnemonic, " \t;")] = '\0';

    const char *part = strtok_r(mnemonic, ".", &rest);
    struct pc_opcode known = pc_opcode_named(part ? part : "");
    sass.name = known.name;
    sass.op = known.op;
    if (!has_access_size(sass.op) || pc_ends_with(sass.name, "SM"))
        return sass;
    set_size(&sass, SIZE_32);
    while ((part = strtok_r(NULL, ".", &rest)))
        for (size_t size = 0; size < PC_COUNT(access_sizes); size++)
            if (strcmp(part, access_sizes[size].modifier) == 0)
                set_size(&sass, size);
    return sass;
}

enum pc_op pc_op_named(const char *name)
{
    return pc_opcode_named(name).op;
}

struct pc_short_text pc_sass_text(const struct pc_sass *sass)
{
    static const char *const hints[] = {
        [PC_EVICT_NORMAL] = "",      [PC_EVICT_FIRST] = ".EF",     [PC_EVICT_LAST] = ".EL",
        [PC_EVICT_LAST_USE] = ".LU", [PC_EVICT_UNCHANGED] = ".EU", [PC_EVICT_NO_ALLOCATE] = ".NA"};
    /* Compilers give these a 64-bit address, which a disassembler shows as E. */
    bool is_extended = (sass->op >= PC_OP_GLOBAL_LOAD && sass->op <= PC_OP_GENERIC_STORE) ||
                       sass->op == PC_OP_ASYNC_COPY;
    struct pc_short_text out;

    if (sass->name)
        pc_format(out.text, sizeof out.text, "%s%s%s%s%s", sass->name, is_extended ? ".E" : "",
                  hints[sass->eviction], *sass->modifier ? "." : "", sass->modifier);
    else
        pc_format(out.text, sizeof out.text, "opcode 0x%03x", sass->opcode);
    return out;
}
