/*
 * Every resident warp is sampled at the same rate, whether it works or waits at a barrier. So the
 * samples of a piece of code, with those of the warps that wait for it, measure its time.
 */
#include "analysis/source/phases.h"

#include <math.h>

#include "analysis/signals/read.h"
#include "analysis/source/blame.h"
#include "analysis/source/hot_lines.h"
#include "analysis/source/loops.h"
#include "capture/names.h"

/* A loop with this much of the samples is the kernel, and the loops inside it are the outer ones.
 */
#define WHOLE_KERNEL 0.9
/* A shorter piece joins the one before it. */
#define LEAST_PHASE 0.04
/* Of a phase's heaviest instruction, from which another's line is in its range. */
#define NOTABLE_LINE 0.05
/* Where all warps work, the late ones take the blame for this much of the waiting. */
#define UNEVEN 0.05

enum { DEEPEST_CALL = 8 };

/* Sites from `first` up to `end`. Times are in samples. */
struct piece {
    size_t first, end;
    double work, waiting;
    double spinning; /* of `work`; once it is weighed, of `time` */
    double time;     /* its samples, had no warp left the kernel yet */
    bool is_loop;
};

struct splitter {
    const struct pc_code_site *sites;
    size_t count, body; /* from `body` on is what the compiler moved out of line */
    double *before;     /* by site: the samples of all earlier ones */
    size_t *loop_end;   /* by site: one past the last branch back to it, or 0 */
    uint32_t *line_of;  /* by site: a number for its line */
    double *line_blame; /* by that number, within one piece */
    struct piece *pieces;
    size_t piece_count;
    size_t depth; /* of inlined calls, down to the function that holds the phases */
};

/* Without those at a barrier, which are taken after it but belong to the code before. */
static double work_at(const struct pc_attribution *code, const struct pc_code_site *site)
{
    double waiting = pc_stall_samples(code->launch->capture, site->counts, "barrier");
    bool is_tensor_wait = site->sass->op == PC_OP_WARPGROUP || site->sass->op == PC_OP_WGMMA;

    return site->counts->samples - (is_tensor_wait ? 0 : fmin(waiting, site->counts->samples));
}

static double waiting_at(const struct pc_code_site *site)
{
    return site->sass->op == PC_OP_BARRIER ? site->blamed_for[PC_CAUSE_BARRIER] : 0;
}

static void survey(struct splitter *s, const struct pc_attribution *code)
{
    s->body = s->count;
    for (size_t i = 0; i < s->count; i++) {
        s->before[i + 1] = s->before[i] + work_at(code, &s->sites[i]);
        if (s->sites[i].sass->op == PC_OP_EXIT && !s->sites[i].sass->falls_through)
            s->body = i + 1;
    }
    for (size_t i = 0; i < s->body; i++)
        if (pc_branches_back(&s->sites[i]))
            s->loop_end[s->sites[i].target - s->sites] = i + 1;
}

static void add_piece(struct splitter *s, size_t first, size_t end, bool is_loop)
{
    struct piece piece = {
        .first = first, .end = end, .work = s->before[end] - s->before[first], .is_loop = is_loop};

    for (size_t i = first; i < end; i++) {
        const struct pc_code_site *site = &s->sites[i];

        if (pc_ends_spin(site))
            piece.spinning += s->before[i + 1] - s->before[site->target - s->sites];
    }
    if (first < end)
        s->pieces[s->piece_count++] = piece;
}

static void cut(struct splitter *s)
{
    size_t first = 0, loop_end = 0, whole_end = 0;

    for (size_t i = 0; i < s->count; i++) {
        size_t end = s->loop_end[i];

        if (i >= loop_end && end > 0) {
            add_piece(s, first, i, i < whole_end);
            first = i;
            if (s->before[end] - s->before[i] < WHOLE_KERNEL * s->before[s->count])
                loop_end = end;
            else if (i >= whole_end)
                whole_end = end;
        }
        if (s->sites[i].sass->op == PC_OP_BARRIER || i + 1 == loop_end || i + 1 == whole_end ||
            i + 1 == s->count) {
            add_piece(s, first, i + 1, i < loop_end || i < whole_end);
            first = i + 1;
        }
    }
}

