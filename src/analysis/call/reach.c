#include "analysis/call/reach.h"

#include <string.h>

#include "analysis/call/costs.h"
#include "analysis/call/library.h"
#include "analysis/call/own_kernels.h"
#include "base/buf.h"
#include "base/text.h"
#include "capture/kernel_name.h"

/* ncu's expressions have lookahead, and match anywhere in a function's name. */
#define ONLY "regex:"
#define ALL_BUT "regex:^(?!("
#define ALL_BUT_END ")$)"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { LONGEST_FILTER = 1000 /* the service takes 1024 characters */, LEAST_RUN = 3 };

static const char *function_of(const struct pc_kernel *kernel, struct pc_arena *arena)
{
    size_t size;
    const char *function = pc_kernel_function(kernel->name, &size);

    return pc_arena_copy_span(arena, function, size);
}

static double launch_ns(const struct pc_kernel *kernel)
{
    return kernel->total_ns / (double)kernel->count;
}

/* PyTorch copies and fills the operands of most routines first, and those can be long. */
static bool may_be_main(const struct pc_kernel *kernel)
{
    enum pc_routine routine = pc_library_of(kernel, NULL).routine;

    return launch_ns(kernel) >= PC_TINY_LAUNCH_NS && !pc_only_copies(routine) &&
           routine != PC_ROUTINE_ELEMENTWISE;
}

/* It comes back after another kernel, or was still being launched when the capture ended. */
static bool is_in_loop(const struct pc_kernel *kernel, const struct pc_capture *capture)
{
    const struct pc_launch *first = kernel->launches[0];
    const struct pc_launch *last = kernel->launches[kernel->launch_count - 1];

    if ((size_t)(last - first) >= kernel->launch_count)
        return true;
    return kernel->launch_count >= LEAST_RUN &&
           last == &capture->launches[capture->launch_count - 1];
}

struct suspects {
    const struct pc_kernel *longest; /* by one launch */
    const struct pc_kernel *looping; /* of those in a loop, the one with the most time */
};

static struct suspects find_suspects(const struct pc_capture *capture)
{
    struct suspects found = {0};

    for (size_t i = 0; i < capture->kernel_count; i++) {
        const struct pc_kernel *kernel = &capture->kernels[i];

        if (!may_be_main(kernel))
            continue;
        if (!found.longest || launch_ns(kernel) > launch_ns(found.longest))
            found.longest = kernel;
        if (is_in_loop(kernel, capture) &&
            (!found.looping || kernel->total_ns > found.looping->total_ns))
            found.looping = kernel;
    }
    return found;
}

/* The CuTe DSL and Helion put a kernel's name inside a longer one. */
static bool has_kernel(const struct pc_capture *capture, const char *own, struct pc_arena *arena)
{
    for (size_t i = 0; i < capture->kernel_count; i++) {
        const char *name = function_of(&capture->kernels[i], arena);
        bool is_generated =
            pc_starts_with(name, "kernel_cutlass_") || pc_starts_with(name, "_helion_");

        if (pc_equal(name, own) || (is_generated && strstr(name, own)))
            return true;
    }
    return false;
}

static const char *joined(const struct pc_names *names, struct pc_arena *arena)
{
    const char *text = "";

    for (uint32_t i = 0; i < names->count; i++) {
        const struct pc_name *name = &names->items[i];

        if (strspn(name->text, WORD) == name->size &&
            strlen(text) + name->size + sizeof ALL_BUT ALL_BUT_END < LONGEST_FILTER)
            text = pc_arena_printf(arena, "%s%s%s", text, *text ? "|" : "", name->text);
    }
    return text;
}

/*
 * A filter for the file's own kernels, if the capture has none of them. Once it has one, the others
 * may well be helpers or spares that never run.
 */
static const char *own_kernels_filter(const struct pc_shape_facts *facts, struct pc_arena *arena)
{
    struct pc_names own = {0};

    if (!facts->benchmarked.source || facts->origin->capture.kernel_name)
        return NULL;
    pc_find_own_kernels(&own, facts->benchmarked.source, arena);
    for (uint32_t i = 0; i < own.count; i++)
        if (has_kernel(facts->capture, own.items[i].text, arena))
            return NULL;

    const char *names = joined(&own, arena);
    return *names ? pc_arena_printf(arena, ONLY "%s", names) : NULL;
}

static bool is_function_of(const struct pc_kernel *kernel, const char *name, struct pc_arena *arena)
{
    return kernel && pc_equal(function_of(kernel, arena), name);
}

/*
 * Leaves out what the filter in use does, and all of this capture but the suspects: they stay, to
 * show whether they come back. NULL if that leaves out nothing more.
 */
static const char *exclusion(const struct pc_shape_facts *facts, struct suspects kept,
                             struct pc_arena *arena)
{
    const char *earlier = facts->origin->capture.kernel_name;
    struct pc_names names = {0};

    if (earlier && pc_starts_with(earlier, ALL_BUT)) {
        for (const char *at = earlier + strlen(ALL_BUT); strspn(at, WORD) > 0; at += *at == '|') {
            pc_names_add(&names, arena, at, strspn(at, WORD));
            at += strspn(at, WORD);
        }
    }

    size_t size_before = strlen(joined(&names, arena));
    for (size_t i = 0; i < facts->capture->kernel_count; i++) {
        const char *name = function_of(&facts->capture->kernels[i], arena);

        if (!is_function_of(kept.longest, name, arena) &&
            !is_function_of(kept.looping, name, arena))
            pc_names_add(&names, arena, name, strlen(name));
    }

    const char *text = joined(&names, arena);
    return strlen(text) > size_before ? pc_arena_printf(arena, ALL_BUT "%s" ALL_BUT_END, text)
                                      : NULL;
}

struct pc_reach pc_reach_further(const struct pc_shape_facts *facts, bool is_capped,
                                 struct pc_arena *arena)
{
    const char *earlier = facts->origin->capture.kernel_name;
    /* A capture that ran to the end of the call has shown all that its kernels take. */
    struct suspects suspects = is_capped ? find_suspects(facts->capture) : (struct suspects){0};
    const struct pc_kernel *looping = suspects.looping;
    const char *own = own_kernels_filter(facts, arena);
    const char *filter = exclusion(facts, suspects, arena);

    if (!is_capped && earlier && pc_starts_with(earlier, ALL_BUT))
        return (struct pc_reach){.finding = PC_REACH_LEFT_OUT};
    if (own)
        return (struct pc_reach){.finding = PC_REACH_OWN_KERNELS, .filter = own};
    if (looping && (!filter || looping->total_ns >= suspects.longest->total_ns))
        return (struct pc_reach){.finding = PC_REACH_LOOP,
                                 .kernel = pc_arena_copy(arena, looping->short_name),
                                 .launch_ns = launch_ns(looping)};
    if (!filter)
        filter = exclusion(facts, (struct suspects){0}, arena);
    return (struct pc_reach){.finding = filter ? PC_REACH_LATER : PC_REACH_LEFT_OUT,
                             .filter = filter};
}
