#include "cli/diagnose.h"

#include "base/text.h"

static struct pc_origin origin_of(const struct pc_input *input, struct pc_arena *arena)
{
    return (struct pc_origin){
        .path = pc_arena_copy(arena, input->path),
        .leaderboard = pc_arena_copy(arena, input->leaderboard),
        .gpu = pc_arena_copy(arena, input->gpu),
        .backend = pc_arena_copy(arena, input->backend),
        .submission = pc_arena_copy(arena, input->submission_name),
        .task_dir = pc_arena_copy(arena, input->task_dir),
        .target = pc_arena_copy(arena, input->target),
        .ncu_kernel_name = pc_arena_copy(arena, input->ncu_kernel_name),
        .ncu_kernel_name_base = pc_arena_copy(arena, input->ncu_kernel_name_base),
    };
}

int pc_diagnose_shape(struct pc_diagnosis *diagnosis, const struct pc_input *input,
                      const struct pc_input_shape *shape, const struct pc_capture *capture,
                      const struct pc_error *problem, struct pc_error *err)
{
    const struct pc_shape_facts facts = {
        .index = shape->index,
        .spec = shape->spec,
        .wrong_output = pc_equal(shape->status, "wrong_output"),
        .capture = capture,
        .error = capture ? NULL : problem->message,
    };

    diagnosis->origin = origin_of(input, &diagnosis->arena);
    return pc_diagnosis_add(diagnosis, &facts, err);
}
