#include "analysis/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct suffix {
    const char *text;
    double factor;
};

/* NAN unless a plain decimal number is next. Moves past it and the spaces around it. */
static double take_number(const char **cursor)
{
    const char *start = *cursor + strspn(*cursor, " ");
    char *end;

    if (!isdigit((unsigned char)*start) && *start != '.')
        return NAN;
    double value = strtod(start, &end);
    if (end == start || strspn(start, "0123456789.eE+-") < (size_t)(end - start))
        return NAN;
    *cursor = end + strspn(end, " ");
    return value;
}

static double take_power(const char **cursor)
{
    double base = take_number(cursor);
    size_t sign = **cursor == '^' ? 1 : pc_starts_with(*cursor, "**") ? 2 : 0;

    if (sign == 0)
        return base;
    *cursor += sign;
    double exponent = take_number(cursor);
    return isnan(base) || isnan(exponent) ? NAN : pow(base, exponent);
}

/* "FLOPs" and "FLOPS" are both written for a count and for a rate. Bytes are never "b". */
static bool is_unit(const char *text, const char *unit)
{
    return !*text || pc_equal(text, unit) ||
           (pc_starts_with(unit, "FLOP") && (pc_equal(text, "FLOPs") || pc_equal(text, "FLOPS")));
}

int pc_parse_amount(double *out, const char *text, const char *unit, const char *option,
                    struct pc_error *err)
{
    static const struct suffix prefixes[] = {
        {"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
        {"P", 1e15}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40},
    };
    const char *rest = text;
    double value = take_power(&rest);

    while (*rest == '*') {
        rest++;
        value *= take_power(&rest);
    }
    for (size_t i = 0; i < PC_COUNT(prefixes); i++) {
        *out = value * prefixes[i].factor;
        if (isfinite(*out) && pc_starts_with(rest, prefixes[i].text) &&
            is_unit(rest + strlen(prefixes[i].text), unit))
            return 0;
    }
    pc_error_set(err, PC_EUSAGE, "%s cannot be '%s'", option, text);
    return pc_hint(err, "give a number such as 1.5e9, 1.5G%s or '2*4096^3'", unit);
}

int pc_parse_duration(double *ns, const char *text, const char *option, struct pc_error *err)
{
    /* The micro sign, and the Greek letter that looks the same. */
    static const struct suffix units[] = {
        {"ns", 1},   {"us", 1e3}, {"\xc2\xb5s", 1e3}, {"\xce\xbcs", 1e3},
        {"ms", 1e6}, {"s", 1e9},  {"", 1e9},
    };
    const char *rest = text;
    double value = take_number(&rest);

    for (size_t i = 0; i < PC_COUNT(units); i++) {
        *ns = value * units[i].factor;
        if (pc_equal(rest, units[i].text) && isfinite(*ns) && *ns > 0)
            return 0;
    }
    pc_error_set(err, PC_EUSAGE, "%s cannot be '%s'", option, text);
    return pc_hint(err, "give a time above zero, such as 75us, 1.2ms or 0.5s");
}
