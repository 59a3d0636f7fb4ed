/* Which shape goes with which. */
#include <math.h>
#include <string.h>

#include "analysis/diff/compare.h"
#include "analysis/diff/parts.h"
#include "base/text.h"
#include "job/shape.h"

int pc_matching_start(struct pc_matching *matching, size_t before, size_t after,
                      struct pc_arena *arena, struct pc_error *err)
{
    *matching = (struct pc_matching){.counts = {before, after}};
    for (int side = 0; side < PC_SIDES; side++) {
        size_t count = matching->counts[side];

        matching->partners[side] = pc_arena_array(arena, count + 1, sizeof(size_t));
        matching->keys[side] = pc_arena_array(arena, count + 1, sizeof(const char *));
        if (!matching->partners[side] || !matching->keys[side])
            return pc_fail_memory(err);
        for (size_t i = 0; i < count; i++)
            matching->partners[side][i] = PC_UNPAIRED;
    }
    return 0;
}

static const char *open_key(const struct pc_matching *matching, enum pc_side side, size_t position)
{
    return matching->partners[side][position] == PC_UNPAIRED ? matching->keys[side][position]
                                                             : NULL;
}

/* BEFORE's unpaired items that share a key. */
struct queue {
    const struct queue *next;
    size_t position;
};

int pc_matching_find(struct pc_matching *matching, struct pc_arena *arena, struct pc_error *err)
{
    struct pc_names queues = {0};

    for (size_t i = matching->counts[PC_BEFORE]; i-- > 0;) {
        const char *key = open_key(matching, PC_BEFORE, i);

        if (!key)
            continue;

        uint32_t id = pc_names_add(&queues, arena, key, strlen(key));
        struct queue *first = pc_arena_array(arena, 1, sizeof *first);
        if (id == PC_NO_NAME || !first)
            return pc_fail_memory(err);
        *first = (struct queue){.next = queues.items[id].data, .position = i};
        queues.items[id].data = first;
    }
    for (size_t i = 0; i < matching->counts[PC_AFTER]; i++) {
        const char *key = open_key(matching, PC_AFTER, i);
        uint32_t id = key ? pc_names_find(&queues, key, strlen(key)) : PC_NO_NAME;
        const struct queue *first = id == PC_NO_NAME ? NULL : queues.items[id].data;

        if (!first)
            continue;
        queues.items[id].data = first->next;
        matching->partners[PC_AFTER][i] = first->position;
        matching->partners[PC_BEFORE][first->position] = i;
    }
    return pc_arena_check(arena, err);
}

static bool has_specs(const struct pc_diff_source *source)
{
    for (size_t i = 0; i < source->shape_count; i++)
        if (source->shapes[i].benchmark.spec && *source->shapes[i].benchmark.spec)
            return true;
    return false;
}

/* A file from anywhere, or a program's run, whose spec is only its command. */
static bool is_lone(const struct pc_diff_source *source)
{
    return source->shape_count == 1 &&
           (source->shapes[0].benchmark.index < 0 || source->origin.backend == PC_BACKEND_PROGRAM);
}

/* Where a spec is missing, an index is the best that there is. */
static int match_shapes(struct pc_matching *matching, struct pc_diff *diff, long long index,
                        struct pc_error *err)
{
    const struct pc_diff_source *sources = diff->sources;
    bool any_lone = is_lone(&sources[PC_BEFORE]) || is_lone(&sources[PC_AFTER]);
    bool by_spec = !any_lone && has_specs(&sources[PC_BEFORE]) && has_specs(&sources[PC_AFTER]);
    bool one_each = sources[PC_BEFORE].shape_count == 1 && sources[PC_AFTER].shape_count == 1;

    for (int side = 0; side < PC_SIDES; side++) {
        for (size_t i = 0; i < sources[side].shape_count; i++) {
            const struct pc_measured *shape = &sources[side].shapes[i];
            const char *key = by_spec ? pc_spec_key(&diff->arena, shape->benchmark.spec) : NULL;

            if (any_lone && one_each)
                key = "";
            if (!key)
                key = pc_arena_printf(&diff->arena, "#%lld",
                                      is_lone(&sources[side]) ? index : shape->benchmark.index);
            matching->keys[side][i] = key;
        }
    }
    return pc_matching_find(matching, &diff->arena, err);
}

static void add_shape(struct pc_diff *diff, struct pc_measured *before, struct pc_measured *after,
                      long long index)
{
    const struct pc_measured *named =
        after && (after->benchmark.index >= 0 || !before) ? after : before;

    if (named && (index < 0 || named->benchmark.index == index))
        diff->shapes[diff->shape_count++] = (struct pc_shape_change){
            .index = named->benchmark.index,
            .spec =
                named->benchmark.spec || !before ? named->benchmark.spec : before->benchmark.spec,
            .sides = {before, after}};
}

static int fail_unpaired(const struct pc_diff *diff, long long index, struct pc_error *err)
{
    const struct pc_diff_source *before = &diff->sources[PC_BEFORE];
    const struct pc_diff_source *after = &diff->sources[PC_AFTER];

    if (index >= 0)
        return pc_fail(err, PC_EUSAGE, "'%s' and '%s' do not both have benchmark %lld",
                       before->path, after->path, index);
    if (is_lone(before) || is_lone(after)) {
        const struct pc_diff_source *run = is_lone(before) ? after : before;

        pc_error_set(err, PC_EUSAGE, "'%s' is one capture, and '%s' has %zu shapes",
                     (run == before ? after : before)->path, run->path, run->shape_count);
        return pc_hint(err, "say which of them it is with --benchmark-index N");
    }
    pc_error_set(err, PC_EINPUT, "'%s' and '%s' have no shape in common", before->path,
                 after->path);
    return pc_hint(err, "shapes are paired by their specs; is this the same leaderboard?");
}

int pc_diff_pair_shapes(struct pc_diff *diff, long long index, struct pc_error *err)
{
    struct pc_diff_source *before = &diff->sources[PC_BEFORE], *after = &diff->sources[PC_AFTER];
    struct pc_matching matching;

    if (pc_matching_start(&matching, before->shape_count, after->shape_count, &diff->arena, err) <
            0 ||
        match_shapes(&matching, diff, index, err) < 0)
        return -1;
    diff->shapes = pc_arena_array(&diff->arena, before->shape_count + after->shape_count + 1,
                                  sizeof *diff->shapes);
    if (!diff->shapes)
        return pc_fail_memory(err);
    for (size_t i = 0; i < after->shape_count; i++) {
        size_t partner = matching.partners[PC_AFTER][i];

        add_shape(diff, partner == PC_UNPAIRED ? NULL : &before->shapes[partner], &after->shapes[i],
                  index);
    }
    /* An index is AFTER's: a shape that had it only before was not asked for. */
    for (size_t i = 0; index < 0 && i < before->shape_count; i++)
        if (matching.partners[PC_BEFORE][i] == PC_UNPAIRED)
            add_shape(diff, &before->shapes[i], NULL, index);
    for (size_t i = 0; i < diff->shape_count; i++)
        if (diff->shapes[i].sides[PC_BEFORE] && diff->shapes[i].sides[PC_AFTER])
            return 0;
    return fail_unpaired(diff, index, err);
}
