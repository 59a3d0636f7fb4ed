#include <math.h>

#include "render/diff/diff.h"
#include "render/report/call.h"

static const char *const time_keys[PC_SIDES] = {"before_ns", "after_ns"};

static void write_sides(struct pc_jsonw *w, const char *const keys[PC_SIDES],
                        const double values[PC_SIDES])
{
    for (int side = 0; side < PC_SIDES; side++)
        pc_jsonw_number(w, keys[side], values[side]);
    pc_jsonw_number(w, "ratio", pc_ratio(values[PC_BEFORE], values[PC_AFTER]));
}

static void write_time(struct pc_jsonw *w, const struct pc_time_change *time)
{
    write_sides(w, time_keys, time->ns);
    if (time->certainty == PC_NO_ERRORS_KNOWN)
        pc_jsonw_null(w, "significant");
    else
        pc_jsonw_bool(w, "significant", time->certainty == PC_BEYOND_NOISE);
}

static void write_index(struct pc_jsonw *w, const char *key, long long index, long long least)
{
    pc_jsonw_number(w, key, index >= least ? (double)index : NAN);
}

static void write_source(struct pc_jsonw *w, const char *key, const struct pc_diff_source *source)
{
    pc_jsonw_object(w, key);
    pc_jsonw_text(w, "path", source->path);
    write_index(w, "run_id", source->run_id, 1);
    pc_jsonw_text(w, "file_name", source->origin.file_name);
    pc_jsonw_text(w, "leaderboard", source->origin.leaderboard);
    pc_jsonw_text(w, "gpu", source->origin.gpu);
    pc_jsonw_text(w, "backend", pc_backend_name(source->origin.backend));
    pc_jsonw_object_end(w);
}

