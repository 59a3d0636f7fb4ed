#include "analysis/source/attribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/source/flow_graph.h"
#include "base/buf.h"

/* A warp that waits at a barrier is sampled a few instructions after it, most often one. */
enum { FARTHEST_BARRIER = 32, FARTHEST_UNDECODED_BARRIER = 4, FARTHEST_UNDECODED_LOAD = 256 };
enum { SECTORS_PER_LINE = 4, MOST_WAITS = 1 << 20 };

/* The search for what one instruction's samples waited for. */
struct search {
    struct pc_attribution *attribution;
    struct pc_code_site *sites;
    struct pc_flow_graph graph;
    uint32_t *suspects; /* each site once at most */
    bool *is_suspect;
    size_t suspect_count, visits;
    uint8_t scoreboard;
    enum pc_op wanted;
};

static void suspect(struct search *search, uint32_t site)
{
    if (!search->is_suspect[site])
        search->suspects[search->suspect_count++] = site;
    search->is_suspect[site] = true;
}

static void clear_suspect(struct search *search, size_t position)
{
    search->is_suspect[search->suspects[position]] = false;
    search->suspects[position] = search->suspects[--search->suspect_count];
}

static void walk_back(struct search *search, uint32_t from, enum pc_turn (*visit)(void *, uint32_t))
{
    search->visits = 0;
    pc_flow_graph_walk(&search->graph, from, PC_BACKWARD, visit, search);
}

/* The hardware reports these as long even while they only hold their operands. */
static bool is_long(enum pc_op op)
{
    return (op >= PC_OP_GLOBAL_LOAD && op <= PC_OP_LOCAL_STORE) ||
           (op >= PC_OP_TEXTURE && op <= PC_OP_TMA_STORE) || op == PC_OP_TMEM_LOAD ||
           op == PC_OP_MBARRIER;
}

static bool is_memory_access(enum pc_op op)
{
    return op >= PC_OP_GLOBAL_LOAD && op <= PC_OP_ASYNC_COPY;
}

static enum pc_turn visit_holder(void *context, uint32_t position)
{
    struct search *search = context;
    const struct pc_code_site *site = &search->sites[position];
    bool holds = (site->sass->holds_result | site->sass->holds_operands) & search->scoreboard;

    /* An access that no thread's predicate lets through returns at once. */
    if (holds && (site->threads_executed > 0 || !is_memory_access(site->sass->op)))
        suspect(search, position);
    return site->sass->drains & search->scoreboard ? PC_END_PATH : PC_GO_ON;
}

static enum pc_turn visit_copy(void *context, uint32_t position)
{
    struct search *search = context;
    const struct pc_code_site *site = &search->sites[position];

    if (site->sass->op == PC_OP_ASYNC_COPY && site->threads_executed > 0)
        suspect(search, position);
    return site->sass->op == PC_OP_ASYNC_COMMIT ? PC_END_PATH : PC_GO_ON;
}

static void suspect_holders(struct search *search, uint32_t waiter)
{
    for (int scoreboard = 0; scoreboard < PC_SCOREBOARDS; scoreboard++) {
        search->scoreboard = (uint8_t)(1 << scoreboard);
        if (search->sites[waiter].sass->awaits & search->scoreboard)
            walk_back(search, waiter, visit_holder);
    }
}

static void suspect_producers(struct search *search, uint32_t waiter, bool long_wait)
{
    const struct pc_code_site *sites = search->sites;
    bool any_fits = false;

    suspect_holders(search, waiter);
    /* The wait of a DEPBAR can be sampled on the instruction after it. */
    if (waiter > 0 && sites[waiter - 1].sass->op == PC_OP_DEPBAR)
        suspect_holders(search, waiter - 1);
    for (size_t i = 0; i < search->suspect_count; i++)
        any_fits |= is_long(sites[search->suspects[i]].sass->op) == long_wait;
    for (size_t i = search->suspect_count; any_fits && i-- > 0;)
        if (is_long(sites[search->suspects[i]].sass->op) != long_wait)
            clear_suspect(search, i);

    /* A commit stands for the asynchronous copies since the commit before. */
    size_t holders = search->suspect_count;
    for (size_t i = 0; i < holders; i++)
        if (sites[search->suspects[i]].sass->op == PC_OP_ASYNC_COMMIT)
            walk_back(search, search->suspects[i], visit_copy);
    if (search->suspect_count > holders)
        for (size_t i = holders; i-- > 0;)
            if (sites[search->suspects[i]].sass->op == PC_OP_ASYNC_COMMIT)
                clear_suspect(search, i);
}

