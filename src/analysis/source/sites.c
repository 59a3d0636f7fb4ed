#include "analysis/source/sites.h"

#include <string.h>

#include "base/text.h"

enum { FARTHEST_CALLER = 256 };

static const struct pc_sass undecoded = {.modifier = "", .target = PC_NO_TARGET};
static const struct pc_counts no_counts;

static bool has_text(struct pc_location place, int lines_on, const char *words)
{
    place.line += (uint32_t)lines_on;
    return pc_location_text(place) && strstr(pc_location_text(place), words);
}

/* As people lay it out: all on one line, or between a line with the brace and one with its mate. */
static bool is_only_statement(struct pc_location place)
{
    if (has_text(place, 0, "__device__"))
        return has_text(place, 0, "}");
    return has_text(place, -1, "{") && has_text(place, 1, "}") && !has_text(place, -1, ";") &&
           (has_text(place, -1, "__device__") ||
            (has_text(place, -2, "__device__") && !has_text(place, -2, "{")));
}

/* A function that only wraps an instruction is the same for every use; its caller says which. */
static bool is_wrapper(const struct pc_frame *call, enum pc_op op)
{
    const char *text = pc_location_text(call->location);

    if (!pc_has_caller(call))
        return false;
    if (text)
        return pc_starts_with(text + strspn(text, " \t"), "asm") ||
               is_only_statement(call->location);
    return op == PC_OP_MBARRIER || op == PC_OP_WGMMA || op == PC_OP_TCGEN05_MMA;
}

static struct pc_location own_line(const struct pc_frame *call, enum pc_op op)
{
    call = pc_own_frame(call);
    while (is_wrapper(call, op))
        call = pc_own_frame(call->caller);
    return call->location;
}

/* Some compilers name no caller, but put a row for it at the address where the call starts. */
static struct pc_location own_row(const struct pc_code_site *site)
{
    for (size_t i = site->sampled ? site->sampled->location_count : 0; i-- > 0;)
        if (!site->sampled->locations[i].file->is_library)
            return site->sampled->locations[i];
    return (struct pc_location){0};
}

static bool starts_call_into(const struct pc_code_site *site, const struct pc_source_file *library)
{
    const struct pc_instruction *sampled = site->sampled;

    return sampled && sampled->location_count > 1 &&
           sampled->locations[sampled->location_count - 1].file == library && own_row(site).file;
}

static void find_unnamed_caller(struct pc_code_site *sites, size_t count, size_t position)
{
    const struct pc_source_file *library = sites[position].location.file;

    for (size_t step = 0; step <= FARTHEST_CALLER; step++) {
        if (step <= position && starts_call_into(&sites[position - step], library)) {
            sites[position].location = own_row(&sites[position - step]);
            return;
        }
        if (position + step < count && starts_call_into(&sites[position + step], library)) {
            sites[position].location = own_row(&sites[position + step]);
            return;
        }
    }
}

struct lister {
    const struct pc_launch *launch;
    struct pc_arena *arena;
    struct pc_code_site *sites;
    size_t site_count;
    const struct pc_frame *last_call; /* neighbours mostly share one, and its line */
    struct pc_location last_line;
    bool last_is_library;
    bool *in_library; /* by site */
};

static struct pc_code_site *add_site(struct lister *lister, uint64_t offset,
                                     const struct pc_sass *sass, const struct pc_frame *call,
                                     const struct pc_instruction *sampled)
{
    size_t position = lister->site_count++;
    struct pc_code_site *site = &lister->sites[position];
    const struct pc_counts *counts = sampled ? &sampled->counts : &no_counts;

    *site = (struct pc_code_site){.offset = offset,
                                  .sass = sass,
                                  .call = call,
                                  .sampled = sampled,
                                  .counts = counts,
                                  .executed = counts->executed,
                                  .threads_executed = counts->threads_executed};
    if (!call)
        return site;
    if (call != lister->last_call || sass->op >= PC_OP_WGMMA) {
        lister->last_call = call;
        lister->last_line = own_line(call, sass->op);
        lister->last_is_library = lister->last_line.file->is_library;
    }
    site->location = lister->last_line;
    lister->in_library[position] = lister->last_is_library;
    return site;
}

