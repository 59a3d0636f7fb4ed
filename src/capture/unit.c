#include "capture/unit.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

struct metric_name {
    const char *base, *words, *suffix; /* in unit__some_words.sum.per_second; no dot in `suffix` */
    size_t base_size;
};

static struct metric_name split(const char *name)
{
    const char *marker = strstr(name, "__"), *base = marker ? marker : name;

    /* A time series has a prefix: "pmsampling:" or "TPC.TriageCompute.". */
    while (base > name && base[-1] != ':' && base[-1] != '.')
        base--;

    size_t size = strcspn(base, ".");
    return (struct metric_name){.base = base,
                                .base_size = size,
                                .words = marker ? marker + 2 : base,
                                .suffix = base + size + (base[size] == '.')};
}

static bool has_word(const struct metric_name *name, const char *word)
{
    size_t size = strlen(word);

    for (const char *at = name->words; (at = strstr(at, word)) && at < name->base + name->base_size;
         at++)
        if ((at == name->words || at[-1] == '_') && strchr("_.", at[size]))
            return true;
    return false;
}

static const char *launch_unit(const char *words)
{
    static const char *const units[][2] = {
        {"registers_per_thread", "register/thread"},
        {"shared_mem_per_block", "byte/block"},
        {"shared_mem_config_size", "byte"},
        {"persisting_l2_cache_size", "byte"},
        {"occupancy_limit_", "block"},
        {"block_dim_", "block"},
        {"cluster_max_potential_size", "block"},
        {"cluster_max_active", "cluster"},
        {"thread_count", "thread"},
        {"sm_count", "SM"},
    };

    for (size_t i = 0; i < PC_COUNT(units); i++)
        if (pc_starts_with(words, units[i][0]))
            return units[i][1];
    return "";
}

static const char *counter_unit(const struct metric_name *name)
{
    static const struct {
        const char *word, *total, *per_second, *per_cycle;
    } counters[] = {
        {"t_requests", "request", "request/s", "request/cycle"},
        {"bytes", "byte", "byte/s", "byte/cycle"},
        {"sectors", "sector", "sector/s", "sector/cycle"},
        {"cycles", "cycle", "hz", "cycle"},
        {"inst", "inst", "inst/s", "inst/cycle"},
        {"warps", "warp", "warp/s", "warp"},
    };

    /* Of all requests, ncu gives a unit only to the L2 cache's. */
    for (size_t i = pc_starts_with(name->base, "lts__") ? 0 : 1; i < PC_COUNT(counters); i++) {
        if (!has_word(name, counters[i].word))
            continue;
        if (strstr(name->suffix, "per_second"))
            return counters[i].per_second;
        if (strstr(name->suffix, "per_cycle_") || pc_ends_with(name->suffix, "peak_sustained"))
            return counters[i].per_cycle;
        return counters[i].total;
    }
    return "";
}

const char *pc_unit_of_metric(const char *metric)
{
    struct metric_name name = split(metric);

    if (pc_starts_with(name.base, "device__"))
        return "";
    if (strstr(name.suffix, "pct") || strstr(name.base, "_pct.") || pc_ends_with(name.base, "_pct"))
        return "%";
    if (pc_starts_with(name.base, "launch__"))
        return launch_unit(name.words);
    if (strstr(name.base, "time_duration") || strstr(name.base, "__time_active") ||
        pc_ends_with(name.base, "interval_time"))
        return "ns";
    if (strstr(name.base, "pcsamp_warps"))
        return "warp";
    if (strstr(name.base, "average_warp"))
        return strstr(name.base, "issue_stalled") ? "inst" : "cycle";
    if (strstr(name.base, "avg_thread_"))
        return "thread";
    if (strstr(name.base, "branch_targets_threads"))
        return "branches";
    if (strstr(name.base, "bytes_per_sector"))
        return "byte/sector";
    if (pc_ends_with(name.suffix, "ratio") || has_word(&name, "wavefronts") ||
        has_word(&name, "conflicts"))
        return "";
    return counter_unit(&name);
}

/* One side of a quotient. */
static struct pc_unit simple_unit(const char *text)
{
    static const struct {
        const char *text;
        int exponent;
    } times[] = {{"ns", 0},   {"nsecond", 0},   {"nsec", 0},      {"us", 3}, {"usecond", 3},
                 {"usec", 3}, {"\xc2\xb5s", 3}, {"\xce\xbcs", 3}, {"ms", 6}, {"msecond", 6},
                 {"msec", 6}, {"s", 9},         {"second", 9},    {"sec", 9}};
    static const char *const scaled[][2] = {
        {"byte", "byte"},      {"bytes", "byte"},  {"B", "byte"},    {"iB", "byte"},
        {"hz", "hz"},          {"cycle", "cycle"}, {"inst", "inst"}, {"sector", "sector"},
        {"sectors", "sector"}, {"Bps", "byte/s"}};
    static const char prefixes[] = "KMGTP";
    const char *prefix = *text ? strchr(prefixes, *text == 'k' ? 'K' : *text) : NULL;
    const char *rest = text + (prefix != NULL);
    struct pc_unit unit = {0};

    for (size_t i = 0; i < PC_COUNT(times); i++)
        if (strcasecmp(text, times[i].text) == 0)
            return (struct pc_unit){.base = "ns", .exponent = times[i].exponent};
    for (size_t i = 0; i < PC_COUNT(scaled); i++) {
        if (strcasecmp(rest, scaled[i][0]) != 0)
            continue;

        int power = prefix ? (int)(prefix - prefixes) + 1 : 0;
        if (strcasecmp(rest, "iB") == 0)
            unit.binary_exponent = power;
        else
            unit.exponent = 3 * power;
        text = scaled[i][1];
        break;
    }
    pc_copy(unit.base, sizeof unit.base, text);
    return unit;
}

struct pc_unit pc_unit_parse(const char *text, size_t size)
{
    struct pc_unit unit = {0};
    char copy[sizeof unit.base];

    pc_format(copy, sizeof copy, "%.*s", (int)(size < sizeof copy ? size : sizeof copy), text);

    char *slash = strchr(copy, '/');
    if (!slash)
        return simple_unit(strcmp(copy, "-") == 0 ? "" : copy);
    *slash = '\0';

    struct pc_unit above = simple_unit(copy), below = simple_unit(slash + 1);
    bool is_rate = strcmp(below.base, "ns") == 0;
    unit.exponent = above.exponent - below.exponent + (is_rate ? 9 : 0);
    unit.binary_exponent = above.binary_exponent - below.binary_exponent;
    if (is_rate && strcmp(above.base, "cycle") == 0)
        pc_copy(unit.base, sizeof unit.base, "hz");
    else
        pc_format(unit.base, sizeof unit.base, "%s/%s", above.base, is_rate ? "s" : below.base);
    return unit;
}