static enum pc_turn visit_multiply(void *context, uint32_t position)
{
    struct search *search = context;
    enum pc_op op = search->sites[position].sass->op;

    if (op == PC_OP_WGMMA)
        suspect(search, position);
    return op == PC_OP_WARPGROUP ? PC_END_PATH : PC_GO_ON;
}

static enum pc_turn visit_nearest(void *context, uint32_t position)
{
    struct search *search = context;

    if (search->sites[position].sass->op == search->wanted)
        suspect(search, position);
    return search->suspect_count > 0 || ++search->visits == FARTHEST_BARRIER ? PC_END_WALK
                                                                             : PC_GO_ON;
}

/* Without opcodes, go by the text of the lines just before. */
static void guess_barrier(struct search *search, uint32_t waiter)
{
    const struct pc_code_site *sites = search->sites;
    uint32_t likeliest = waiter;

    for (uint32_t i = waiter; i-- > 0;) {
        const char *text = pc_location_text(sites[i].location);

        if ((sites[waiter].offset - sites[i].offset) / PC_SASS_BYTES > FARTHEST_UNDECODED_BARRIER)
            break;
        if (sites[i].sass->op == search->wanted ||
            (text && (strstr(text, "sync") || strstr(text, "barrier") || strstr(text, "fence")))) {
            likeliest = i;
            break;
        }
        if (likeliest == waiter && sites[i].location.file)
            likeliest = i;
    }
    suspect(search, likeliest);
}

/* A warp waits where it first uses a load. If that is inside a library, the load says more. */
static void guess_load(struct search *search, uint32_t waiter)
{
    const struct pc_source_file *file = search->sites[waiter].location.file;

    if (!file || !file->is_library)
        return;
    for (uint32_t step = 1; step <= waiter && step <= FARTHEST_UNDECODED_LOAD; step++) {
        if (search->sites[waiter - step].counts->accesses == PC_ACCESS_LOAD) {
            suspect(search, waiter - step);
            return;
        }
    }
}

static enum pc_cause suspect_barrier(struct search *search, uint32_t waiter, enum pc_op barrier)
{
    enum pc_op op = search->sites[waiter].sass->op;

    search->wanted = barrier;
    if (op == PC_OP_WARPGROUP || op == PC_OP_WGMMA) {
        if (search->attribution->is_decoded && op == PC_OP_WARPGROUP)
            walk_back(search, waiter, visit_multiply);
        return PC_CAUSE_TENSOR;
    }
    if (search->attribution->is_decoded)
        walk_back(search, waiter, visit_nearest);
    else
        guess_barrier(search, waiter);
    return PC_CAUSE_BARRIER;
}

/* Leaves the instructions that may have caused this stall in `suspects`, if it can name any. */
static enum pc_cause find_suspects(struct search *search, uint32_t waiter, const char *reason)
{
    bool long_wait = pc_equal(reason, "long_scoreboard");

    if (long_wait || pc_equal(reason, "short_scoreboard")) {
        if (search->attribution->is_decoded)
            suspect_producers(search, waiter, long_wait);
        else
            guess_load(search, waiter);
        return long_wait ? PC_CAUSE_MEMORY : PC_CAUSE_SHORT;
    }
    if (pc_equal(reason, "barrier"))
        return suspect_barrier(search, waiter, PC_OP_BARRIER);
    if (pc_equal(reason, "membar"))
        return suspect_barrier(search, waiter, PC_OP_FENCE);
    if (pc_equal(reason, "gmma") || pc_equal(reason, "warpgroup_arrive"))
        return PC_CAUSE_TENSOR;
    return PC_CAUSE_ITSELF;
}

static int note_wait(struct pc_attribution *attribution, struct pc_wait wait, struct pc_error *err)
{
    if (wait.cause == PC_CAUSE_ITSELF || attribution->wait_count == MOST_WAITS)
        return 0;
    if (pc_array_reserve(&attribution->waits, &attribution->wait_capacity,
                         attribution->wait_count + 1, sizeof wait, err) < 0)
        return -1;
    attribution->waits[attribution->wait_count++] = wait;
    return 0;
}

