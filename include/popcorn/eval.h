/*
 * An evaluator for a C or CUDA problem, in one header. Describe the problem with a few functions,
 * and return pc_eval_main from main. It reads the shapes, checks and times the submission, reports
 * on POPCORN_FD, and opens the NVTX range "custom_kernel" around the one launch of a profile.
 *
 * Compiled by nvcc, or with PC_EVAL_CUDA defined, it waits for the GPU, turns CUDA errors into exit
 * status 110, and times with CUDA events from a cold L2 cache. Otherwise it times on the host.
 * It needs NVTX's headers; link with -lm and -ldl where the compiler does not do so itself.
 *
 * Names that end in an underscore are private.
 */
#ifndef POPCORN_EVAL_H
#define POPCORN_EVAL_H

#if defined(NVTX_DISABLE)
#error "popcorn/eval.h needs NVTX: with NVTX_DISABLE, every profile would be empty"
#elif !defined(__has_include)
#include <nvtx3/nvToolsExt.h>
#elif __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#elif __has_include(<nvToolsExt.h>)
#include <nvToolsExt.h> /* before CUDA 10: link with -lnvToolsExt */
#else
#error "popcorn/eval.h needs NVTX: add the folder that holds nvtx3/nvToolsExt.h with -I"
#endif

#if defined(__CUDACC__) && !defined(PC_EVAL_CUDA)
#define PC_EVAL_CUDA
#endif
#ifdef PC_EVAL_CUDA
#include <cuda_runtime_api.h>
#endif

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The evaluator's exit statuses, besides 0. */
enum {
    PC_EVAL_CUDA_ERROR = 110,
    PC_EVAL_PIPE_ERROR = 111,
    PC_EVAL_WRONG_OUTPUT = 112,
    PC_EVAL_BAD_SPEC = 113
};

/* A shape, such as "rows: 128; layout: dense". Read it with the functions below. */
struct pc_eval_spec;

struct pc_eval_problem {
    /* Makes a shape's inputs and outputs. The other functions get what it returns. */
    void *(*set_up)(const struct pc_eval_spec *spec);
    /* Calls the submission. Only this is timed and profiled. */
    void (*run)(void *data);
    /* NULL if the output is right, else what is wrong with it. */
    const char *(*check)(void *data);
    /* May be NULL. */
    void (*tear_down)(void *data);
    /* May be NULL. Called before each run, to restore an input or to spoil the last output. */
    void (*reset)(void *data);
};

/* These two end the program with PC_EVAL_BAD_SPEC if the key is missing or of the wrong kind. */
static inline long long pc_eval_integer(const struct pc_eval_spec *spec, const char *key);
static inline const char *pc_eval_word(const struct pc_eval_spec *spec, const char *key);
static inline int pc_eval_has(const struct pc_eval_spec *spec, const char *key);
/* The shape's "seed", or 0, mixed with POPCORN_SEED when that is set. */
static inline unsigned long long pc_eval_seed(const struct pc_eval_spec *spec);
#ifdef PC_EVAL_CUDA
/* Ends the program with PC_EVAL_CUDA_ERROR unless the call succeeded. */
static inline void pc_eval_cuda(cudaError_t status);
#endif
/* Takes the arguments MODE CASES, and returns the exit status. */
static inline int pc_eval_main(int argc, char **argv, const struct pc_eval_problem *problem);

enum {
    PC_EVAL_LINE_ = 4096,
    PC_EVAL_KEYS_ = 64,
    PC_EVAL_LEAST_RUNS_ = 10,
    PC_EVAL_MOST_RUNS_ = 100
};

struct pc_eval_spec {
    char text[PC_EVAL_LINE_], pieces[PC_EVAL_LINE_];
    const char *keys[PC_EVAL_KEYS_], *values[PC_EVAL_KEYS_];
    int count;
};

/* Welford's running mean and sum of squared deviations, in nanoseconds. */
struct pc_eval_times_ {
    int runs;
    double mean, squares, best, worst;
};

struct pc_eval_state_ {
    const struct pc_eval_problem *problem;
    int fd, testing, ranked, profiling;
};

