#include "capture/labels.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

/* What tells apart the metrics that share a label. */
enum condition { ANY, A_RATE, HOPPER_L2, INSTRUCTIONS };

/* The first row whose label and condition fit is used. */
static const struct label {
    const char *label, *metric;
    enum condition condition;
} labels[] = {
    {"Memory Throughput", "dram__bytes.sum.per_second", A_RATE},
    {"L2 Compression Input Sectors", "lrc__ilc_input_sectors.sum", HOPPER_L2},
    {"L2 Compression Ratio", "lrc__average_ilc_output_sector_compression_achieved_rate.pct",
     HOPPER_L2},
    {"L2 Compression Success Rate", "lrc__average_ilc_input_sector_success_rate.pct", HOPPER_L2},
    {"Local Memory Spilling Requests", "sass__inst_executed_register_spilling_mem_local",
     INSTRUCTIONS},
    {"Shared Memory Spilling Requests", "sass__inst_executed_register_spilling_mem_shared",
     INSTRUCTIONS},
    {"Compute (SM) Throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Duration", "gpu__time_duration.sum", ANY},
    {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Elapsed Cycles", "gpc__cycles_elapsed.max", ANY},
    {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_active", ANY},
    {"SM Active Cycles", "sm__cycles_active.avg", ANY},
    {"L2 Cache Throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"SM Frequency", "gpc__cycles_elapsed.avg.per_second", ANY},
    {"DRAM Throughput", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"DRAM Frequency", "dram__cycles_elapsed.avg.per_second", ANY},
    {"SOL SM", "sm__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"SOL Memory", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"SOL L1/TEX Cache", "l1tex__throughput.avg.pct_of_peak_sustained_active", ANY},
    {"SOL L2 Cache", "lts__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"SOL DRAM", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Executed Ipc Elapsed", "sm__inst_executed.avg.per_cycle_elapsed", ANY},
    {"Executed Ipc Active", "sm__inst_executed.avg.per_cycle_active", ANY},
    {"Issued Ipc Active", "sm__inst_issued.avg.per_cycle_active", ANY},
    {"Mem Busy", "gpu__compute_memory_access_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct", ANY},
    {"Max Bandwidth", "gpu__compute_memory_request_throughput.avg.pct_of_peak_sustained_elapsed",
     ANY},
    {"L2 Hit Rate", "lts__t_sector_hit_rate.pct", ANY},
    {"Mem Pipes Busy", "sm__memory_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"L2 Compression Input Sectors", "lts__gcomp_input_sectors.sum", ANY},
    {"Local Memory Spilling Requests", "derived__local_spilling_requests", ANY},
    {"L2 Compression Ratio", "lts__average_gcomp_output_sector_compression_achieved_rate.ratio",
     ANY},
    {"Shared Memory Spilling Requests", "derived__shared_spilling_requests", ANY},
    {"L2 Compression Success Rate", "lts__average_gcomp_input_sector_success_rate.pct", ANY},
    {"Local Memory Spilling Request Overhead", "derived__local_spilling_requests_pct", ANY},
    {"L2 Persisting Size", "launch__persisting_l2_cache_size", ANY},
    {"Shared Memory Spilling Request Overhead", "derived__shared_spilling_requests_pct", ANY},
    {"L2 Sector Promotion Misses", "derived__lts__t_sectors_lookup_miss_data_promoted_pct", ANY},
    {"Active Warps Per Scheduler", "smsp__warps_active.avg.per_cycle_active", ANY},
    {"No Eligible", "smsp__issue_inst0.avg.pct_of_peak_sustained_active", ANY},
    {"Eligible Warps Per Scheduler", "smsp__warps_eligible.avg.per_cycle_active", ANY},
    {"One or More Eligible", "smsp__issue_active.avg.pct_of_peak_sustained_active", ANY},
    {"Issued Warp Per Scheduler", "smsp__issue_active.avg.per_cycle_active", ANY},
    {"Warp Cycles Per Issued Instruction", "smsp__average_warp_latency_per_inst_issued.ratio", ANY},
    {"Avg. Active Threads Per Warp", "smsp__thread_inst_executed_per_inst_executed.ratio", ANY},
    {"Warp Cycles Per Executed Instruction", "smsp__average_warps_active_per_inst_executed.ratio",
     ANY},
    {"Avg. Not Predicated Off Threads Per Warp",
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", ANY},
    {"Executed Instructions", "smsp__inst_executed.sum", ANY},
    {"Avg. Executed Instructions Per Scheduler", "smsp__inst_executed.avg", ANY},
    {"Issued Instructions", "smsp__inst_issued.sum", ANY},
    {"Avg. Issued Instructions Per Scheduler", "smsp__inst_issued.avg", ANY},
    {"Grid Size", "launch__grid_size", ANY},
    {"Function Cache Configuration", "launch__func_cache_config", ANY},
    {"Cluster Size", "launch__cluster_size", ANY},
    {"Preferred Cluster Size", "launch__preferred_cluster_size", ANY},
    {"Registers Per Thread", "launch__registers_per_thread", ANY},
    {"Cluster Scheduling Policy", "launch__cluster_scheduling_policy", ANY},
    {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static", ANY},
    {"Block Size", "launch__block_size", ANY},
    {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic", ANY},
    {"Threads", "launch__thread_count", ANY},
    {"Driver Shared Memory Per Block", "launch__shared_mem_per_block_driver", ANY},
    {"Waves Per SM", "launch__waves_per_multiprocessor", ANY},
    {"Shared Memory Configuration Size", "launch__shared_mem_config_size", ANY},
    {"Uses Green Context", "launch__uses_green_context", ANY},
    {"Stack Size", "launch__stack_size", ANY},
    {"# SMs", "launch__sm_count", ANY},
    {"# TPCs", "launch__tpc_count", ANY},
    {"Enabled TPC IDs", "launch__tpc_enabled", ANY},
    {"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct", ANY},
    {"Block Limit Registers", "launch__occupancy_limit_registers", ANY},
    {"Theoretical Active Warps per SM", "sm__maximum_warps_avg_per_active_cycle", ANY},
    {"Block Limit Shared Mem", "launch__occupancy_limit_shared_mem", ANY},
    {"Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", ANY},
    {"Block Limit Warps", "launch__occupancy_limit_warps", ANY},
    {"Achieved Active Warps Per SM", "sm__warps_active.avg.per_cycle_active", ANY},
    {"Block Limit SM", "launch__occupancy_limit_blocks", ANY},
    {"Cluster Occupancy", "launch__occupancy_cluster_pct", ANY},
    {"Block Limit Barriers", "launch__occupancy_limit_barriers", ANY},
    {"Max Active Clusters", "launch__cluster_max_active", ANY},
    {"Max Cluster Size", "launch__cluster_max_potential_size", ANY},
    {"Overall GPU Occupancy", "launch__occupancy_cluster_gpu_pct", ANY},
    {"Branch Instructions", "smsp__inst_executed_op_branch.sum", ANY},
    {"Branch Efficiency", "smsp__sass_average_branch_targets_threads_uniform.pct", ANY},
    {"Branch Instructions Ratio", "derived__smsp__inst_executed_op_branch_pct", ANY},
    {"Avg. Divergent Branches", "smsp__sass_branch_targets_threads_divergent.avg", ANY},
    /* The chart that --print-details body prints as a table. */
    {"GPU Throughput: Compute (SM) [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"GPU Throughput: Memory [%]",
     "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    /* From versions before 2022. */
    {"SM [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Compute (SM) [%]", "sm__throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Memory [%]", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed", ANY},
    {"Memory Frequency", "dram__cycles_elapsed.avg.per_second", ANY},
};

static bool holds(enum condition condition, const struct pc_label_context *context)
{
    switch (condition) {
    case A_RATE:
        return pc_equal(context->unit, "byte/s");
    case HOPPER_L2:
        return context->compute_capability >= 90 && context->compute_capability < 110;
    case INSTRUCTIONS:
        return pc_equal(context->unit, "inst");
    default:
        return true;
    }
}

const char *pc_label_metric(const char *label, const struct pc_label_context *context)
{
    for (size_t i = 0; i < PC_COUNT(labels); i++)
        if (strcmp(labels[i].label, label) == 0 && holds(labels[i].condition, context))
            return labels[i].metric;
    return NULL;
}

static const char *const meanings[][3] = {
    {"SM Busy", "sm__instruction_throughput.avg.pct_of_peak_sustained_active",
     "sm__instruction_throughput.avg.pct_of_peak_sustained_elapsed"},
    {"Issue Slots Busy", "sm__inst_issued.avg.pct_of_peak_sustained_active",
     "sm__inst_issued.avg.pct_of_peak_sustained_elapsed"}};

const char *pc_label_candidate(const char *label, size_t position)
{
    for (size_t i = 0; i < PC_COUNT(labels); i++)
        if (strcmp(labels[i].label, label) == 0 && position-- == 0)
            return labels[i].metric;
    for (size_t i = 0; i < PC_COUNT(meanings) && position < 2; i++)
        if (strcmp(meanings[i][0], label) == 0)
            return meanings[i][2 - position];
    return NULL;
}

static struct pc_stored_metric *find(const struct pc_launch *launch, const char *name)
{
    uint32_t id = pc_names_find(&launch->capture->metric_names, name, strlen(name));

    for (size_t i = 0; id != PC_NO_NAME && i < launch->metric_count; i++)
        if (launch->metrics[i].name == id && launch->metrics[i].kind == PC_STORED_NUMBER)
            return &launch->metrics[i];
    return NULL;
}

/*
 * The export does not state its version. A label that came with 2025.3 shows it; so does a share
 * of issue slots that is not the active IPC over the four schedulers.
 */
static bool counts_elapsed_cycles(const struct pc_launch *launch)
{
    const struct pc_stored_metric *busy = find(launch, "Issue Slots Busy");
    const struct pc_stored_metric *ipc = find(launch, "sm__inst_issued.avg.per_cycle_active");

    return find(launch, "derived__local_spilling_requests") ||
           (busy && ipc && fabs(busy->value - 25 * ipc->value) > 0.2);
}

void pc_resolve_busy_labels(struct pc_builder *builder)
{
    struct pc_capture *capture = builder->capture;
    bool elapsed = false;

    for (size_t i = 0; !elapsed && i < capture->launch_count; i++)
        elapsed = counts_elapsed_cycles(&capture->launches[i]);
    for (size_t i = 0; i < capture->launch_count; i++) {
        for (size_t m = 0; m < PC_COUNT(meanings); m++) {
            struct pc_stored_metric *metric = find(&capture->launches[i], meanings[m][0]);
            const char *name = meanings[m][1 + elapsed];
            uint32_t id = metric ? pc_builder_metric_name(builder, name, strlen(name)) : PC_NO_NAME;

            if (metric && id != PC_NO_NAME)
                metric->name = id;
        }
    }
}