/* The waiting that a piece would cause by itself, from the share of the warps that enter it. */
static double claim_of(const struct splitter *s, const struct piece *piece, double arrivals)
{
    size_t entry =
        s->loop_end[piece->first] > 0 && piece->first > 0 ? piece->first - 1 : piece->first;
    double entered = fmin(s->sites[entry].executed, s->sites[piece->first].executed);

    return piece->work * (fmax(arrivals / fmax(entered, 1) - 1, 0) + UNEVEN);
}

static void share_out_waiting(struct splitter *s)
{
    for (size_t first = 0, last = 0; last < s->piece_count; last++) {
        const struct pc_code_site *barrier = &s->sites[s->pieces[last].end - 1];
        double claims = 0;

        if (barrier->sass->op != PC_OP_BARRIER)
            continue;
        for (size_t i = first; i <= last; i++)
            claims += claim_of(s, &s->pieces[i], barrier->executed);
        for (size_t i = first; claims > 0 && i <= last; i++)
            s->pieces[i].waiting =
                waiting_at(barrier) * claim_of(s, &s->pieces[i], barrier->executed) / claims;
        if (claims == 0)
            s->pieces[last].waiting = waiting_at(barrier);
        first = last + 1;
    }
}

/* A warp that has left is sampled no more, though its block goes on. Returns the sum. */
static double weigh(struct splitter *s, double warp_size)
{
    double left = 0, total = 0, launched = s->sites[0].executed;

    for (struct piece *piece = s->pieces; piece < s->pieces + s->piece_count; piece++) {
        double staying = fmax(1 - left / launched, 1 / warp_size);

        piece->time = (piece->work + piece->waiting) / staying;
        piece->spinning = piece->time * fmin(piece->spinning / fmax(piece->work, 1), 1);
        total += piece->time;
        /* Exits in the first piece are mostly of whole blocks, which then hold no slot. */
        for (size_t i = piece->first; i < piece->end && piece > s->pieces; i++)
            if (s->sites[i].sass->op == PC_OP_EXIT && i + 1 < s->body &&
                s->sites[i].sass->falls_through)
                left += fmax(s->sites[i].executed - s->sites[i + 1].executed, 0);
    }
    return total;
}

static void join(struct piece *into, const struct piece *next)
{
    /* A loop counts even beside its peeled rounds, which can take longer. */
    if (next->is_loop && next->time > into->time / 2)
        into->is_loop = true;
    else if (next->time > 2 * into->time)
        into->is_loop = false;
    into->end = next->end;
    into->work += next->work;
    into->waiting += next->waiting;
    into->spinning += next->spinning;
    into->time += next->time;
}

/* An unrolled loop ends each of its rounds on the same line. */
static bool repeats(const struct splitter *s, const struct piece *piece, const struct piece *next)
{
    struct pc_location line = s->sites[piece->end - 1].location;

    return line.file && s->sites[next->end - 1].sass->op == PC_OP_BARRIER &&
           s->sites[piece->end - 1].sass->op == PC_OP_BARRIER &&
           pc_is_same_location(line, s->sites[next->end - 1].location);
}

static void join_short_pieces(struct splitter *s, double least)
{
    size_t count = 0;

    for (const struct piece *next = s->pieces; next < s->pieces + s->piece_count; next++) {
        struct piece *last = count > 0 ? &s->pieces[count - 1] : NULL;

        if (last && (last->time < least || next->time < least || repeats(s, last, next)))
            join(last, next);
        else
            s->pieces[count++] = *next;
    }
    s->piece_count = count;
}

static double blame_at(const struct pc_code_site *site)
{
    return site->location.file ? site->blamed - waiting_at(site) : 0;
}

