#include <math.h>

#include "base/amounts.h"
#include "render/loop/tuning.h"
#include "render/page/html.h"

enum {
    WIDTH = 340,
    HEIGHT = 190,
    LEFT = 58,
    TOP = 22,
    BOTTOM = 166,
    MOST_LABELS = 8,
    GRID_LINES = 4
};

/* Times are on a logarithmic scale, with the fastest at the bottom. */
struct scale {
    double low, high;
};

static double y_of(struct scale scale, double ns)
{
    return BOTTOM - (BOTTOM - TOP) * log(ns / scale.low) / log(scale.high / scale.low);
}

static double x_of(const struct pc_knob *knob, double choice)
{
    return LEFT + (WIDTH - LEFT) * (choice + 0.5) / (double)knob->value_count;
}

static void draw_axes(struct pc_term *term, const struct pc_knob *knob, struct scale scale)
{
    size_t stride = (knob->value_count + MOST_LABELS - 1) / MOST_LABELS;

    pc_print(term, "<text class=name x=%d y=12>", (LEFT + WIDTH) / 2);
    pc_html_text(term, knob->name);
    pc_print(term, "</text>");
    for (int i = 0; i < GRID_LINES; i++) {
        double ns = scale.low * pow(scale.high / scale.low, i / (GRID_LINES - 1.0)),
               y = y_of(scale, ns);

        pc_print(term,
                 "<path class=grid d=\"M%d %.1fH%d\"/><text text-anchor=end x=%d y=%.1f>%s</text>",
                 LEFT, y, WIDTH, LEFT - 6, y + 4, pc_duration_text(ns).text);
    }
    for (size_t i = 0; i < knob->value_count; i += stride) {
        pc_print(term, "<text text-anchor=middle x=%.1f y=%d>", x_of(knob, (double)i), HEIGHT - 6);
        pc_html_text(term, knob->values[i]);
        pc_print(term, "</text>");
    }
}

static void draw_variants(struct pc_term *term, const struct pc_tuning *tuning, size_t knob,
                          struct scale scale, struct pc_arena *arena)
{
    /* The slowest first, so that the winner is on top; neighbours in rank are moved apart. */
    for (size_t i = tuning->count; i-- > 0;) {
        const struct pc_variant *variant = tuning->variants[i];
        double shift = 0.12 * (double)((i + 1) % 3) - 0.12;

        if (!pc_variant_is_ok(variant))
            continue;
        pc_print(term, "<circle class=\"%s\" r=%d cx=%.1f cy=%.1f><title>",
                 variant == tuning->best ? "winner" : "", variant == tuning->best ? 6 : 4,
                 x_of(&tuning->space->knobs[knob], variant->point.choices[knob] + shift),
                 y_of(scale, variant->time_ns));
        pc_html_text(term, pc_point_text(arena, tuning->space, &variant->point));
        pc_print(term, ": %s</title></circle>", pc_duration_text(variant->time_ns).text);
    }
}

void pc_tuning_plot(struct pc_term *term, const struct pc_tuning *tuning, struct pc_arena *arena)
{
    double original_ns = tuning->original ? tuning->original->time_ns : NAN;
    struct scale scale = {original_ns, original_ns};

    for (size_t i = 0; i < tuning->count; i++)
        scale = (struct scale){fmin(scale.low, tuning->variants[i]->time_ns),
                               fmax(scale.high, tuning->variants[i]->time_ns)};
    scale.high = fmax(scale.high, scale.low * 1.1);
    pc_print(term, "<div class=columns>\n");
    for (size_t knob = 0; knob < tuning->space->knob_count; knob++) {
        pc_print(term, "<svg viewBox=\"0 0 %d %d\" role=img>", WIDTH, HEIGHT);
        draw_axes(term, &tuning->space->knobs[knob], scale);
        if (!isnan(original_ns))
            pc_print(term, "<path class=ceiling stroke-dasharray=\"4 3\" d=\"M%d %.1fH%d\"/>", LEFT,
                     y_of(scale, original_ns), WIDTH);
        draw_variants(term, tuning, knob, scale, arena);
        pc_print(term, "</svg>\n");
    }
    pc_print(term, "</div>\n<p class=note>A dot is a variant, and the large one is the winner. The "
                   "dashed line is the original.</p>\n");
}