static void add_undecoded(struct lister *lister, const struct pc_instruction *sampled)
{
    const struct pc_sass *sass = &undecoded;

    if (sampled->text) {
        struct pc_sass parsed = pc_sass_parse(sampled->text);

        sass = pc_arena_copy_array(lister->arena, &parsed, 1, sizeof parsed);
    }
    add_site(lister, sampled->offset, sass ? sass : &undecoded, sampled->call, sampled);
}

/* `site_at` has an element for each position in the code. */
static void add_sites(struct lister *lister, const struct pc_code_site **site_at)
{
    const struct pc_launch *launch = lister->launch;
    const struct pc_code *code = launch->code;
    size_t next = 0;

    for (uint32_t i = 0; code && i < code->count; i++) {
        uint64_t offset = (uint64_t)i * PC_SASS_BYTES;
        const struct pc_instruction *sampled = NULL;

        while (next < launch->instruction_count && launch->instructions[next].offset < offset)
            add_undecoded(lister, &launch->instructions[next++]);
        if (next < launch->instruction_count && launch->instructions[next].offset == offset)
            sampled = &launch->instructions[next++];
        if (!sampled && launch->executions[i].warps == 0)
            continue;

        struct pc_code_site *site =
            add_site(lister, offset, &code->sass[i], code->calls[i], sampled);
        site->executed = launch->executions[i].warps;
        site->threads_executed = launch->executions[i].threads;
        site_at[i] = site;
    }
    while (next < launch->instruction_count)
        add_undecoded(lister, &launch->instructions[next++]);
}

int pc_sites_list(struct pc_code_site **sites, size_t *count, const struct pc_launch *launch,
                  struct pc_arena *arena, struct pc_error *err)
{
    size_t positions = launch->code ? launch->code->count : 0, most = launch->instruction_count;

    for (size_t i = 0; i < positions; i++)
        most += launch->executions[i].warps != 0;

    struct lister lister = {
        .launch = launch, .arena = arena, .in_library = pc_arena_array(arena, most, sizeof(bool))};
    const struct pc_code_site **site_at = pc_arena_array(arena, positions, sizeof *site_at);
    lister.sites = pc_arena_array(arena, most, sizeof *lister.sites);
    if (pc_arena_check(arena, err) < 0)
        return -1;
    add_sites(&lister, site_at);
    for (size_t i = 0; i < lister.site_count; i++) {
        struct pc_code_site *site = &lister.sites[i];

        if (site->sass->target != PC_NO_TARGET)
            site->target = site_at[site->sass->target];
        if (lister.in_library[i])
            find_unnamed_caller(lister.sites, lister.site_count, i);
    }
    *sites = lister.sites;
    *count = lister.site_count;
    return pc_arena_check(arena, err);
}

bool pc_site_loads_global(const struct pc_code_site *site)
{
    enum pc_op op = site->sass->op;

    return op == PC_OP_GLOBAL_LOAD || op == PC_OP_ASYNC_COPY ||
           (op == PC_OP_GENERIC_LOAD && site->counts->spaces & PC_SPACE_GLOBAL);
}

bool pc_site_stores_global(const struct pc_code_site *site)
{
    enum pc_op op = site->sass->op;

    return op == PC_OP_GLOBAL_STORE ||
           (op == PC_OP_GENERIC_STORE && site->counts->spaces & PC_SPACE_GLOBAL);
}

bool pc_op_is_tensor(enum pc_op op)
{
    return op == PC_OP_MMA || op == PC_OP_WGMMA || op == PC_OP_TCGEN05_MMA;
}
