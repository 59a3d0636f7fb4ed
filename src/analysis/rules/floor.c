#include "analysis/rules/floor.h"

#include <math.h>

#include "analysis/rules/machine.h"

static void offer(struct pc_floor *floor, const char *work, double ns)
{
    if (ns > floor->ns) {
        floor->ns = ns;
        floor->work = work;
    }
}

/* Spills, wasted sectors and second readings reach DRAM too, but need not. */
static double needed_dram_share(const struct pc_signals *s, const struct pc_workload *w,
                                double given_bytes, double *read_bytes)
{
    double read = s->dram_read_bytes, written = s->dram_written_bytes;
    double wanted = pc_asked_bytes(s);
    bool is_wasteful = pc_wastes_sectors(s);

    if (s->local_share > 0.1) {
        written = fmin(written, s->written_bytes);
        read = fmin(read, wanted - written);
    }
    if (w->repeated_bytes > 0)
        read = fmin(read, fmax(read - w->repeated_bytes, w->original_bytes));
    if (given_bytes > 0 && read > given_bytes)
        read = given_bytes;
    *read_bytes = read;

    double needed = is_wasteful ? fmin(read + written, wanted) : read + written;
    double share = needed / (s->dram_read_bytes + s->dram_written_bytes);
    if (!isnan(share) && (!isnan(wanted) || !is_wasteful))
        return fmax(share, 0);
    return (1 - pc_or(s->excess_sectors, 0)) * (1 - pc_or(s->local_share, 0));
}

static void offer_arithmetic(struct pc_floor *floor, const struct pc_signals *s,
                             const struct pc_workload *w)
{
    double ns = s->duration_ns / PC_MATH_REACH;
    /* A pipe is as busy for one thread as for a whole warp. */
    double full_warps = pc_or(s->threads_true / s->warp_size, 1);
    double fp32 = pc_or(s->arithmetic, s->pipes[PC_PIPE_FP32] * full_warps);
    bool divides = w->divisions.ran > 0.1;

    offer(floor, "FP32 arithmetic", ns * fp32 * (1 - w->slow_math.ran));
    offer(floor, "FP16 arithmetic", ns * s->pipes[PC_PIPE_FP16] * full_warps);
    offer(floor, "tensor arithmetic", ns * s->pipes[PC_PIPE_TENSOR]);
    if (pc_widens_to_fp64(w))
        return;
    offer(floor, "FP64 arithmetic", ns * s->pipes[PC_PIPE_FP64] * full_warps);
    if (!divides)
        offer(floor, "special functions",
              ns * s->pipes[PC_PIPE_SFU] * full_warps * (1 - w->slow_math.ran));
    /* Integer work is mostly indexing, unless it is what fills the GPU. A routine's is one method
     * of several. */
    if (!divides && !w->routine && s->pipes[PC_PIPE_INT] >= PC_AT_ROOF)
        offer(floor, "integer arithmetic", ns * s->pipes[PC_PIPE_INT] * full_warps);
}

/* Whether it reads its data again so often that the bytes say nothing of how much there is. */
static bool rereads_freely(const struct pc_signals *s)
{
    /* How often a large matrix product reads its operands from DRAM depends on its tiles' order. */
    if (s->pipes[PC_PIPE_TENSOR] >= 0.25 && s->fetched_bytes >= 2 * s->dram_read_bytes)
        return true;
    return s->dram_read_bytes > s->memory_bytes;
}

struct pc_floor pc_floor_of(const struct pc_signals *s, const struct pc_workload *w,
                            double given_bytes)
{
    struct pc_floor floor = {.ns = 0, .work = "launch"};
    bool knows_math = !pc_is_missing(s->pipes[PC_PIPE_FP32]) || pc_busiest_pipe(s) >= PC_BOUNDING;
    bool knows_bytes = given_bytes > 0 || !rereads_freely(s);

    floor.dram_share = needed_dram_share(s, w, given_bytes, &floor.read_bytes);
    /* Unseen arithmetic may be what takes the time, unless DRAM does. */
    if (pc_is_missing(s->duration_ns + s->dram) ||
        (!knows_math && (s->dram < PC_BOUNDING || !knows_bytes))) {
        floor.ns = floor.arithmetic_ns = NAN;
        floor.work = NULL;
        return floor;
    }
    offer_arithmetic(&floor, s, w);
    floor.arithmetic_ns = fmin(floor.ns, s->duration_ns);
    if (knows_bytes)
        offer(&floor, "DRAM traffic", s->duration_ns * s->dram * floor.dram_share / PC_DRAM_REACH);
    if (floor.ns < PC_RAMP_NS)
        floor.work = "launch";
    floor.ns = fmin(floor.ns + PC_RAMP_NS, s->duration_ns);
    return floor;
}
