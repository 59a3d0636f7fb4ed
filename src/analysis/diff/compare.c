#include "analysis/diff/compare.h"

#include <math.h>

#include "analysis/diff/gate.h"
#include "analysis/diff/parts.h"
#include "base/text.h"

static void measure(struct pc_measured *side, const struct pc_capture *capture,
                    const struct pc_shape_diagnosis *diagnosis)
{
    side->diagnosis = diagnosis;
    side->assessment = diagnosis->assessment;
    side->timing = side->assessment.is_traced ? PC_TIMED_BY_TRACE : PC_TIMED_BY_NCU;

    if (capture->launch_count > 0)
        side->compute_capability = capture->launches[0].compute_capability;
}

static void add_transfer(struct pc_shape_change *shape, enum pc_side side,
                         const struct pc_transfer *transfer)
{
    struct pc_transfer_change *change = shape->transfers, *end = change + shape->transfer_count;

    while (change < end && !pc_equal(change->name, transfer->name))
        change++;
    if (change == end) {
        *change = (struct pc_transfer_change){transfer->name, {NAN, NAN}, {NAN, NAN}};
        shape->transfer_count++;
    }
    change->total_ns[side] = transfer->total_ns;
    change->bytes[side] = transfer->bytes;
}

static int compare_transfers(struct pc_shape_change *shape, struct pc_arena *arena,
                             struct pc_error *err)
{
    const struct pc_shape_diagnosis *sides[] = {shape->sides[PC_BEFORE]->diagnosis,
                                                shape->sides[PC_AFTER]->diagnosis};

    shape->transfers = pc_arena_array(
        arena, sides[PC_BEFORE]->transfer_count + sides[PC_AFTER]->transfer_count + 1,
        sizeof *shape->transfers);
    if (!shape->transfers)
        return pc_fail_memory(err);
    for (int side = 0; side < PC_SIDES; side++)
        for (size_t i = 0; i < sides[side]->transfer_count; i++)
            add_transfer(shape, side, &sides[side]->transfers[i]);
    return 0;
}

/* Otherwise a kernel that is not in the capture may still be part of the shape. */
static bool shows_all_its_work(const struct pc_measured *side)
{
    return !pc_measured_has_gaps(side) && !pc_measured_warns(side, PC_WARN_LAUNCH_CAP_REACHED) &&
           !pc_measured_warns(side, PC_WARN_WRONG_OUTPUT);
}

static double like_for_like(const struct pc_shape_change *shape)
{
    bool counts_differ = false;
    double total = 0;

    for (size_t i = 0; i < shape->kernel_count; i++) {
        const struct pc_kernel_diagnosis *before = pc_faced_kernel(&shape->kernels[i]);
        const struct pc_kernel_diagnosis *after = shape->kernels[i].sides[PC_AFTER];

        if (!after)
            continue;
        if (before && before->launches != after->launches) {
            counts_differ = true;
            total += after->duration_ns / (double)after->launches * (double)before->launches;
        } else {
            total += after->duration_ns;
        }
    }
    return counts_differ ? total : NAN;
}

/*
 * A text file that is cut between two sections of its first launch reads like a narrow capture of
 * one launch. Only the other side can show that the same program went on.
 */
static void check_for_cut(struct pc_measured *side, const struct pc_capture *capture,
                          const struct pc_capture *other)
{
    if (capture->tool != PC_TOOL_NCU || capture->is_report || capture->launch_count != 1 ||
        other->launch_count < 2)
        return;

    const struct pc_launch *launch = capture->launches, *counterpart = other->launches;
    if (!pc_equal(launch->short_name, counterpart->short_name) ||
        !pc_lacks_last_sections(launch, counterpart))
        return;
    pc_warnings_add(&side->assessment.warnings,
                    (struct pc_warning){.id = PC_WARN_TRUNCATED_CAPTURE});
}

static bool is_one_call(const struct pc_measured *side)
{
    return side->assessment.is_one_call || side->assessment.call.marked_calls == 1;
}

/* A side that has both a trace and counters can face one that has only the counters. */
static void match_timing(struct pc_measured *side, const struct pc_measured *other)
{
    if (other->timing != PC_TIMED_BY_NCU || !side->diagnosis || isnan(side->assessment.ncu_ns) ||
        isnan(side->assessment.time_ns))
        return;
    side->timing = PC_TIMED_BY_NCU;
    side->assessment.time_ns = side->assessment.ncu_ns;
    side->assessment.is_call_timed = false;
}

int pc_diff_compare(struct pc_diff *diff, struct pc_shape_change *shape,
                    struct pc_capture *const captures[PC_SIDES],
                    const struct pc_shape_diagnosis *const diagnoses[PC_SIDES],
                    struct pc_error *err)
{
    shape->like_for_like_ns = NAN;
    for (int side = 0; side < PC_SIDES; side++)
        if (captures[side])
            measure(shape->sides[side], captures[side], diagnoses[side]);
    for (int side = 0; side < PC_SIDES; side++)
        if (shape->sides[side] && shape->sides[!side])
            match_timing(shape->sides[side], shape->sides[!side]);
    if (!captures[PC_BEFORE] || !captures[PC_AFTER])
        return 0;
    for (int side = 0; side < PC_SIDES; side++)
        check_for_cut(shape->sides[side], captures[side], captures[!side]);
    if (pc_diff_kernels(diff, shape, captures, err) < 0)
        return -1;
    /* A submission's capture is one call, so there the number of launches is part of the change. */
    if (!is_one_call(shape->sides[PC_BEFORE]) || !is_one_call(shape->sides[PC_AFTER]))
        shape->like_for_like_ns = like_for_like(shape);
    shape->is_left_out = diff->is_narrowed && shape->kernel_count == 0 &&
                         shows_all_its_work(shape->sides[PC_BEFORE]) &&
                         shows_all_its_work(shape->sides[PC_AFTER]);
    return diff->is_narrowed ? 0 : compare_transfers(shape, &diff->arena, err);
}

