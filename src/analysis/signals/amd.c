#include "analysis/signals/amd.h"

#include <string.h>

#include "analysis/peaks.h"
#include "base/text.h"

enum { WAVEFRONT = 64, SIMDS = 4, SLOTS_PER_SIMD = 8, SLOTS = SIMDS * SLOTS_PER_SIMD };

static const struct chip {
    const char *arch;
    const char *fabric; /* how the names start of the counters of L2's requests to memory */
    double lds_bytes;
    double l2_channels_per_die, l2_channel_bytes; /* that a channel moves in a cycle */
    double transcendental_cost;                   /* beside another vector instruction's */
} chips[] = {
    {"gfx90a", "TCC_EA", 64 * 1024, 32, 64, 4},    {"gfx940", "TCC_EA0", 64 * 1024, 16, 128, 4},
    {"gfx941", "TCC_EA0", 64 * 1024, 16, 128, 4},  {"gfx942", "TCC_EA0", 64 * 1024, 16, 128, 4},
    {"gfx950", "TCC_EA0", 160 * 1024, 16, 128, 2},
};

static const struct pc_signal_names names = {
    .duration = "gpu__time_duration.sum",
    .blocks = "workgroups",
    .waves = "waves",
    .registers = "VGPR_Count",
    .dram = "hbm_pct",
    .l2 = "l2_pct",
    .l1 = "vector_l1_pct",
    .sm = "compute_pct",
    .issue = "valu_pct",
    .occupancy = "occupancy_pct",
    .occupancy_limit = "occupancy_limit_pct",
    .blocks_allowed = {"workgroups_by_lds", "workgroups_by_registers", "workgroups_by_slots",
                       "workgroups_by_barriers", "workgroups_by_wavefronts"},
    .warp_latency = "cycles_per_instruction",
    .threads = "valu_active_threads",
    .threads_true = "valu_active_threads",
    .atomic_hot = "atomic_hot_pct",
    .atomic_mean = "atomic_mean_pct",
    .l1_hit_rate = "vector_l1_hit_pct",
    .l2_hit_rate = "l2_hit_pct",
    .dram_read_bytes = "fabric_read_bytes",
    .dram_written_bytes = "fabric_written_bytes",
};

/* One launch on one GPU. A figure that is not known is NAN. */
struct dispatch {
    const struct pc_launch *launch;
    const struct chip *chip; /* NULL for one that we do not know */
    double units, dies, clock_ghz;
    double unit_cycles; /* that the GPU was active for, times its compute units */
};

/* rocprofv3 gives a counter's sum over its units under the bare name too. */
static double counter(const struct dispatch *d, const char *name)
{
    char sum[64];

    pc_format(sum, sizeof sum, "%s_sum", name);

    const struct pc_stored_metric *metric = pc_launch_find(d->launch, sum);
    metric = metric ? metric : pc_launch_find(d->launch, name);
    return metric && metric->kind == PC_STORED_NUMBER && metric->value >= 0 ? metric->value : NAN;
}