/* The most blamed instruction of the most blamed line. NULL if none has a line. */
static const struct pc_code_site *hottest_in(const struct splitter *s, const struct piece *piece)
{
    const struct pc_code_site *hottest = NULL;
    double most = 0;

    for (size_t i = piece->first; i < piece->end; i++)
        s->line_blame[s->line_of[i]] = 0;
    for (size_t i = piece->first; i < piece->end; i++)
        s->line_blame[s->line_of[i]] += blame_at(&s->sites[i]);
    for (size_t i = piece->first; i < piece->end; i++) {
        double blame = s->line_blame[s->line_of[i]];

        if (blame > most ||
            (hottest && blame == most && blame_at(&s->sites[i]) > blame_at(hottest))) {
            most = blame;
            hottest = &s->sites[i];
        }
    }
    return hottest;
}

/* The compiler peels and unrolls one loop into several pieces. */
static void join_parts_of_a_line(struct splitter *s)
{
    size_t count = 0;

    for (const struct piece *next = s->pieces; next < s->pieces + s->piece_count; next++) {
        const struct pc_code_site *last = count > 0 ? hottest_in(s, &s->pieces[count - 1]) : NULL;
        const struct pc_code_site *own = hottest_in(s, next);

        if (last && own && pc_is_same_location(last->location, own->location))
            join(&s->pieces[count - 1], next);
        else
            s->pieces[count++] = *next;
    }
    s->piece_count = count;
}

/* Its line in the function that is so many inlined calls below the kernel, or else its own. */
static struct pc_location line_at_depth(const struct pc_code_site *site, size_t depth)
{
    const struct pc_frame *call = site->call;
    size_t own_depth = 0;

    for (const struct pc_frame *frame = call; frame && pc_has_caller(frame); frame = frame->caller)
        own_depth++;
    for (size_t at = own_depth; call && at > depth; at--)
        call = call->caller;
    if (!call || own_depth <= depth || call->location.file->is_library)
        return site->location;
    return call->location;
}

/* A kernel may be little more than one call. Its phases are then those of that function. */
static void find_depth(struct splitter *s)
{
    const struct pc_code_site *hottest = hottest_in(s, &(struct piece){.end = s->count});

    for (; hottest; s->depth++) {
        struct pc_location call = line_at_depth(hottest, s->depth);
        double work = 0;

        for (size_t i = 0; i < s->count; i++)
            if (pc_is_same_location(line_at_depth(&s->sites[i], s->depth), call))
                work += s->before[i + 1] - s->before[i];
        if (work < WHOLE_KERNEL * s->before[s->count] ||
            pc_is_same_location(call, hottest->location) || s->depth == DEEPEST_CALL)
            return;
    }
}

static void find_lines(struct pc_phase *phase, const struct splitter *s, const struct piece *piece,
                       struct pc_arena *arena)
{
    const struct pc_code_site *hottest = hottest_in(s, piece);

    if (!hottest) {
        phase->hottest.line = (long long)s->sites[piece->first].offset;
        return;
    }

    struct pc_location centre = pc_shown_location(hottest->location);
    phase->hottest = pc_source_line_at(centre, arena);
    struct pc_location start = line_at_depth(hottest, s->depth);
    size_t depth = start.file == centre.file ? s->depth : SIZE_MAX;
    phase->first_line = phase->last_line = start.file == centre.file ? start.line : centre.line;
    for (const struct pc_code_site *site = s->sites + piece->first; site < s->sites + piece->end;
         site++) {
        struct pc_location place = line_at_depth(site, depth);

        if (place.file != centre.file || place.line == 0 ||
            site->blamed < NOTABLE_LINE * hottest->blamed)
            continue;
        if (place.line < phase->first_line)
            phase->first_line = place.line;
        if (place.line > phase->last_line)
            phase->last_line = place.line;
    }
}