/* `change` is the logarithm of a ratio, and `error` its standard error within the two runs. */
static enum pc_certainty certainty_of(const struct pc_diff *diff, double change, double error)
{
    if (isnan(change + error))
        return PC_NO_ERRORS_KNOWN;
    return fabs(change) > pc_noise_threshold(&diff->noise, error, 1) ? PC_BEYOND_NOISE
                                                                     : PC_WITHIN_NOISE;
}

static void compare_times(struct pc_diff *diff)
{
    double logs[PC_SIDES] = {0, 0}, variance = 0, rounding = 0;

    for (size_t i = 0; i < diff->shape_count; i++) {
        struct pc_shape_change *shape = &diff->shapes[i];
        double *ns = shape->time.ns, errors[PC_SIDES];

        for (int side = 0; side < PC_SIDES; side++) {
            ns[side] = shape->sides[side] ? shape->sides[side]->assessment.time_ns : NAN;
            errors[side] = shape->sides[side] ? shape->sides[side]->err_ns : NAN;
        }
        shape->time.ratio = ns[PC_AFTER] / ns[PC_BEFORE];
        shape->time.certainty =
            certainty_of(diff, log(shape->time.ratio),
                         hypot(errors[PC_BEFORE] / ns[PC_BEFORE], errors[PC_AFTER] / ns[PC_AFTER]));
        if (!shape->sides[PC_BEFORE] || !shape->sides[PC_AFTER] || isnan(shape->time.ratio))
            continue;
        diff->timed_count++;
        shape->time.rounding_ns = pc_rounding_gap(shape->sides[PC_BEFORE]->assessment.rounding_ns,
                                                  shape->sides[PC_AFTER]->assessment.rounding_ns);
        rounding += shape->time.rounding_ns / ns[PC_AFTER];
        for (int side = 0; side < PC_SIDES; side++) {
            logs[side] += log(ns[side]);
            variance += pow(errors[side] / ns[side], 2);
        }
    }

    double count = diff->timed_count > 0 ? (double)diff->timed_count : NAN;
    double change = (logs[PC_AFTER] - logs[PC_BEFORE]) / count;
    diff->geomean =
        (struct pc_time_change){.ns = {exp(logs[PC_BEFORE] / count), exp(logs[PC_AFTER] / count)},
                                .ratio = exp(change),
                                .certainty = certainty_of(diff, change, sqrt(variance) / count)};
    diff->geomean.rounding_ns = diff->geomean.ns[PC_AFTER] * rounding / count;
}

static int check_compared(const struct pc_diff *diff, struct pc_error *err)
{
    const char *cause = NULL, *path = NULL;

    for (size_t i = 0; i < diff->shape_count; i++) {
        const struct pc_shape_change *shape = &diff->shapes[i];

        if (!isnan(shape->time.ratio) || shape->kernel_count + shape->transfer_count > 0)
            return 0;
        for (int side = 0; !cause && side < PC_SIDES; side++) {
            cause = shape->sides[side] ? shape->sides[side]->error : NULL;
            path = diff->sources[side].path;
        }
    }
    if (cause)
        return pc_fail(err, PC_EINPUT, "'%s' has nothing to compare: %s", path, cause);
    if (!diff->is_narrowed)
        return pc_fail(err, PC_EINPUT, "no shape has a time on both sides");
    pc_error_set(err, PC_EUSAGE, "--kernel matches no kernel in '%s' or '%s'",
                 diff->sources[PC_BEFORE].path, diff->sources[PC_AFTER].path);
    return pc_hint(err, "without it, the diff names every kernel");
}

int pc_diff_finish(struct pc_diff *diff, struct pc_error *err)
{
    compare_times(diff);
    if (check_compared(diff, err) < 0)
        return -1;
    pc_diff_add_warnings(diff);
    pc_gates_finish(diff);
    return pc_arena_check(&diff->arena, err);
}

struct pc_time_change pc_diff_score(const struct pc_diff *diff, enum pc_ranking ranking,
                                    size_t count)
{
    struct pc_time_change change = {0};
    double variance = 0;

    for (size_t i = 0; ranking == PC_RANK_LAST && i < diff->shape_count; i++)
        if (pc_is_ranked(ranking, count, diff->shapes[i].index))
            return diff->shapes[i].time;
    if (ranking != PC_RANK_MEAN)
        return diff->geomean;
    for (int side = 0; side < PC_SIDES; side++) {
        double sum = 0, squares = 0;

        for (size_t i = 0; i < diff->shape_count; i++) {
            const struct pc_measured *shape = diff->shapes[i].sides[side];

            sum += diff->shapes[i].time.ns[side];
            squares += shape ? pow(shape->err_ns, 2) : NAN;
        }
        change.ns[side] = sum / (double)diff->shape_count;
        variance += squares / pow(sum, 2);
    }
    change.ratio = change.ns[PC_AFTER] / change.ns[PC_BEFORE];
    change.certainty = certainty_of(diff, log(change.ratio), sqrt(variance));
    return change;
}