/* A culprit counts as often as it can have been waited for, and by the size of each access. */
static double guilt(const struct pc_code_site *culprit, const struct pc_code_site *waiter)
{
    const struct pc_counts *counts = culprit->counts;
    double work = fmax(counts->sectors + counts->local_sectors, counts->wavefronts);
    double times = fmax(1, culprit->executed);

    return fmin(times, fmax(1, waiter->executed)) * fmax(1, work / times);
}

static int blame_stall(struct search *search, uint32_t waiter, const char *reason, double samples,
                       struct pc_error *err)
{
    struct pc_code_site *sites = search->sites;
    enum pc_cause cause = find_suspects(search, waiter, reason);
    double total = 0;

    if (search->suspect_count == 0)
        suspect(search, waiter);
    for (size_t i = 0; i < search->suspect_count; i++)
        total += guilt(&sites[search->suspects[i]], &sites[waiter]);
    while (search->suspect_count > 0) {
        uint32_t culprit = search->suspects[search->suspect_count - 1];
        struct pc_wait wait = {waiter, culprit, cause,
                               samples * guilt(&sites[culprit], &sites[waiter]) / total};

        if (sites[culprit].sass->op == PC_OP_MBARRIER && cause != PC_CAUSE_ITSELF)
            wait.cause = PC_CAUSE_MBARRIER;
        sites[culprit].blamed_for[wait.cause] += wait.samples;
        if (note_wait(search->attribution, wait, err) < 0)
            return -1;
        clear_suspect(search, search->suspect_count - 1);
    }
    return 0;
}

enum queue { QUEUE_NONE, QUEUE_MIO, QUEUE_LOCAL_GLOBAL, QUEUE_STORES };

static enum queue queue_of(const char *reason)
{
    if (pc_equal(reason, "mio_throttle"))
        return QUEUE_MIO;
    if (pc_equal(reason, "lg_throttle"))
        return QUEUE_LOCAL_GLOBAL;
    return pc_equal(reason, "drain") ? QUEUE_STORES : QUEUE_NONE;
}

/* In cycles of L1, which takes one line or one wavefront in each; for stores, in sectors. */
static double work_in(enum queue queue, const struct pc_code_site *site)
{
    const struct pc_counts *counts = site->counts;
    double sectors = counts->sectors + counts->local_sectors;
    double lines = fmax(counts->tag_requests, sectors / SECTORS_PER_LINE);

    if (queue == QUEUE_STORES)
        return counts->accesses == PC_ACCESS_LOAD || site->sass->op == PC_OP_ASYNC_COPY ? 0
                                                                                        : sectors;
    if (queue == QUEUE_LOCAL_GLOBAL)
        return lines;
    if (site->sass->op == PC_OP_MUFU)
        return 2 * site->executed; /* its unit is half a warp wide */
    return site->sass->op == PC_OP_SHUFFLE ? site->executed : lines + counts->wavefronts;
}

/* A full queue stalls whoever comes next, so its stalls go to all that fill it, by their work. */
static int blame_queue(struct pc_attribution *attribution, enum queue queue, size_t reason,
                       struct pc_error *err)
{
    struct pc_code_site *sites = attribution->sites;
    double samples = 0, work = 0, most = 0;
    uint32_t busiest = 0;

    for (uint32_t i = 0; i < attribution->site_count; i++) {
        double own = work_in(queue, &sites[i]);

        samples += sites[i].counts->stalls[reason];
        work += own;
        if (own > most) {
            most = own;
            busiest = i;
        }
    }
    for (uint32_t i = 0; samples > 0 && i < attribution->site_count; i++) {
        struct pc_wait wait = {i, work > 0 ? busiest : i, PC_CAUSE_QUEUE,
                               sites[i].counts->stalls[reason]};

        sites[i].blamed_for[PC_CAUSE_QUEUE] +=
            work > 0 ? samples * work_in(queue, &sites[i]) / work : wait.samples;
        if (wait.samples > 0 && note_wait(attribution, wait, err) < 0)
            return -1;
    }
    return 0;
}

static int blame_reason(struct search *search, size_t reason, struct pc_error *err)
{
    const char *name = search->attribution->launch->capture->stall_names[reason];

    if (queue_of(name) != QUEUE_NONE)
        return blame_queue(search->attribution, queue_of(name), reason, err);
    for (uint32_t i = 0; i < search->attribution->site_count; i++) {
        double samples = search->sites[i].counts->stalls[reason];

        if (samples > 0 && blame_stall(search, i, name, samples, err) < 0)
            return -1;
    }
    return 0;
}

