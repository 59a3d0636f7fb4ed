/*
 * Reads GPU profiles: Nsight Compute reports, CSV and text, `nsys stats` and rocprofv3 CSV, profile
 * zips and run directories. An input holds shapes, a shape holds a capture, a capture holds
 * launches, and a launch holds metrics under Nsight Compute's names, in base units (ns, byte, hz,
 * and % from 0 to 100). What was not measured is NAN.
 *
 * A function that can fail returns -1 and fills `err`. Pointers from getters are borrowed from
 * their object. A position past the end gives NULL, or -1. Nothing changes after it is loaded, so
 * threads may share any object.
 */
#ifndef POPCORN_CAPTURE_H
#define POPCORN_CAPTURE_H

#include <stddef.h>

#include <popcorn/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pc_input;
struct pc_capture;
struct pc_launch;

/* `path` is a file, a folder, or "-" for standard input. A lone capture is one shape. */
int pc_input_open(struct pc_input **out, const char *path, struct pc_error *err);
size_t pc_input_shape_count(const struct pc_input *input);
/* The shape's benchmark index, or -1; and its spec ("rows: 128; cols: 128"), or NULL. */
int pc_input_benchmark(const struct pc_input *input, size_t shape);
const char *pc_input_spec(const struct pc_input *input, size_t shape);
/* The caller owns *out, which may outlive the input. */
int pc_input_load(struct pc_capture **out, const struct pc_input *input, size_t shape,
                  struct pc_error *err);
void pc_input_free(struct pc_input *input);

size_t pc_capture_launch_count(const struct pc_capture *capture);
const struct pc_launch *pc_capture_launch(const struct pc_capture *capture, size_t position);
/* Why the capture may mislead: an id such as "truncated_capture", and a sentence. */
const char *pc_capture_warning_id(const struct pc_capture *capture, size_t position);
const char *pc_capture_warning_message(const struct pc_capture *capture, size_t position);
void pc_capture_free(struct pc_capture *capture);

const char *pc_launch_kernel(const struct pc_launch *launch);
/* NULL when the capture does not say. */
const char *pc_launch_device(const struct pc_launch *launch);
/* Blocks in the grid and threads in a block, along axis 0, 1 or 2. 0 when not known. */
long long pc_launch_grid(const struct pc_launch *launch, size_t axis);
long long pc_launch_block(const struct pc_launch *launch, size_t axis);
/* A row of a summary stands for several launches, and has their mean duration. */
long long pc_launch_count(const struct pc_launch *launch);
double pc_launch_duration_ns(const struct pc_launch *launch);
/* The stored metrics. */
size_t pc_launch_metric_count(const struct pc_launch *launch);
const char *pc_launch_metric_name(const struct pc_launch *launch, size_t position);
/* A metric that is stored, under this name or an older one, or that can be derived. */
double pc_launch_value(const struct pc_launch *launch, const char *metric);
/* "" when the metric has no unit or is absent. */
const char *pc_launch_unit(const struct pc_launch *launch, const char *metric);
/* The value of a metric that is not a number, else NULL. */
const char *pc_launch_text(const struct pc_launch *launch, const char *metric);

#ifdef __cplusplus
}
#endif

#endif
