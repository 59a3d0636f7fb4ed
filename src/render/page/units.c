#include "render/page/units.h"

#include <math.h>
#include <string.h>

#define NEGLIGIBLE 0.0005
#define SLIGHT 0.01
/* From here on, "times" reads better than a percentage. */
#define HUGE_FACTOR 10

struct pc_short_text pc_span_text(double seconds)
{
    struct pc_short_text out;
    long long whole = (long long)fmin(fmax(seconds, 0), 1e15);

    if (whole < 60)
        pc_format(out.text, sizeof out.text, "%lld s", whole);
    else if (whole < 3600)
        pc_format(out.text, sizeof out.text, "%lld min %lld s", whole / 60, whole % 60);
    else if (whole < 2 * 86400)
        pc_format(out.text, sizeof out.text, "%lld h %lld min", whole / 3600, whole / 60 % 60);
    else
        pc_format(out.text, sizeof out.text, "%lld days", whole / 86400);
    return out;
}

struct pc_short_text pc_figure_text(double value)
{
    struct pc_short_text out = {"-"};

    if (fabs(value) >= 100 && fabs(value) < 1e15)
        pc_format(out.text, sizeof out.text, "%.0f", value);
    else if (isfinite(value))
        pc_format(out.text, sizeof out.text, "%.3g", value);
    return out;
}

struct pc_short_text pc_bar_text(double share, int columns)
{
    struct pc_short_text out = {""};
    long halves = share > 0 ? lround(fmin(share, 1) * columns * 2) : 0;

    for (int column = 0; column < columns; column++, halves -= 2) {
        size_t used = strlen(out.text);

        pc_copy(out.text + used, sizeof out.text - used, halves > 1 ? "█" : halves > 0 ? "▌" : "·");
    }
    return out;
}

/* A fall that leaves something is never rounded to 100%. */
static struct pc_short_text size_of_change(double ratio)
{
    double percent = 100 * fabs(ratio - 1);
    bool nearly_all = ratio > 0 && ratio < SLIGHT;
    struct pc_short_text out;

    pc_format(out.text, sizeof out.text, "%.*f%%", percent < 9.95 || nearly_all,
              nearly_all ? fmin(percent, 99.9) : percent);
    return out;
}

struct pc_short_text pc_change_text(double ratio)
{
    struct pc_short_text out = {"-"};

    if (isinf(ratio))
        pc_copy(out.text, sizeof out.text, "from 0");
    else if (ratio >= HUGE_FACTOR)
        pc_format(out.text, sizeof out.text, "×%s", pc_figure_text(ratio).text);
    else if (fabs(ratio - 1) < NEGLIGIBLE)
        pc_copy(out.text, sizeof out.text, "0%");
    else if (!isnan(ratio))
        pc_format(out.text, sizeof out.text, "%c%s", ratio < 1 ? '-' : '+',
                  size_of_change(ratio).text);
    return out;
}

struct pc_short_text pc_speedup_text(double ratio)
{
    const char *way = ratio < 1 ? "faster" : "slower";
    double factor = ratio < 1 ? 1 / ratio : ratio;
    struct pc_short_text out = {"-"};

    if (!(ratio > 0) || !isfinite(factor))
        return out;
    if (fabs(ratio - 1) < NEGLIGIBLE)
        pc_copy(out.text, sizeof out.text, "no change");
    else if (factor >= PC_LARGE_FACTOR)
        pc_format(out.text, sizeof out.text, "%sx %s", pc_figure_text(factor).text, way);
    else
        pc_format(out.text, sizeof out.text, "%s %s", size_of_change(ratio).text, way);
    return out;
}

enum pc_style pc_speedup_style(double ratio)
{
    return ratio < 1 - SLIGHT ? PC_GREEN : ratio > 1 + SLIGHT ? PC_RED : PC_PLAIN;
}

struct pc_short_text pc_timing_text(double ns, double err_ns)
{
    struct pc_short_text out = pc_duration_text(ns);

    if (ns > 0 && err_ns > 0)
        pc_format(out.text, sizeof out.text, "%s ± %.*f%%", pc_duration_text(ns).text,
                  err_ns / ns < 0.001 ? 2 : 1, 100 * err_ns / ns);
    return out;
}

const char *pc_noise_text(struct pc_arena *arena, const struct pc_noise *noise)
{
    const char *basis = "by default; repeats refine it";

    if (noise->repeats > 0)
        basis = pc_arena_printf(arena, "from %zu repeat%s", noise->repeats,
                                noise->repeats == 1 ? "" : "s");
    return pc_arena_printf(arena,
                           "Runs of the same code differ by about %.1f%% (%s), so a change under "
                           "%.1f%% is taken for noise.",
                           100 * pc_noise_spread(noise), basis,
                           100 * expm1(pc_noise_threshold(noise, 0, 1)));
}