/* What is found by looking around one barrier. */
struct survey {
    const struct pc_code_site *sites, *hottest;
    double most;
    enum pc_wait_role role;
};

static enum pc_turn visit_next_work(void *context, uint32_t position)
{
    struct survey *survey = context;
    enum pc_op op = survey->sites[position].sass->op;

    if (op == PC_OP_MMA || op == PC_OP_WGMMA || op == PC_OP_TCGEN05_MMA)
        survey->role = PC_ROLE_MATH;
    else if (op == PC_OP_TMA_LOAD || op == PC_OP_ASYNC_COPY)
        survey->role = PC_ROLE_LOADER;
    else if (op == PC_OP_TMEM_LOAD)
        survey->role = PC_ROLE_EPILOGUE;
    return survey->role == PC_ROLE_UNKNOWN ? PC_GO_ON : PC_END_WALK;
}

static enum pc_turn visit_late(void *context, uint32_t position)
{
    struct survey *survey = context;
    const struct pc_code_site *site = &survey->sites[position];

    if (site->sass->op == PC_OP_BARRIER)
        return PC_END_PATH;
    if (site->blamed - site->blamed_for[PC_CAUSE_BARRIER] > survey->most) {
        survey->most = site->blamed - site->blamed_for[PC_CAUSE_BARRIER];
        survey->hottest = site;
    }
    return PC_GO_ON;
}

static void add_up(struct pc_attribution *attribution)
{
    for (size_t i = 0; i < attribution->site_count; i++) {
        struct pc_code_site *site = &attribution->sites[i];
        double explained = 0;

        /* A source page may give samples without their reasons. */
        for (size_t reason = 0; reason < PC_MOST_STALLS; reason++)
            explained += site->counts->stalls[reason];
        site->blamed_for[PC_CAUSE_ITSELF] += fmax(0, site->counts->samples - explained);
        for (int cause = 0; cause < PC_CAUSE_COUNT; cause++) {
            site->blamed += site->blamed_for[cause];
            attribution->blamed_for[cause] += site->blamed_for[cause];
        }
        attribution->samples += site->counts->samples;
    }
}

static void survey_barriers(struct search *search)
{
    for (uint32_t i = 0; i < search->attribution->site_count; i++) {
        struct pc_code_site *site = &search->sites[i];
        struct survey survey = {.sites = search->sites};

        if (search->attribution->is_decoded && site->blamed_for[PC_CAUSE_MBARRIER] > 0)
            pc_flow_graph_walk(&search->graph, i, PC_FORWARD, visit_next_work, &survey);
        if (search->attribution->is_decoded && site->blamed_for[PC_CAUSE_BARRIER] > 0)
            pc_flow_graph_walk(&search->graph, i, PC_BACKWARD, visit_late, &survey);
        site->role = survey.role;
        site->late = survey.hottest;
        search->attribution->role_samples[site->role] += site->blamed_for[PC_CAUSE_MBARRIER];
    }
}

static int blame_all(struct pc_attribution *attribution, struct pc_arena *scratch,
                     struct pc_error *err)
{
    size_t count = attribution->site_count;
    struct search search = {.attribution = attribution,
                            .sites = attribution->sites,
                            .suspects = pc_arena_array(scratch, count, sizeof *search.suspects),
                            .is_suspect = pc_arena_array(scratch, count, sizeof(bool))};

    if (pc_arena_check(scratch, err) < 0 ||
        pc_flow_graph_build(&search.graph, search.sites, count, scratch, err) < 0)
        return -1;
    for (size_t reason = 0; reason < attribution->launch->capture->stall_count; reason++)
        if (blame_reason(&search, reason, err) < 0)
            return -1;
    add_up(attribution);
    survey_barriers(&search);
    return 0;
}

int pc_attribute(struct pc_attribution *out, const struct pc_launch *launch, struct pc_error *err)
{
    struct pc_arena scratch = {0};

    *out = (struct pc_attribution){.launch = launch, .is_decoded = launch->code != NULL};
    if (launch->instruction_count == 0 && !launch->code)
        return 0;
    if (pc_sites_list(&out->sites, &out->site_count, launch, &out->arena, err) < 0)
        return -1;

    int result = blame_all(out, &scratch, err);
    pc_arena_release(&scratch);
    return result;
}

void pc_attribution_release(struct pc_attribution *attribution)
{
    free(attribution->waits);
    pc_arena_release(&attribution->arena);
    *attribution = (struct pc_attribution){0};
}