static void write_findings(struct pc_jsonw *w, const char *key, const struct pc_finding_list *list)
{
    pc_jsonw_array(w, key);
    for (size_t i = 0; i < list->count; i++) {
        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "id", list->items[i]->id);
        pc_jsonw_text(w, "summary", list->items[i]->summary);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

static void write_counters(struct pc_jsonw *w, const struct pc_kernel_change *kernel)
{
    pc_jsonw_array(w, "counters");
    for (size_t i = 0; i < kernel->counter_count; i++) {
        const struct pc_counter_change *counter = &kernel->counters[i];

        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "metric", counter->metric);
        pc_jsonw_text(w, "label", counter->label);
        pc_jsonw_text(w, "unit", counter->unit);
        write_sides(w, pc_side_names, counter->values);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

static void write_launches(struct pc_jsonw *w, const struct pc_kernel_change *kernel)
{
    const size_t *counts = kernel->launch_counts;

    pc_jsonw_array(w, "launches");
    for (size_t i = 0; i < counts[PC_BEFORE] || i < counts[PC_AFTER]; i++) {
        double ns[PC_SIDES];

        for (int side = 0; side < PC_SIDES; side++)
            ns[side] = i < counts[side] ? kernel->launch_ns[side][i] : NAN;
        pc_jsonw_object(w, NULL);
        write_sides(w, time_keys, ns);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
}

static void write_kernel(struct pc_jsonw *w, const struct pc_kernel_change *kernel)
{
    const struct pc_kernel_diagnosis *before = kernel->sides[PC_BEFORE];
    const struct pc_kernel_diagnosis *after = kernel->sides[PC_AFTER];

    pc_jsonw_object(w, NULL);
    pc_jsonw_text(w, "kernel", pc_changed_kernel(kernel)->name);
    pc_jsonw_text(w, "short_name", pc_changed_kernel(kernel)->short_name);
    pc_jsonw_text(w, "status", !before ? "added" : !after ? "removed" : "paired");
    pc_jsonw_text(w, "before_kernel", before ? before->name : NULL);
    pc_jsonw_text(w, "replaces", kernel->replaces ? kernel->replaces->name : NULL);
    write_sides(w, time_keys,
                (double[]){before ? before->duration_ns : NAN, after ? after->duration_ns : NAN});
    pc_jsonw_integer(w, "before_launches", before ? before->launches : 0);
    pc_jsonw_integer(w, "after_launches", after ? after->launches : 0);
    write_launches(w, kernel);
    if (kernel->predicted) {
        pc_jsonw_object(w, "prediction");
        pc_jsonw_text(w, "id", kernel->predicted->id);
        pc_jsonw_number(w, "predicted", kernel->predicted->saving);
        pc_jsonw_number(w, "measured", kernel->measured_gain);
        pc_jsonw_object_end(w);
    } else {
        pc_jsonw_null(w, "prediction");
    }
    pc_jsonw_object(w, "findings");
    write_findings(w, "went", &kernel->gone);
    write_findings(w, "came", &kernel->come);
    write_findings(w, "stayed", &kernel->kept);
    write_findings(w, "not_measured_before", &kernel->uncompared);
    pc_jsonw_object_end(w);
    write_counters(w, kernel);
    pc_jsonw_object_end(w);
}

static void write_transfer(struct pc_jsonw *w, const struct pc_transfer_change *transfer)
{
    pc_jsonw_object(w, NULL);
    pc_jsonw_text(w, "name", transfer->name);
    write_sides(w, time_keys, transfer->total_ns);
    pc_jsonw_number(w, "before_bytes", transfer->bytes[PC_BEFORE]);
    pc_jsonw_number(w, "after_bytes", transfer->bytes[PC_AFTER]);
    pc_jsonw_object_end(w);
}

static void write_calls(struct pc_jsonw *w, const struct pc_shape_change *shape)
{
    if (!shape->sides[PC_BEFORE] || !shape->sides[PC_AFTER] || !pc_diff_has_calls(shape)) {
        pc_jsonw_null(w, "call");
        return;
    }

    const struct pc_assessment *before = &shape->sides[PC_BEFORE]->assessment;
    const struct pc_assessment *after = &shape->sides[PC_AFTER]->assessment;
    pc_jsonw_object(w, "call");
    write_sides(w, time_keys, (double[]){before->call.total_ns, after->call.total_ns});
    pc_call_json(w, "before", before);
    pc_call_json(w, "after", after);
    pc_jsonw_object_end(w);
}

static void write_shape(struct pc_jsonw *w, const struct pc_shape_change *shape)
{
    const struct pc_measured *before = shape->sides[PC_BEFORE], *after = shape->sides[PC_AFTER];

    pc_jsonw_object(w, NULL);
    write_index(w, "index", shape->index, 0);
    pc_jsonw_text(w, "spec", shape->spec);
    pc_jsonw_text(w, "status", !before ? "added" : !after ? "removed" : "paired");
    write_time(w, &shape->time);
    pc_jsonw_number(w, "before_err_ns", before ? before->err_ns : NAN);
    pc_jsonw_number(w, "after_err_ns", after ? after->err_ns : NAN);
    write_calls(w, shape);
    pc_jsonw_array(w, "kernels");
    for (size_t i = 0; i < shape->kernel_count; i++)
        write_kernel(w, &shape->kernels[i]);
    pc_jsonw_array_end(w);
    pc_jsonw_array(w, "transfers");
    for (size_t i = 0; i < shape->transfer_count; i++)
        write_transfer(w, &shape->transfers[i]);
    pc_jsonw_array_end(w);
    pc_jsonw_object_end(w);
}

static void write_gate(struct pc_jsonw *w, const struct pc_gate *gate)
{
    enum pc_gate_status status = pc_gate_status(gate);

    pc_jsonw_object(w, NULL);
    pc_jsonw_text(w, "rule", gate->rule);
    if (status == PC_GATE_NOT_JUDGED)
        pc_jsonw_null(w, "tripped");
    else
        pc_jsonw_bool(w, "tripped", status == PC_GATE_TRIPPED);
    pc_jsonw_text(w, "status", pc_gate_status_name(status));
    pc_jsonw_text(w, "problem", gate->problem);
    pc_jsonw_integer(w, "trip_count", (long long)gate->tripped);
    pc_jsonw_array(w, "trips");
    for (size_t i = 0; i < gate->tripped && i < PC_MOST_GATE_TRIPS; i++) {
        const struct pc_gate_trip *trip = &gate->trips[i];

        pc_jsonw_object(w, NULL);
        write_index(w, "index", trip->shape ? trip->shape->index : -1, 0);
        pc_jsonw_text(w, "short_name", trip->kernel);
        write_index(w, "launch", (long long)trip->launch, 1);
        pc_jsonw_text(w, "unit", trip->unit);
        write_sides(w, pc_side_names, trip->values);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
    pc_jsonw_object_end(w);
}

void pc_diff_json(struct pc_jsonw *w, const struct pc_diff *diff)
{
    for (int side = 0; side < PC_SIDES; side++)
        write_source(w, pc_side_names[side], &diff->sources[side]);
    pc_jsonw_object(w, "geomean");
    write_time(w, &diff->geomean);
    pc_jsonw_integer(w, "shapes", (long long)diff->timed_count);
    pc_jsonw_object_end(w);
    pc_jsonw_array(w, "benchmarks");
    for (size_t i = 0; i < diff->shape_count; i++)
        if (!diff->shapes[i].is_left_out)
            write_shape(w, &diff->shapes[i]);
    pc_jsonw_array_end(w);
    pc_jsonw_text(w, "caveat", diff->caveat);
    pc_jsonw_array(w, "warnings");
    for (size_t i = 0; i < diff->warnings.count; i++) {
        pc_jsonw_object(w, NULL);
        pc_jsonw_text(w, "id", pc_warning_name(diff->warnings.items[i].id));
        pc_jsonw_text(w, "message", diff->warnings.items[i].message);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
    pc_jsonw_array(w, "gates");
    for (size_t i = 0; i < diff->gate_count; i++)
        write_gate(w, &diff->gates[i]);
    pc_jsonw_array_end(w);
}
