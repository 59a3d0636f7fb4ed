#include "flow/tune/recall.h"

#include <stdlib.h>
#include <string.h>

#include "flow/reuse.h"

static const struct pc_past_run *find_times(const struct pc_known *known,
                                            struct pc_session *session)
{
    const struct pc_job job = pc_session_job(session, PC_MODE_BENCHMARK, NULL);
    const struct pc_past_run *searched = pc_known_times(known, PC_KIND_SEARCH, &job.request);

    /* On several GPUs, only a search's times are scaled to one of them. */
    if (searched || (session->target && pc_target_has_many_gpus(session->target)))
        return searched;
    return pc_known_times(known, PC_KIND_BENCHMARK, &job.request);
}

bool pc_recall_variant(struct pc_variant *variant, struct pc_session *session,
                       struct pc_arena *arena)
{
    const struct pc_known known = pc_known_of(session, variant->sha256);
    const struct pc_past_run *timed = find_times(&known, session);
    struct pc_variant_result *result = &variant->result;

    if (known.failure) {
        *result = (struct pc_variant_result){
            .is_done = true, .fault = known.failure->fault, .detail = known.failure->error};
        return true;
    }
    if (!timed)
        return false;
    *result = (struct pc_variant_result){.is_done = true, .is_tested = pc_known_test(&known)};
    result->shapes.items =
        pc_arena_array(arena, timed->shape_count + 1, sizeof *result->shapes.items);
    for (size_t i = 0; result->shapes.items && i < timed->shape_count; i++) {
        const struct pc_past_shape *shape = &timed->shapes[i];

        if (pc_session_times_shape(session, shape->benchmark.index))
            result->shapes.items[result->shapes.count++] =
                (struct pc_case){.index = shape->benchmark.index,
                                 .spec = shape->benchmark.spec ? shape->benchmark.spec : "",
                                 .passed = true,
                                 .mean_ns = shape->time_ns,
                                 .err_ns = shape->err_ns};
    }
    return true;
}

const char *pc_point_json(struct pc_arena *arena, const struct pc_space *space,
                          const struct pc_point *point)
{
    cJSON *values = cJSON_CreateObject();
    bool is_whole = values != NULL;

    for (size_t i = 0; is_whole && i < space->knob_count; i++)
        is_whole =
            cJSON_AddStringToObject(values, space->knobs[i].name, pc_point_value(space, point, i));

    char *text = is_whole ? cJSON_PrintUnformatted(values) : NULL;
    const char *copy = pc_arena_copy(arena, text);
    arena->failed |= !text;
    free(text);
    cJSON_Delete(values);
    return copy;
}

bool pc_point_from_json(struct pc_point *out, const struct pc_space *space, const char *json)
{
    struct pc_error ignored;
    cJSON *values;
    bool is_found = pc_json_parse(&values, json, strlen(json), &ignored) == 0;

    *out = space->original;
    for (size_t i = 0; is_found && i < space->knob_count; i++) {
        const struct pc_knob *knob = &space->knobs[i];
        const char *value = pc_json_text(values, knob->name, NULL);

        /* A constant that an earlier search left alone has the file's own value. */
        if (value)
            out->choices[i] = (uint16_t)pc_knob_position(knob, value);
        is_found = out->choices[i] < knob->value_count;
    }
    cJSON_Delete(values);
    return is_found;
}
