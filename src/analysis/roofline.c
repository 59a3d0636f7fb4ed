#include "analysis/roofline.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { DTYPES = 8 };

const char *const pc_roofline_dtypes[DTYPES + 1] = {"fp32", "fp64", "tf32", "fp16", "bf16",
                                                    "fp8",  "int8", "fp4",  NULL};

/*
 * Dense figures: half of those that NVIDIA quotes "with sparsity". fp32 and fp64 are without tensor
 * cores. A variant comes before its plain model, which is the SXM board where there is one.
 */
static const struct gpu {
    const char *name, *model, *variant;
    double gb_per_s;
    double tflops[DTYPES]; /* 0 for a type that the GPU lacks */
} gpus[] = {
    {"T4", "T4", NULL, 320, {8.1, 0.25, 0, 65, 0, 0, 130, 0}},
    {"L4", "L4", NULL, 300, {30.3, 0.47, 60, 121, 121, 242, 242, 0}},
    {"A100-40GB", "A100", "40GB", 1555, {19.5, 9.7, 156, 312, 312, 0, 624, 0}},
    {"A100-PCIe", "A100", "PCIe", 1935, {19.5, 9.7, 156, 312, 312, 0, 624, 0}},
    {"A100", "A100", NULL, 2039, {19.5, 9.7, 156, 312, 312, 0, 624, 0}},
    {"H100-PCIe", "H100", "PCIe", 2000, {51, 26, 378, 756, 756, 1513, 1513, 0}},
    {"H100", "H100", NULL, 3350, {67, 34, 495, 989, 989, 1979, 1979, 0}},
    {"H200", "H200", NULL, 4800, {67, 34, 495, 989, 989, 1979, 1979, 0}},
    {"B200", "B200", NULL, 7700, {75, 37, 1100, 2250, 2250, 4500, 4500, 9000}},
};

/* A whole word, so that an L40S is not taken for an L4. */
static bool has_word(const char *text, const char *word)
{
    size_t size = strlen(word);

    for (const char *at = text; *at; at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) && strncasecmp(at, word, size) == 0 &&
            !isalnum((unsigned char)at[size]))
            return true;
    return false;
}

static const struct gpu *find_gpu(const char *name)
{
    /* These are slower boards, or slices of one, under the same model name. */
    if (!name || has_word(name, "NVL") || has_word(name, "MIG"))
        return NULL;
    for (size_t i = 0; i < PC_COUNT(gpus); i++)
        if (has_word(name, gpus[i].model) && (!gpus[i].variant || has_word(name, gpus[i].variant)))
            return &gpus[i];
    return NULL;
}

static int fail_unknown_gpu(const char *name, struct pc_error *err)
{
    struct pc_nearest nearest = {.typed = name};
    char known[128] = "";

    for (size_t i = 0; i < PC_COUNT(gpus); i++) {
        size_t used = strlen(known);

        pc_format(known + used, sizeof known - used, "%s%s", used ? ", " : "", gpus[i].name);
        if (name)
            pc_nearest_offer(&nearest, gpus[i].name);
    }
    if (!name)
        pc_error_set(err, PC_EUSAGE, "no GPU was named");
    else if (nearest.best)
        pc_error_set(err, PC_EUSAGE, "no published peaks for '%s'; the nearest name is %s", name,
                     nearest.best);
    else
        pc_error_set(err, PC_EUSAGE, "no published peaks for '%s'", name);
    return pc_hint(err, "give --gpu (%s), or --peak-flops and --peak-bandwidth", known);
}

static int fill_peaks(struct pc_roofline_query *query, struct pc_error *err)
{
    const struct gpu *gpu = find_gpu(query->gpu);
    size_t dtype = 0;

    while (dtype < DTYPES && !pc_equal(pc_roofline_dtypes[dtype], query->dtype))
        dtype++;
    if (dtype == DTYPES)
        return pc_fail(err, PC_EUSAGE, "unknown type '%s'", query->dtype);
    if (query->peak_flops > 0 && query->peak_bandwidth > 0)
        return 0;
    if (!gpu)
        return fail_unknown_gpu(query->gpu, err);
    query->gpu = gpu->name;
    if (!(query->peak_bandwidth > 0))
        query->peak_bandwidth = gpu->gb_per_s * 1e9;
    if (!(query->peak_flops > 0))
        query->peak_flops = gpu->tflops[dtype] * 1e12;
    if (query->peak_flops > 0)
        return 0;
    pc_error_set(err, PC_EUSAGE, "the %s has no %s arithmetic", gpu->name, query->dtype);
    return pc_hint(err, "give the --dtype that the kernel computes in, or --peak-flops");
}

static void advise(struct pc_roofline *roofline)
{
    /* Real kernels reach 80 to 90% of a published peak. */
    static const double at_the_roof = 0.75;
    bool memory = roofline->bound == PC_BOUND_MEMORY;

    if (roofline->share_of_peak > 1) {
        roofline->summary = "The time is below what these peaks allow.";
        roofline->action = memory ? "Check the bytes and the time's unit. Data that stays in L2 "
                                    "between runs never crosses DRAM."
                                  : "Check the FLOPs and the time's unit, and give --dtype if the "
                                    "kernel uses tensor cores.";
    } else if (roofline->share_of_peak >= at_the_roof) {
        roofline->summary =
            memory ? "The kernel is at the memory roof." : "The kernel is at the compute roof.";
        roofline->action = memory
                               ? "Only moving fewer bytes helps: fuse kernels, or use a "
                                 "narrower type."
                               : "Only less arithmetic helps, or a narrower type on tensor cores.";
    } else if (roofline->query.time_ns <= 2 * PC_LAUNCH_COST_NS) {
        roofline->summary = "The time is mostly the fixed cost of a launch.";
        roofline->action = "Fuse the kernel with its neighbours, or give each launch more work.";
    } else {
        roofline->summary = memory ? "The kernel is well below the memory roof."
                                   : "The kernel is well below the compute roof.";
        roofline->action = "These figures cannot say why. A profile can: see popcorn report.";
    }
}

int pc_roofline_judge(struct pc_roofline *out, const struct pc_roofline_query *query,
                      struct pc_error *err)
{
    struct pc_roofline_query *own = &out->query;

    *out = (struct pc_roofline){.query = *query};
    if (!own->dtype)
        own->dtype = pc_roofline_dtypes[0];
    if (!(own->flops >= 0 && own->bytes >= 0 && own->flops + own->bytes > 0 && own->time_ns > 0))
        return pc_fail(err, PC_EUSAGE, "a roofline needs a time, and FLOPs or bytes above zero");
    if (fill_peaks(own, err) < 0)
        return -1;

    out->intensity = own->bytes > 0 ? own->flops / own->bytes : INFINITY;
    out->ridge = own->peak_flops / own->peak_bandwidth;
    out->bound = out->intensity < out->ridge ? PC_BOUND_MEMORY : PC_BOUND_COMPUTE;
    out->flops_per_s = own->flops / own->time_ns * 1e9;
    out->bytes_per_s = own->bytes / own->time_ns * 1e9;
    out->compute_share = out->flops_per_s / own->peak_flops;
    out->memory_share = out->bytes_per_s / own->peak_bandwidth;
    out->share_of_peak = fmax(out->compute_share, out->memory_share);
    out->best_ns = 1e9 * fmax(own->flops / own->peak_flops, own->bytes / own->peak_bandwidth);
    advise(out);
    return 0;
}
