#include "job/request_json.h"

void pc_capture_options_json(struct pc_jsonw *w, const struct pc_capture_options *options)
{
    pc_jsonw_object(w, "capture_options");
    if (options->benchmark_index != PC_ALL_BENCHMARKS)
        pc_jsonw_integer(w, "benchmark_index", options->benchmark_index);
    if (options->kernel_name)
        pc_jsonw_text(w, "ncu_kernel_name", options->kernel_name);
    if (options->kernel_name_base)
        pc_jsonw_text(w, "ncu_kernel_name_base", options->kernel_name_base);
    if (options->launch_count)
        pc_jsonw_integer(w, "ncu_launch_count", options->launch_count);
    pc_jsonw_object_end(w);
}