__attribute__((noreturn, format(printf, 2, 3))) static inline void
pc_eval_exit_(int status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(status);
}

static inline int pc_eval_has(const struct pc_eval_spec *spec, const char *key)
{
    for (int i = 0; i < spec->count; i++)
        if (strcmp(spec->keys[i], key) == 0)
            return 1;
    return 0;
}

static inline const char *pc_eval_word(const struct pc_eval_spec *spec, const char *key)
{
    for (int i = 0; i < spec->count; i++)
        if (strcmp(spec->keys[i], key) == 0)
            return spec->values[i];
    pc_eval_exit_(PC_EVAL_BAD_SPEC, "the shape '%s' has no '%s'", spec->text, key);
}

static inline int pc_eval_parse_integer_(const char *text, long long *value)
{
    char *end;

    errno = 0;
    *value = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

static inline long long pc_eval_integer(const struct pc_eval_spec *spec, const char *key)
{
    long long value;

    if (!pc_eval_parse_integer_(pc_eval_word(spec, key), &value))
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "'%s' in the shape '%s' is not an integer", key,
                      spec->text);
    return value;
}

static inline unsigned long long pc_eval_seed(const struct pc_eval_spec *spec)
{
    const char *text = getenv("POPCORN_SEED");
    long long own = pc_eval_has(spec, "seed") ? pc_eval_integer(spec, "seed") : 0, mix = 0;

    if (text && *text && !pc_eval_parse_integer_(text, &mix))
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "POPCORN_SEED is not an integer");
    return (unsigned long long)own ^ (unsigned long long)mix * 0x9e3779b97f4a7c15ULL;
}

static inline char *pc_eval_trim_(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

static inline void pc_eval_split_(struct pc_eval_spec *spec)
{
    memcpy(spec->pieces, spec->text, sizeof spec->pieces);
    spec->count = 0;
    for (char *piece = spec->pieces, *next; *piece; piece = next) {
        char *end = piece + strcspn(piece, ";");

        next = *end ? end + 1 : end;
        *end = '\0';

        char *colon = strchr(piece, ':');
        if (!colon || spec->count == PC_EVAL_KEYS_)
            pc_eval_exit_(PC_EVAL_BAD_SPEC, "'%s' is not a shape such as 'n: 32; seed: 1'",
                          spec->text);
        *colon = '\0';
        spec->keys[spec->count] = pc_eval_trim_(piece);
        spec->values[spec->count++] = pc_eval_trim_(colon + 1);
    }
}

/* Reads the next line that is not blank, and returns 0 at the end. */
static inline int pc_eval_read_(FILE *cases, struct pc_eval_spec *spec)
{
    char line[PC_EVAL_LINE_];

    while (fgets(line, sizeof line, cases)) {
        if (!strchr(line, '\n') && !feof(cases))
            pc_eval_exit_(PC_EVAL_BAD_SPEC, "a shape is over %d bytes, or not text",
                          PC_EVAL_LINE_ - 2);

        const char *text = pc_eval_trim_(strncmp(line, "\xef\xbb\xbf", 3) == 0 ? line + 3 : line);
        if (*text) {
            memcpy(spec->text, text, strlen(text) + 1);
            pc_eval_split_(spec);
            return 1;
        }
    }
    if (ferror(cases))
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "cannot read the shapes: %s", strerror(errno));
    return 0;
}

static inline void pc_eval_write_(const struct pc_eval_state_ *state, const char *text, size_t size)
{
    while (size > 0) {
        ssize_t written = write(state->fd, text, size);

        if (written < 0 && errno != EINTR)
            pc_eval_exit_(PC_EVAL_PIPE_ERROR, "cannot write to POPCORN_FD: %s", strerror(errno));
        text += written > 0 ? written : 0;
        size -= written > 0 ? (size_t)written : 0;
    }
}

/* Writes one line at once, so that a crash keeps it. A line break in it becomes \n. */
__attribute__((format(printf, 2, 3))) static inline void
pc_eval_report_(const struct pc_eval_state_ *state, const char *format, ...)
{
    char text[2 * PC_EVAL_LINE_];
    const char *rest = text, *line_end;
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (; (line_end = strpbrk(rest, "\r\n")) != NULL; rest = line_end + 1) {
        pc_eval_write_(state, rest, (size_t)(line_end - rest));
        pc_eval_write_(state, "\\n", *line_end == '\n' ? 2 : 0);
    }
    pc_eval_write_(state, rest, strlen(rest));
    pc_eval_write_(state, "\n", 1);
}

