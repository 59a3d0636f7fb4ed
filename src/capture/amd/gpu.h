/* A GPU, as AMD's profilers describe it. */
#ifndef PC_CAPTURE_AMD_GPU_H
#define PC_CAPTURE_AMD_GPU_H

/* A figure that is not known is NAN or 0. The texts are from pc_builder_text. */
struct pc_amd_gpu {
    long long agent;         /* the profiler's number for it, or -1 */
    const char *name, *arch; /* "AMD Instinct MI300X", "gfx942" */
    double compute_units, dies, clock_mhz, gb_per_s;
};

#endif
