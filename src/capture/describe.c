#include "capture/describe.h"

#include <math.h>

static void describe_from_metrics(struct pc_launch *launch)
{
    double major = pc_launch_value(launch, "device__attribute_compute_capability_major");
    double minor = pc_launch_value(launch, "device__attribute_compute_capability_minor");
    const char *device = pc_launch_text(launch, "device__attribute_display_name");

    launch->duration_ns = pc_launch_value(launch, "gpu__time_duration.sum");
    if (device)
        launch->device = device;
    if (major >= 1 && major < 100 && minor >= 0 && minor < 10)
        launch->compute_capability = (int)major * 10 + (int)minor;
}

/* A cut that took a launch's duration leaves its cycles and a rounded clock, which are no
 * substitute. */
static void forget_guessed_time(struct pc_capture *capture)
{
    if (capture->launch_count == 0 ||
        !pc_warnings_have(&capture->warnings, PC_WARN_TRUNCATED_CAPTURE))
        return;

    struct pc_launch *last = &capture->launches[capture->launch_count - 1];
    if (!pc_launch_find(last, "gpu__time_duration.sum") &&
        pc_launch_find(last, "gpc__cycles_elapsed.max"))
        last->duration_ns = NAN;
}

void pc_capture_describe_launches(struct pc_capture *capture)
{
    for (size_t i = 0; i < capture->launch_count; i++)
        describe_from_metrics(&capture->launches[i]);
    forget_guessed_time(capture);
}