#ifdef PC_EVAL_CUDA

static inline void pc_eval_cuda(cudaError_t status)
{
    if (status != cudaSuccess)
        pc_eval_exit_(PC_EVAL_CUDA_ERROR, "CUDA error: %s", cudaGetErrorString(status));
}

static inline void pc_eval_wait_(void)
{
    pc_eval_cuda(cudaGetLastError());
    pc_eval_cuda(cudaDeviceSynchronize());
}

/* Overwriting the cache also keeps the GPU busy while the launch is queued, which hides that cost.
 */
static inline double pc_eval_time_(const struct pc_eval_problem *problem, void *data)
{
    static void *filler;
    static size_t filler_size;
    static cudaEvent_t start, stop;
    float milliseconds;

    if (!filler) {
        int device, cache_size;

        pc_eval_cuda(cudaGetDevice(&device));
        pc_eval_cuda(cudaDeviceGetAttribute(&cache_size, cudaDevAttrL2CacheSize, device));
        filler_size = 2 * (size_t)cache_size + 1;
        pc_eval_cuda(cudaMalloc(&filler, filler_size));
        pc_eval_cuda(cudaEventCreate(&start));
        pc_eval_cuda(cudaEventCreate(&stop));
    }
    pc_eval_cuda(cudaMemsetAsync(filler, 0, filler_size, 0));
    pc_eval_cuda(cudaEventRecord(start, 0));
    problem->run(data);
    pc_eval_cuda(cudaEventRecord(stop, 0));
    pc_eval_wait_();
    pc_eval_cuda(cudaEventElapsedTime(&milliseconds, start, stop));
    return (double)milliseconds * 1e6;
}

#else

static inline void pc_eval_wait_(void)
{
}

/* Strict ISO C hides the monotonic clock. */
static inline struct timespec pc_eval_now_(void)
{
    struct timespec now;

#ifdef CLOCK_MONOTONIC
    clock_gettime(CLOCK_MONOTONIC, &now);
#else
    timespec_get(&now, TIME_UTC);
#endif
    return now;
}

static inline double pc_eval_time_(const struct pc_eval_problem *problem, void *data)
{
    struct timespec start = pc_eval_now_();

    problem->run(data);

    struct timespec stop = pc_eval_now_();
    return (double)(stop.tv_sec - start.tv_sec) * 1e9 + (double)(stop.tv_nsec - start.tv_nsec);
}

#endif

static inline void pc_eval_prepare_(const struct pc_eval_problem *problem, void *data)
{
    if (problem->reset)
        problem->reset(data);
    pc_eval_wait_();
}

static inline double pc_eval_deviation_(const struct pc_eval_times_ *times)
{
    return sqrt(times->squares / (times->runs - 1));
}

static inline void pc_eval_add_time_(struct pc_eval_times_ *times, double time)
{
    double distance = time - times->mean;

    times->mean += distance / ++times->runs;
    times->squares += distance * (time - times->mean);
    times->best = fmin(times->best, time);
    times->worst = fmax(times->worst, time);
}

/* Enough is a standard error of 0.1%, or 10 s in all for a slow kernel. */
static inline int pc_eval_has_enough_(const struct pc_eval_times_ *times)
{
    return times->runs == PC_EVAL_MOST_RUNS_ ||
           (times->runs >= 3 && times->mean * times->runs > 1e10) ||
           (times->runs >= PC_EVAL_LEAST_RUNS_ &&
            pc_eval_deviation_(times) / sqrt(times->runs) < times->mean / 1000);
}

