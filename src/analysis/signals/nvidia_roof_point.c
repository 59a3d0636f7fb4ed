/* A launch's measured FLOP/s and DRAM traffic, beside the peaks at the clocks that it ran at. */
#include "analysis/signals/nvidia.h"

#include <math.h>
#include <string.h>

#include "analysis/signals/nvidia_names.h"
#include "base/text.h"

static double clock_of(const struct pc_launch *launch, const char *unit)
{
    char name[64];

    pc_format(name, sizeof name, "%s__cycles_elapsed.avg.per_second", unit);
    return pc_launch_value(launch, name);
}

static double per_cycle(const struct pc_launch *launch, char type, const char *op)
{
    char name[96];

    pc_format(name, sizeof name,
              "smsp__sass_thread_inst_executed_op_%c%s_pred_on.sum.per_cycle_elapsed", type, op);
    return pc_launch_value(launch, name);
}

/* Keeps the arithmetic that is nearest to its own peak. Both figures are per cycle. */
static void offer(struct pc_roof_point *point, const char *dtype, double flops, double peak)
{
    if (!(peak > 0 && flops >= 0) ||
        (point->dtype && flops / peak <= point->flops_per_s / point->peak_flops_per_s))
        return;
    point->dtype = dtype;
    point->flops_per_s = flops;
    point->peak_flops_per_s = peak;
}

static void offer_scalar(struct pc_roof_point *point, const struct pc_launch *launch, char type,
                         const char *dtype)
{
    /* Half-precision instructions work on pairs, and Blackwell has paired FP32 ones too. */
    double lanes = type == 'h' ? 2 : 1;
    double single = per_cycle(launch, type, "add") + per_cycle(launch, type, "mul") +
                    2 * per_cycle(launch, type, "fma");
    double paired = per_cycle(launch, type, "add2") + per_cycle(launch, type, "mul2") +
                    2 * per_cycle(launch, type, "fma2");
    char peak[96];

    pc_format(peak, sizeof peak,
              "sm__sass_thread_inst_executed_op_%cfma_pred_on.sum.peak_sustained", type);
    offer(point, dtype, lanes * single + 2 * fmax(paired, 0),
          2 * lanes * pc_launch_value(launch, peak));
}

/* The compiler also loads constants with a half-precision multiply-add, so a few mean nothing. */
static bool computes_in_half(const struct pc_launch *launch)
{
    double instructions = pc_launch_value(launch, "smsp__inst_executed.sum") *
                          pc_launch_value(launch, PC_METRIC_THREADS_TRUE) /
                          pc_launch_value(launch, "smsp__cycles_elapsed.avg");

    return per_cycle(launch, 'h', "add") + per_cycle(launch, 'h', "mul") > 0 ||
           per_cycle(launch, 'h', "fma") > 0.15 * instructions;
}

/* Tensor paths overlap, so they are never added: the most specific is the nearest to its peak. */
static void offer_tensor(struct pc_roof_point *point, const struct pc_launch *launch)
{
    static const char suffix[] = ".sum.per_cycle_elapsed";

    for (size_t i = 0; i < launch->metric_count; i++) {
        const char *name = pc_launch_metric_name(launch, i);
        char peak[160];

        if (!pc_starts_with(name, "sm__ops_path_tensor_") || !pc_ends_with(name, suffix) ||
            !(pc_launch_value(launch, name) > 0))
            continue;
        pc_format(peak, sizeof peak, "%.*s.sum.peak_sustained",
                  (int)(strlen(name) - strlen(suffix)), name);
        offer(point, "tensor", pc_launch_value(launch, name), pc_launch_value(launch, peak));
    }
}

struct pc_roof_point pc_nvidia_roof_point(const struct pc_launch *launch)
{
    struct pc_roof_point point = {.flops_per_s = NAN, .peak_flops_per_s = NAN};

    offer_scalar(&point, launch, 'f', "fp32");
    offer_scalar(&point, launch, 'd', "fp64");
    if (computes_in_half(launch))
        offer_scalar(&point, launch, 'h', "fp16");
    offer_tensor(&point, launch);
    point.flops_per_s *= clock_of(launch, "sm");
    point.peak_flops_per_s *= clock_of(launch, "sm");
    point.bytes_per_s = pc_launch_value(launch, "dram__bytes.sum.per_second");
    point.peak_bytes_per_s =
        pc_launch_value(launch, "dram__bytes.sum.peak_sustained") * clock_of(launch, "dram");
    return point;
}
