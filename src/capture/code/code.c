#include "capture/code/code.h"

#include <string.h>

enum { MOST_INSTRUCTIONS = 1 << 20, MOST_FUNCTIONS_OF_A_USER = 128 };

/* Some libraries are built with a released compiler, and some are compiled as they run. */
static bool has_library_name(const char *symbol)
{
    static const char *const starts[] = {"cutlass_", "cutlass3x_", "volta_",     "turing_",
                                         "ampere_",  "hopper_",    "blackwell_", "sm70_",
                                         "sm75_",    "sm80_",      "sm86_",      "sm89_",
                                         "sm90_",    "sm100_",     "sm120_",     "_ZN2at"};
    static const char *const parts[] = {"cublas",   "cudnn",   "cusolver", "cusparse",
                                        "cutensor", "cufft",   "nccl",     "nvjet",
                                        "xmma",     "nvshmem", "cask",     "7Kernel2"};

    for (size_t i = 0; i < PC_COUNT(starts); i++)
        if (pc_starts_with(symbol, starts[i]))
            return true;
    for (size_t i = 0; i < PC_COUNT(parts); i++)
        if (pc_find_any_case(symbol, strlen(symbol), parts[i]))
            return true;
    return false;
}

bool pc_code_is_users(const struct pc_cubin *cubin, const char *symbol)
{
    /* No library ships with a line table. */
    if (cubin->lines.row_count > 0)
        return true;
    return cubin->has_released_compiler && cubin->functions.count <= MOST_FUNCTIONS_OF_A_USER &&
           !has_library_name(symbol);
}

struct pc_code *pc_code_decode(struct pc_span section, int compute_capability,
                               struct pc_arena *arena)
{
    uint64_t count = (section.end - section.at) / PC_SASS_BYTES;

    if (count == 0 || count > MOST_INSTRUCTIONS || !pc_sass_is_decodable(compute_capability))
        return NULL;

    struct pc_code *code = pc_arena_array(arena, 1, sizeof *code);
    if (!code)
        return NULL;
    code->count = (uint32_t)count;
    code->sass = pc_arena_array(arena, code->count, sizeof *code->sass);
    code->calls = pc_arena_array(arena, code->count, sizeof *code->calls);
    if (!code->sass || !code->calls)
        return NULL;
    for (uint32_t i = 0; i < code->count; i++) {
        unsigned char word[PC_SASS_BYTES];

        if (!pc_span_copy(section, (uint64_t)i * PC_SASS_BYTES, word, sizeof word))
            return NULL;
        code->sass[i] = pc_sass_decode(word, i, code->count, compute_capability);
    }
    return code;
}

bool pc_code_agrees(const struct pc_code *code, const struct pc_executions *executions,
                    double elsewhere, const struct pc_opcode_total *totals, size_t total_count)
{
    /* Totals come from another replay, in which a loop that polls may spin more or less often. */
    const double tolerance = 0.001;
    double decoded[PC_OP_COUNT] = {0}, counted[PC_OP_COUNT] = {0};

    for (uint32_t i = 0; i < code->count; i++)
        decoded[code->sass[i].op] += executions[i].warps;
    for (size_t i = 0; i < total_count; i++)
        counted[totals[i].op] += totals[i].executed;
    for (int op = PC_OP_OTHER + 1; op < PC_OP_COUNT; op++) {
        /* Arithmetic may have encodings that we do not know. Those are shown without a name. */
        double unexplained = elsewhere + (op < PC_OP_MMA ? decoded[PC_OP_OTHER] : 0);

        if (decoded[op] > counted[op] * (1 + tolerance) ||
            decoded[op] + unexplained < counted[op] * (1 - tolerance))
            return false;
    }
    return true;
}
