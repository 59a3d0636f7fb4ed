#include "analysis/tune/cures.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/commands/next_command.h"
#include "analysis/signals/limits.h"
#include "analysis/signals/read.h"
#include "analysis/tune/kernel_knobs.h"
#include "analysis/tune/suggestion.h"
#include "base/quote.h"
#include "base/text.h"
#include "submission/bundle/bundle.h"

enum { LARGEST_TILE = 256, MOST_CHANGES = 4, MOST_PARTS = 64 };

/* From this load on the tensor cores, a kernel is taken for a matrix product. */
#define MULTIPLIES 0.1

enum kernel_kind { ANY, TRITON, CUDA, PRODUCT };

/* One with no role ends a list. */
struct change {
    enum pc_knob_role role;
    enum pc_knob_direction direction;
};

/* The first row that fits a finding and its kernel is the cure. */
static const struct cure {
    const char *finding, *qualifier;
    enum kernel_kind kind;
    struct change changes[MOST_CHANGES];
    struct change companions[MOST_CHANGES]; /* no cure, but their best values move with it */
} cures[] = {
    {.finding = "compute_pipe",
     .qualifier = "tensor",
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_STAGES, PC_LARGER}, {PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "cache_bandwidth",
     .kind = PRODUCT,
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_STAGES, PC_LARGER}, {PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "cache_bandwidth",
     .qualifier = "l1",
     .kind = CUDA,
     .changes = {{PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "redundant_loads",
     .kind = PRODUCT,
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_STAGES, PC_LARGER}, {PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "redundant_loads",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "redundant_loads", .kind = CUDA, .changes = {{PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "no_overlap",
     .changes = {{PC_KNOB_STAGES, PC_LARGER}},
     .companions = {{PC_KNOB_TILE, PC_LARGER}}},
    {.finding = "memory_latency",
     .kind = TRITON,
     .changes = {{PC_KNOB_STAGES, PC_LARGER}, {PC_KNOB_TILE, PC_LARGER}}},
    {.finding = "memory_latency",
     .kind = CUDA,
     .changes = {{PC_KNOB_STAGES, PC_LARGER},
                 {PC_KNOB_UNROLL, PC_LARGER},
                 {PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "narrow_accesses",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_LARGER}, {PC_KNOB_WARPS, PC_SMALLER}}},
    {.finding = "narrow_accesses", .kind = CUDA, .changes = {{PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "little_work_per_thread",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_LARGER}, {PC_KNOB_WARPS, PC_SMALLER}}},
    {.finding = "little_work_per_thread", .kind = CUDA, .changes = {{PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "small_grid",
     .qualifier = "narrow_blocks",
     .changes = {{PC_KNOB_WARPS, PC_LARGER},
                 {PC_KNOB_SPLIT, PC_LARGER},
                 {PC_KNOB_TILE, PC_SMALLER}}},
    {.finding = "small_grid",
     .changes = {{PC_KNOB_BLOCKS, PC_LARGER},
                 {PC_KNOB_SPLIT, PC_LARGER},
                 {PC_KNOB_TILE, PC_SMALLER},
                 {PC_KNOB_ITEMS, PC_SMALLER}}},
    {.finding = "tail_wave",
     .changes = {{PC_KNOB_BLOCKS, PC_AROUND},
                 {PC_KNOB_SPLIT, PC_AROUND},
                 {PC_KNOB_TILE, PC_AROUND}}},
    {.finding = "low_occupancy",
     .qualifier = "shared_memory",
     .changes = {{PC_KNOB_STAGES, PC_SMALLER}, {PC_KNOB_TILE, PC_AROUND}},
     .companions = {{PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "low_occupancy",
     .qualifier = "registers",
     .changes = {{PC_KNOB_RESIDENCY, PC_LARGER},
                 {PC_KNOB_TILE, PC_AROUND},
                 {PC_KNOB_ITEMS, PC_SMALLER}},
     .companions = {{PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "low_occupancy",
     .qualifier = "blocks",
     .kind = TRITON,
     .changes = {{PC_KNOB_WARPS, PC_LARGER}},
     .companions = {{PC_KNOB_TILE, PC_LARGER}}},
    {.finding = "low_occupancy",
     .qualifier = "blocks",
     .kind = CUDA,
     .changes = {{PC_KNOB_THREADS, PC_LARGER},
                 {PC_KNOB_WARPS, PC_LARGER},
                 {PC_KNOB_TILE, PC_LARGER}}},
    {.finding = "low_occupancy",
     .qualifier = "block_lifetime",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "low_occupancy",
     .qualifier = "block_lifetime",
     .changes = {{PC_KNOB_TILE, PC_LARGER}, {PC_KNOB_ITEMS, PC_LARGER}}},
    {.finding = "local_memory",
     .qualifier = "full_sm",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_SMALLER}}},
    {.finding = "local_memory",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_SMALLER}, {PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "local_memory",
     .kind = CUDA,
     .changes = {{PC_KNOB_RESIDENCY, PC_SMALLER},
                 {PC_KNOB_ITEMS, PC_SMALLER},
                 {PC_KNOB_UNROLL, PC_SMALLER}}},
    {.finding = "bank_conflicts", .kind = CUDA, .changes = {{PC_KNOB_PADDING, PC_AROUND}}},
    {.finding = "atomic_contention",
     .qualifier = "one_per_block",
     .kind = TRITON,
     .changes = {{PC_KNOB_TILE, PC_LARGER}},
     .companions = {{PC_KNOB_WARPS, PC_LARGER}}},
    {.finding = "atomic_contention",
     .qualifier = "one_per_block",
     .changes = {{PC_KNOB_ITEMS, PC_LARGER}, {PC_KNOB_THREADS, PC_LARGER}}},
    {.finding = "barrier_wait", .qualifier = "fence"}, /* smaller blocks would only fence more */
    {.finding = "barrier_wait",
     .changes = {{PC_KNOB_THREADS, PC_SMALLER}, {PC_KNOB_WARPS, PC_SMALLER}}},
};

/* A kernel, and the constants that bear on it. */
struct subject {
    struct pc_kernel_knobs knobs;
    bool is_product;
    double shared_bytes, most_shared_bytes; /* of a block; NAN if not known */
};

static bool is_of_kind(const struct subject *subject, enum kernel_kind kind)
{
    if (kind == PRODUCT)
        return subject->is_product;
    return kind == ANY || (kind == TRITON) == subject->knobs.is_triton;
}

/* With no subject, for any kind of kernel. */
static const struct cure *cure_for(const struct pc_finding *finding, const struct subject *subject)
{
    for (const struct cure *cure = cures; cure < cures + PC_COUNT(cures); cure++)
        if (!finding->symptom_of && pc_equal(cure->finding, finding->id) &&
            (!cure->qualifier || pc_equal(cure->qualifier, finding->qualifier)) &&
            (!subject || is_of_kind(subject, cure->kind)))
            return cure;
    return NULL;
}

/* The best matrix products have tiles of up to 256, 8 warps and 4 stages. 0 is no limit. */
static long long most_for(const struct subject *subject, enum pc_knob_role role)
{
    static const long long in_product[PC_KNOB_ROLE_COUNT] = {
        [PC_KNOB_TILE] = LARGEST_TILE, [PC_KNOB_WARPS] = 8, [PC_KNOB_STAGES] = 4};

    return subject->is_product ? in_product[role] : 0;
}

/* The constants of one role share the growth, since their product is the block's work. */
static int doublings_for(const struct subject *subject, struct change change, int growth)
{
    size_t sharers = 0;

    if (growth < 1 || change.direction != PC_LARGER ||
        (change.role != PC_KNOB_TILE && change.role != PC_KNOB_ITEMS))
        return 0;
    for (size_t i = 0; i < subject->knobs.count; i++)
        sharers +=
            subject->knobs.items[i]->role == change.role && subject->knobs.items[i]->number >= 1;
    return (int)ceil(log2(growth) / fmax((double)sharers, 1));
}

static void add_changes(struct pc_suggestion *suggestion, const struct subject *subject,
                        const struct change changes[MOST_CHANGES], int growth)
{
    for (size_t i = 0; i < MOST_CHANGES && changes[i].role != PC_KNOB_UNKNOWN; i++) {
        const struct pc_knob_move move = {changes[i].direction, most_for(subject, changes[i].role),
                                          doublings_for(subject, changes[i], growth)};

        for (size_t k = 0; k < subject->knobs.count; k++)
            if (subject->knobs.items[k]->role == changes[i].role)
                pc_suggestion_add(suggestion, subject->knobs.items[k], move);
    }
}

/* A term of a condition, and its value now and at the most. */
struct term {
    const char *text;
    double own, most;
};

static struct term term_of(const struct pc_listed_knob *knob,
                           const struct pc_suggestion *suggestion)
{
    struct term term = {knob->address, pc_knob_own_number(knob), pc_knob_own_number(knob)};

    for (size_t i = 0; i < suggestion->count; i++)
        if (suggestion->knobs[i].knob == knob)
            term.most = (double)suggestion->knobs[i].values[suggestion->knobs[i].value_count - 1];
    return term;
}

/*
 * A matrix product keeps both operands' tiles in shared memory, once for each stage. What it takes
 * now gives the factor. Any other kernel is left to fail, which rules out the larger variants too.
 */
static const char *fitting_condition(struct pc_arena *arena, const struct subject *subject,
                                     const struct pc_suggestion *suggestion)
{
    struct term sides[2], stages = {0};
    size_t side_count = 0, depth_count = 0;

    for (size_t i = 0; i < subject->knobs.count; i++) {
        const struct pc_listed_knob *knob = subject->knobs.items[i];
        struct term term = term_of(knob, suggestion);

        if (knob->role == PC_KNOB_TILE && side_count++ < 2)
            sides[side_count - 1] = term;
        if (knob->role == PC_KNOB_STAGES && term.most > term.own)
            stages = term;
        depth_count += knob->role == PC_KNOB_DEPTH;
    }
    if (!subject->is_product || side_count != 2 || depth_count != 1 || !(subject->shared_bytes > 0))
        return "";

    double own = (sides[0].own + sides[1].own) * fmax(stages.own, 1);
    double most = (sides[0].most + sides[1].most) * fmax(stages.most, 1);
    double limit = floor(own * subject->most_shared_bytes / subject->shared_bytes);
    if (!(own <= limit && limit < most))
        return "";
    /* Only the file's own values would be left. With no condition, the search shows what fits. */
    if (own + fmin(sides[0].own, sides[1].own) * fmax(stages.own, 1) > limit)
        return "";

    const char *condition =
        pc_arena_printf(arena, "(%s+%s)%s%s<=%.0f", sides[0].text, sides[1].text,
                        stages.text ? "*" : "", stages.text ? stages.text : "", limit);
    return pc_arena_printf(arena, " --where %s", pc_shell_quoted(arena, condition));
}

/* A roof is no reason to grow a tile that has the best size already. */
static bool has_largest_tile(const struct subject *subject)
{
    for (size_t i = 0; subject->is_product && i < subject->knobs.count; i++)
        if (subject->knobs.items[i]->role == PC_KNOB_TILE &&
            subject->knobs.items[i]->number >= LARGEST_TILE)
            return true;
    return false;
}

static const char *command_for(struct pc_arena *arena, const struct pc_finding *finding,
                               const struct subject *subject, const struct pc_shape_facts *facts)
{
    const struct cure *cure = cure_for(finding, subject);
    struct pc_suggestion suggestion = {0};

    if (!cure || (finding->is_roof && has_largest_tile(subject)))
        return NULL;
    add_changes(&suggestion, subject, cure->changes, finding->growth);
    if (suggestion.count == 0)
        return NULL;
    add_changes(&suggestion, subject, cure->companions, 0);
    return pc_next_tune(arena, facts,
                        pc_arena_printf(arena, "%s%s", pc_suggestion_options(arena, &suggestion),
                                        fitting_condition(arena, subject, &suggestion)));
}

/* "gemm", of "ns::gemm<128, 64>". */
static const char *plain_name(struct pc_arena *arena, const char *name)
{
    const char *plain = pc_arena_copy_span(arena, name, strcspn(name, "<"));

    return strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain;
}

static void treat(struct pc_kernel_diagnosis *kernel, const struct pc_knob_list *list,
                  const struct pc_shape_facts *facts, struct pc_arena *arena)
{
    const struct pc_launch *launch =
        facts->capture->kernels[kernel->position].launches[kernel->launch_position];
    struct pc_signals signals;

    pc_signals_read(&signals, launch);

    struct subject subject = {.is_product = signals.pipes[PC_PIPE_TENSOR] >= MULTIPLIES,
                              .shared_bytes = signals.shared_bytes,
                              .most_shared_bytes = pc_most_shared_bytes(launch)};
    pc_kernel_knobs_find(&subject.knobs, list, plain_name(arena, kernel->short_name),
                         facts->benchmark.spec);
    for (size_t i = 0; i < kernel->finding_count; i++)
        kernel->findings[i].next = command_for(arena, &kernel->findings[i], &subject, facts);
}

static bool is_regular_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* A run may be someone else's, so only plain files are read, and count only if they are the same.
 */
static bool load_sources(struct pc_sources *sources, const struct pc_origin *origin)
{
    static const char option[] = "--with=";
    const char *parts[MOST_PARTS + 1] = {0};
    struct pc_submission bundle = {0};
    struct pc_error ignored;
    size_t count = 0;

    if (!origin->file_path || !is_regular_file(origin->file_path))
        return false;
    for (const char *const *word = origin->options; word && *word; word++) {
        if (!pc_starts_with(*word, option))
            continue;
        if (count == MOST_PARTS || !is_regular_file(*word + strlen(option)))
            return false;
        parts[count++] = *word + strlen(option);
    }

    bool is_same = pc_sources_load(sources, &(struct pc_source_paths){origin->file_path, parts},
                                   &ignored) == 0 &&
                   pc_bundle(&bundle, sources->files, sources->count, &ignored) == 0 &&
                   pc_equal(bundle.sha256, origin->sha256);
    pc_submission_release(&bundle);
    return is_same;
}

static bool may_have_cure(const struct pc_kernel_diagnosis *kernel)
{
    for (size_t i = 0; !kernel->library && i < kernel->finding_count; i++)
        if (cure_for(&kernel->findings[i], NULL))
            return true;
    return false;
}

void pc_add_tune_commands(struct pc_shape_diagnosis *shape, const struct pc_shape_facts *facts,
                          struct pc_arena *arena)
{
    struct pc_sources sources = {0};
    struct pc_knob_list list = {0};
    struct pc_error ignored;
    bool is_wanted = false;

    for (size_t i = 0; i < shape->kernel_count; i++)
        is_wanted |= may_have_cure(&shape->kernels[i]);
    if (is_wanted && load_sources(&sources, facts->origin) &&
        pc_knob_list_make(&list, &sources, &ignored) == 0)
        for (size_t i = 0; i < shape->kernel_count; i++)
            if (may_have_cure(&shape->kernels[i]))
                treat(&shape->kernels[i], &list, facts, arena);
    pc_knob_list_release(&list);
    pc_sources_release(&sources);
}
