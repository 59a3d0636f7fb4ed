#include "render/loop/pairing.h"

#include <math.h>

#include "base/text.h"
#include "render/page/units.h"

struct pc_short_text pc_interval_text(const struct pc_interval *interval)
{
    double factor = fmax(interval->ratio, 1 / interval->ratio);
    double share = (interval->high - interval->low) / 2 / interval->ratio;
    double percent = 100 * fabs(interval->ratio - 1), margin = 100 * interval->ratio * share;
    const char *way = interval->ratio < 1 ? "faster" : "slower";
    struct pc_short_text out;

    if (factor >= PC_LARGE_FACTOR)
        pc_format(out.text, sizeof out.text, "%.2fx %s, ±%.2f", factor, way,
                  fmax(factor * share, 0.01));
    else if (interval->is_significant)
        pc_format(out.text, sizeof out.text, "%.1f%% %s, ±%.1f", percent, way, margin);
    else
        pc_format(out.text, sizeof out.text, "%+.1f%%, ±%.1f", 100 * (interval->ratio - 1), margin);
    return out;
}

static void write_interval(struct pc_jsonw *w, const struct pc_interval *interval)
{
    pc_jsonw_number(w, "ratio", interval->ratio);
    pc_jsonw_number(w, "low", interval->low);
    pc_jsonw_number(w, "high", interval->high);
    pc_jsonw_bool(w, "significant", interval->is_significant);
    pc_jsonw_number(w, "pairs", interval->pairs);
}

void pc_pairing_json(struct pc_jsonw *w, const struct pc_pairing *pairing,
                     const struct pc_interval *score)
{
    pc_jsonw_text(w, "not_paired", pairing->obstacle);
    if (pairing->count == 0) {
        pc_jsonw_text(w, "paired", NULL);
        return;
    }
    pc_jsonw_object(w, "paired");
    write_interval(w, score);
    pc_jsonw_array(w, "benchmarks");
    for (size_t i = 0; i < pairing->count; i++) {
        const struct pc_interval interval = pc_paired_shape_interval(&pairing->shapes[i]);

        pc_jsonw_object(w, NULL);
        pc_jsonw_number(w, "index", pairing->shapes[i].index);
        write_interval(w, &interval);
        pc_jsonw_object_end(w);
    }
    pc_jsonw_array_end(w);
    pc_jsonw_object_end(w);
}