/* Returns what went wrong, or NULL. A ranked run checks the output of every launch. */
static inline const char *pc_eval_benchmark_(const struct pc_eval_state_ *state, const char *key,
                                             void *data)
{
    struct pc_eval_times_ times = {0, 0, 0, HUGE_VAL, 0};
    const char *error = NULL;

    while (!error && !pc_eval_has_enough_(&times)) {
        pc_eval_prepare_(state->problem, data);
        pc_eval_add_time_(&times, pc_eval_time_(state->problem, data));
        error = state->ranked ? state->problem->check(data) : NULL;
    }
    if (error)
        return error;
    pc_eval_report_(state, "%s.runs: %d", key, times.runs);
    pc_eval_report_(state, "%s.mean: %.17g", key, times.mean);
    pc_eval_report_(state, "%s.std: %.17g", key, pc_eval_deviation_(&times));
    pc_eval_report_(state, "%s.err: %.17g", key, pc_eval_deviation_(&times) / sqrt(times.runs));
    pc_eval_report_(state, "%s.best: %.17g", key, times.best);
    pc_eval_report_(state, "%s.worst: %.17g", key, times.worst);
    return NULL;
}

/* Returns whether the shape passed. */
static inline int pc_eval_shape_(const struct pc_eval_state_ *state, const char *key,
                                 const struct pc_eval_spec *spec)
{
    const struct pc_eval_problem *problem = state->problem;

    pc_eval_report_(state, "%s.spec: %s", key, spec->text);

    void *data = problem->set_up(spec);
    pc_eval_prepare_(problem, data);
    nvtxRangePushA("custom_kernel");
    problem->run(data);
    pc_eval_wait_();
    nvtxRangePop();

    const char *error = problem->check(data);
    if (!error && !state->testing && !state->profiling)
        error = pc_eval_benchmark_(state, key, data);
    if (error || state->testing)
        pc_eval_report_(state, "%s.status: %s", key, error ? "fail" : "pass");
    if (error)
        pc_eval_report_(state, "%s.error: %s", key, error);
    if (problem->tear_down)
        problem->tear_down(data);
    return !error;
}

static inline struct pc_eval_state_ pc_eval_start_(const char *mode,
                                                   const struct pc_eval_problem *problem)
{
    const char *fd = getenv("POPCORN_FD"), *ncu = getenv("POPCORN_NCU");
    int profile = strcmp(mode, "profile") == 0;
    struct pc_eval_state_ state = {problem, -1, strcmp(mode, "test") == 0,
                                   strcmp(mode, "leaderboard") == 0,
                                   profile || (ncu && *ncu && strcmp(ncu, "0") != 0)};
    long long number;

    if (!state.testing && !state.ranked && !profile && strcmp(mode, "benchmark") != 0)
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "the mode must be test, benchmark, leaderboard or profile");
    if (!fd || !pc_eval_parse_integer_(fd, &number) || number < 0 || number > INT_MAX)
        pc_eval_exit_(PC_EVAL_PIPE_ERROR, "POPCORN_FD must name a descriptor; 1 prints the report");
    state.fd = (int)number;
    return state;
}

static inline int pc_eval_main(int argc, char **argv, const struct pc_eval_problem *problem)
{
    if (argc != 3)
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "usage: POPCORN_FD=1 %s MODE CASES",
                      argc ? argv[0] : "eval");

    struct pc_eval_state_ state = pc_eval_start_(argv[1], problem);
    const char *kind = state.testing ? "test" : "benchmark";
    FILE *cases = fopen(argv[2], "r");
    struct pc_eval_spec spec;
    int count = 0, passed = 1;
    char key[32];

    if (!cases)
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "cannot open '%s': %s", argv[2], strerror(errno));
    while (pc_eval_read_(cases, &spec))
        count++;
    if (count == 0 || fseek(cases, 0, SEEK_SET) != 0)
        pc_eval_exit_(PC_EVAL_BAD_SPEC, "'%s' must be a file with a shape on each line", argv[2]);
    pc_eval_report_(&state, "%s-count: %d", kind, count);
    for (int index = 0; pc_eval_read_(cases, &spec); index++) {
        snprintf(key, sizeof key, "%s.%d", kind, index);
        passed &= pc_eval_shape_(&state, key, &spec);
    }
    fclose(cases);
    pc_eval_report_(&state, "check: %s", passed ? "pass" : "fail");
    return passed ? 0 : PC_EVAL_WRONG_OUTPUT;
}

#endif