static struct pc_phase describe(const struct splitter *s, const struct piece *piece, double total,
                                double block_warps, struct pc_arena *arena)
{
    struct pc_phase phase = {.share = piece->time / total,
                             .working_warps = fmax(block_warps * piece->work / piece->time, 1),
                             .spinning = piece->spinning / piece->time,
                             .is_loop = piece->is_loop};

    for (const struct pc_code_site *site = s->sites + piece->first; site < s->sites + piece->end;
         site++) {
        double per_warp = site->executed / s->sites[0].executed;

        phase.barriers += site->sass->op == PC_OP_BARRIER ? per_warp : 0;
        phase.global_loads +=
            pc_site_loads_global(site) || site->sass->op == PC_OP_TMA_LOAD ? per_warp : 0;
    }
    find_lines(&phase, s, piece, arena);
    return phase;
}

static int split(struct pc_phases *out, struct splitter *s, const struct pc_attribution *code,
                 struct pc_arena *arena, struct pc_error *err)
{
    const double warp_size = 32;

    survey(s, code);
    cut(s);
    share_out_waiting(s);

    double total = weigh(s, warp_size);
    if (!(total > 0))
        return 0;
    join_short_pieces(s, LEAST_PHASE * total);
    join_parts_of_a_line(s);
    find_depth(s);
    out->items = pc_arena_array(arena, s->piece_count, sizeof *out->items);
    for (size_t i = 0; out->items && i < s->piece_count; i++)
        out->items[out->count++] = describe(s, &s->pieces[i], total, out->block_warps, arena);
    return pc_arena_check(arena, err);
}

/* The arena has any failure. */
static void number_lines(struct splitter *s, struct pc_arena *arena)
{
    struct pc_names lines = {0};

    for (size_t i = 0; i < s->count; i++) {
        struct pc_location place = s->sites[i].location;
        const uintptr_t key[] = {(uintptr_t)place.file, place.line};

        s->line_of[i] = pc_names_add(&lines, arena, (const char *)key, sizeof key);
    }
}

int pc_phases_find(struct pc_phases *out, const struct pc_workload *workload, double block_warps,
                   struct pc_arena *arena, struct pc_error *err)
{
    const struct pc_attribution *code = &workload->attribution;
    struct pc_arena scratch = {0};

    *out = (struct pc_phases){.block_warps = ceil(block_warps)};
    if (!workload->is_decoded || workload->has_warp_roles || code->samples < PC_ENOUGH_SAMPLES ||
        !(block_warps > 0 && code->sites[0].executed > 0))
        return 0;

    struct splitter splitter = {
        .sites = code->sites,
        .count = code->site_count,
        .before = pc_arena_array(&scratch, code->site_count + 1, sizeof *splitter.before),
        .loop_end = pc_arena_array(&scratch, code->site_count, sizeof *splitter.loop_end),
        .line_of = pc_arena_array(&scratch, code->site_count, sizeof *splitter.line_of),
        .line_blame = pc_arena_array(&scratch, code->site_count, sizeof *splitter.line_blame),
        .pieces = pc_arena_array(&scratch, code->site_count, sizeof *splitter.pieces)};
    if (!scratch.failed)
        number_lines(&splitter, &scratch);

    int result = pc_arena_check(&scratch, err);
    if (result == 0)
        result = split(out, &splitter, code, arena, err);
    pc_arena_release(&scratch);
    return result;
}

int pc_phases_of_launch(struct pc_phases *out, const struct pc_launch *launch,
                        struct pc_arena *arena, struct pc_error *err)
{
    struct pc_workload workload;
    struct pc_signals signals;
    int result = pc_workload_read(&workload, launch, err);

    pc_signals_read(&signals, launch);
    if (result == 0)
        result = pc_phases_find(out, &workload, signals.block_size / signals.warp_size, arena, err);
    pc_workload_release(&workload);
    return result;
}

const struct pc_phase *pc_longest_phase(const struct pc_phases *phases)
{
    const struct pc_phase *longest = NULL;

    for (size_t i = 0; i < phases->count; i++)
        if (!longest || phases->items[i].share > longest->share)
            longest = &phases->items[i];
    return longest;
}
