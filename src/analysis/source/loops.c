#include "analysis/source/loops.h"

#include "base/text.h"

enum { LONGEST_SPIN = 32, REGISTERS = 256 };

static bool polls(const struct pc_code_site *site)
{
    return pc_site_loads_global(site) || site->sass->op == PC_OP_GLOBAL_ATOMIC;
}

/* What a loop that only waits has no use for. Uniform arithmetic could move its address unseen. */
static bool is_work(const struct pc_code_site *site)
{
    enum pc_op op = site->sass->op;

    if (pc_equal(site->sass->name, "ULDC") || pc_equal(site->sass->name, "VOTEU") ||
        (op != PC_OP_UNIFORM && pc_ends_with(site->sass->name, "SETP")))
        return false;
    return (op >= PC_OP_UNIFORM && op <= PC_OP_MUFU) || pc_op_is_tensor(op) ||
           pc_site_stores_global(site) || op == PC_OP_SHARED_STORE || op == PC_OP_SHARED_ATOMIC ||
           op == PC_OP_ASYNC_COPY;
}

static bool has_result(const struct pc_code_site *site)
{
    enum pc_op op = site->sass->op;

    if (pc_equal(site->sass->name, "ISETP") || site->sass->result == PC_ZERO_REGISTER)
        return false;
    return op == PC_OP_INTEGER || op == PC_OP_MOVE || op == PC_OP_SHARED_LOAD ||
           op == PC_OP_SHUFFLE || polls(site);
}

bool pc_ends_spin(const struct pc_code_site *branch)
{
    bool varies[REGISTERS] = {0}; /* from one round to the next */
    bool is_polling = false;

    if (!pc_branches_back(branch) || branch - branch->target > LONGEST_SPIN)
        return false;
    for (const struct pc_code_site *site = branch->target; site < branch; site++) {
        if (is_work(site))
            return false;
        varies[site->sass->result] |= has_result(site);
    }
    for (const struct pc_code_site *site = branch->target; site < branch; site++) {
        const uint8_t *sources = site->sass->sources;

        if (!has_result(site))
            continue;
        if (polls(site) && varies[sources[0]])
            return false;
        /* The compiler would have moved any other load of a fixed address out of the loop. */
        is_polling |= polls(site);
        varies[site->sass->result] = site->sass->op > PC_OP_MOVE || varies[sources[0]] ||
                                     varies[sources[1]] || varies[sources[2]];
    }
    return is_polling;
}