static double named_in_parts(const struct dispatch *d, const char *start, const char *end)
{
    char name[56];

    pc_format(name, sizeof name, "%s_%s", start, end);
    return counter(d, name);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static double within_0_and_1(double share)
{
    return share < 0 ? 0 : share > 1 ? 1 : share;
}

static struct dispatch dispatch_of(const struct pc_launch *launch)
{
    const struct pc_stored_metric *arch = pc_launch_find(launch, "gpu_arch");
    struct dispatch d = {.launch = launch};

    for (size_t i = 0; arch && arch->kind == PC_STORED_TEXT && i < PC_COUNT(chips); i++)
        if (pc_starts_with(arch->text, chips[i].arch))
            d.chip = &chips[i];
    d.units = counter(&d, "cu_per_gpu");
    d.dies = d.chip == chips ? 1 : counter(&d, "num_xcd");
    d.clock_ghz = counter(&d, "max_sclk") / 1000;
    d.unit_cycles = d.chip ? d.units * ratio(counter(&d, "GRBM_GUI_ACTIVE"), d.dies) : NAN;
    return d;
}

bool pc_amd_has_counters(const struct pc_launch *launch)
{
    static const char *const blocks[] = {"SQ_", "TCC_", "TCP_", "TA_", "GRBM_", "FETCH_", "WRITE_"};

    for (size_t i = 0; i < launch->metric_count; i++)
        for (size_t k = 0; k < PC_COUNT(blocks); k++)
            if (pc_starts_with(pc_launch_metric_name(launch, i), blocks[k]))
                return true;
    return false;
}

static double volume(const long long extent[3])
{
    return extent[0] > 0 ? (double)extent[0] * (double)extent[1] * (double)extent[2] : NAN;
}

static double rounded_up(double count, double step)
{
    return ceil(count / step) * step;
}

static void read_occupancy(struct pc_signals *s, const struct dispatch *d)
{
    const double vector_file = 512, scalar_file = 800;
    double wavefronts = ceil(s->block_size / WAVEFRONT), *allowed = s->blocks_allowed;

    /* The accumulation registers follow the others in one file, from a multiple of four. */
    s->registers =
        rounded_up(counter(d, "VGPR_Count"), 4) + fmax(counter(d, "Accum_VGPR_Count"), 0);
    s->shared_bytes = counter(d, "LDS_Block_Size");
    s->scratch_bytes = counter(d, "Scratch_Size");
    /* SQ_WAVE_CYCLES counts in units of four cycles. */
    s->occupancy = ratio(4 * counter(d, "SQ_WAVE_CYCLES"), SLOTS * d->unit_cycles);
    if (!d->chip || !(s->registers > 0 && s->shared_bytes >= 0 && wavefronts > 0))
        return;

    double per_simd = fmin(floor(vector_file / rounded_up(s->registers, 8)),
                           floor(ratio(scalar_file, rounded_up(counter(d, "SGPR_Count"), 16))));
    allowed[PC_LIMITER_REGISTERS] = floor(SIMDS * per_simd / wavefronts);
    allowed[PC_LIMITER_SHARED_MEMORY] = floor(ratio(d->chip->lds_bytes, s->shared_bytes));
    allowed[PC_LIMITER_WARPS] = floor(SLOTS / wavefronts);

    int tightest = pc_tightest_limiter(s);
    if (tightest < 0)
        return;
    s->occupancy_limit = allowed[tightest] * wavefronts / SLOTS;
    s->waves = ratio(s->blocks, s->sms * allowed[tightest]);
}

static double fabric_read_bytes(const struct dispatch *d)
{
    const char *fabric = d->chip->fabric;
    double all = named_in_parts(d, fabric, "RDREQ"), small = named_in_parts(d, fabric, "RDREQ_32B");

    double lines = named_in_parts(d, fabric, "RDREQ_128B");

    if (isnan(lines))
        lines = d->chip == chips ? 0 : counter(d, "TCC_BUBBLE");
    /* On gfx950, TCC_BUBBLE has been seen to miss every whole line, which would halve the result.
     */
    if (pc_equal(d->chip->arch, "gfx950") && isnan(named_in_parts(d, fabric, "RDREQ_128B")) &&
        lines == 0 && all > small)
        return NAN;

    double bytes = 128 * lines + 64 * (all - lines - small) + 32 * small;
    return isnan(bytes) ? 1024 * counter(d, "FETCH_SIZE") : bytes;
}

static double fabric_written_bytes(const struct dispatch *d)
{
    double bytes = 32 * (named_in_parts(d, d->chip->fabric, "WRREQ") +
                         named_in_parts(d, d->chip->fabric, "WRREQ_64B"));

    return isnan(bytes) ? 1024 * counter(d, "WRITE_SIZE") : bytes;
}

static void read_memory(struct pc_signals *s, const struct dispatch *d)
{
    const struct pc_gpu_peaks *peaks = pc_gpu_peaks_find(d->launch->device, NULL);
    double peak_cycles = s->duration_ns * d->clock_ghz;
    double lookups = counter(d, "TCP_TOTAL_CACHE_ACCESSES"), hits = counter(d, "TCC_HIT");
    double passed_on = counter(d, "TCP_TCC_READ_REQ") + counter(d, "TCP_TCC_WRITE_REQ") +
                       counter(d, "TCP_TCC_ATOMIC_WITH_RET_REQ") +
                       counter(d, "TCP_TCC_ATOMIC_WITHOUT_RET_REQ");

    s->dram_peak = counter(d, "hbm_bw");
    if (isnan(s->dram_peak) && peaks)
        s->dram_peak = peaks->gb_per_s;
    s->dram_read_bytes = fabric_read_bytes(d);
    s->dram_written_bytes = fabric_written_bytes(d);
    s->dram = ratio(s->dram_read_bytes + s->dram_written_bytes, s->duration_ns * s->dram_peak);
    s->l2 = ratio(128 * counter(d, "TCC_REQ"),
                  peak_cycles * d->dies * d->chip->l2_channels_per_die * d->chip->l2_channel_bytes);
    s->l1 = ratio(lookups, peak_cycles * d->units);
    s->l1_hit_rate = within_0_and_1(1 - ratio(passed_on, lookups));
    s->l2_hit_rate = ratio(hits, hits + counter(d, "TCC_MISS"));
    s->fetched_bytes = d->chip->l2_channel_bytes * counter(d, "TCP_TCC_READ_REQ");
    /* The cache takes four threads at a time, so a coalesced access makes at most 16 lookups. */
    s->excess_sectors =
        lookups == 0 ? 0
                     : within_0_and_1(1 - ratio(16 * counter(d, "TA_TOTAL_WAVEFRONTS"), lookups));
}

static void read_lds(struct pc_signals *s, const struct dispatch *d)
{
    double busy = counter(d, "SQ_LDS_IDX_ACTIVE");

    s->shared_load = ratio(busy, d->unit_cycles);
    s->excess_wavefronts =
        busy == 0 ? 0 : within_0_and_1(counter(d, "SQ_LDS_BANK_CONFLICT") / busy);
    s->unaligned = busy == 0 ? 0 : within_0_and_1(counter(d, "SQ_LDS_UNALIGNED_STALL") / busy);
    if (!isnan(s->dram + s->l2 + s->l1 + s->shared_load))
        s->memory = fmax(fmax(s->dram, s->l2), fmax(s->l1, s->shared_load));
}

/* Of one type, such as "F32"; a multiply-add counts `fused` times. */
static double arithmetic(const struct dispatch *d, const char *type, double fused)
{
    return named_in_parts(d, "SQ_INSTS_VALU_ADD", type) +
           named_in_parts(d, "SQ_INSTS_VALU_MUL", type) +
           fused * named_in_parts(d, "SQ_INSTS_VALU_FMA", type);
}

/* An instruction holds one of a unit's four SIMDs for four cycles. */
static void read_compute(struct pc_signals *s, const struct dispatch *d)
{
    double vector = counter(d, "SQ_ACTIVE_INST_VALU"), half = counter(d, "SQ_INSTS_VALU_FMA_F16");
    double fused = half + counter(d, "SQ_INSTS_VALU_FMA_F32") + counter(d, "SQ_INSTS_VALU_FMA_F64");

    s->issue = ratio(vector, d->unit_cycles);
    s->pipes[PC_PIPE_TENSOR] =
        ratio(counter(d, "SQ_VALU_MFMA_BUSY_CYCLES"), SIMDS * d->unit_cycles);
    s->pipes[PC_PIPE_FP32] = ratio(arithmetic(d, "F32", 1), d->unit_cycles);
    s->pipes[PC_PIPE_FP64] = ratio(arithmetic(d, "F64", 1), d->unit_cycles);
    s->pipes[PC_PIPE_FP16] = ratio(arithmetic(d, "F16", 1), d->unit_cycles);
    s->pipes[PC_PIPE_INT] = ratio(counter(d, "SQ_INSTS_VALU_INT32"), d->unit_cycles);
    s->pipes[PC_PIPE_SFU] =
        ratio(d->chip->transcendental_cost * counter(d, "SQ_INSTS_VALU_TRANS_F32"), d->unit_cycles);
    if (!isnan(s->issue + s->pipes[PC_PIPE_TENSOR]))
        s->sm = fmax(s->issue, s->pipes[PC_PIPE_TENSOR]);
    s->threads = s->threads_true = ratio(counter(d, "SQ_THREAD_CYCLES_VALU"), vector);
    s->counter_waits =
        within_0_and_1(ratio(counter(d, "SQ_WAIT_ANY"), counter(d, "SQ_WAVE_CYCLES")));
    s->multiply_adds = fused == 0 ? 0 : ratio(fused, counter(d, "SQ_INSTS_VALU"));
    s->half_products = ratio(half, fused);
    s->flops_per_byte = 2 * WAVEFRONT * fused / (1 + s->dram_read_bytes + s->dram_written_bytes);
}

void pc_amd_signals_read(struct pc_signals *signals, const struct pc_launch *launch)
{
    const struct dispatch d = dispatch_of(launch);

    signals->names = &names;
    signals->is_amd = true;
    signals->warp_size = WAVEFRONT;
    signals->duration_ns = launch->duration_ns;
    signals->sms = d.units;
    signals->blocks = volume(launch->grid);
    signals->block_size = volume(launch->block);
    read_occupancy(signals, &d);
    if (signals->scratch_bytes == 0)
        signals->local_share = 0;
    if (!d.chip)
        return;
    read_memory(signals, &d);
    read_lds(signals, &d);
    read_compute(signals, &d);
}

struct pc_roof_point pc_amd_roof_point(const struct pc_launch *launch)
{
    static const char *const matrix_types[] = {"F16", "BF16", "F32", "F64", "F8", "F6F4", "I8"};
    static const char *const vector_types[][2] = {
        {"F32", "fp32"}, {"F64", "fp64"}, {"F16", "fp16"}};
    const struct dispatch d = dispatch_of(launch);
    struct pc_signals s;
    double most = 0, matrix = 0;

    pc_signals_clear(&s);
    pc_amd_signals_read(&s, launch);

    struct pc_roof_point point = {
        NULL, NAN, NAN, 1e9 * ratio(s.dram_read_bytes + s.dram_written_bytes, s.duration_ns),
        1e9 * s.dram_peak};
    for (size_t i = 0; i < PC_COUNT(vector_types); i++) {
        double flops = WAVEFRONT * arithmetic(&d, vector_types[i][0], 2);

        if (flops > most) {
            most = flops;
            point.dtype = vector_types[i][1];
            point.flops_per_s = 1e9 * ratio(flops, s.duration_ns);
            point.peak_flops_per_s = 1e9 * 2 * WAVEFRONT * d.units * d.clock_ghz;
        }
    }
    for (size_t i = 0; i < PC_COUNT(matrix_types); i++)
        matrix += 512 * fmax(named_in_parts(&d, "SQ_INSTS_VALU_MFMA_MOPS", matrix_types[i]), 0);
    /* The matrix cores' peak depends on the instruction, and is their rate while they are busy. */
    if (matrix > most) {
        point.dtype = "tensor";
        point.flops_per_s = 1e9 * ratio(matrix, s.duration_ns);
        point.peak_flops_per_s = 1e9 * SIMDS * d.units * d.clock_ghz *
                                 ratio(matrix, counter(&d, "SQ_VALU_MFMA_BUSY_CYCLES"));
    }
    return point;
}
