#include "analysis/values/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "job/shape.h"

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

/* Arithmetic that is being read. Any fault makes the value NAN. */
struct formula {
    const char *at;
    const char *unit, *spec;
    int depth;
    char unknown[64]; /* the first name that the spec gives no number for */
};

static bool take(struct formula *formula, const char *sign)
{
    formula->at += strspn(formula->at, " ");
    if (!pc_starts_with(formula->at, sign))
        return false;
    formula->at += strlen(sign);
    return true;
}

static size_t name_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* "FLOPs" and "FLOPS" are both written for a count and for a rate. Bytes are never "b". */
static bool is_unit(const char *text, const char *unit)
{
    return !*text || pc_equal(text, unit) ||
           (pc_starts_with(unit, "FLOP") && (pc_equal(text, "FLOPs") || pc_equal(text, "FLOPS")));
}

/* The factor of "G", "MiB" or "TFLOP/s" if that is next, else 1. */
static double take_prefix(struct formula *formula)
{
    static const struct suffix prefixes[] = {
        {"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},     {"T", 1e12},
        {"P", 1e15}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40},
    };
    size_t length = name_length(formula->at);
    char word[16];

    if (pc_ends_with(formula->unit, "/s") && pc_starts_with(formula->at + length, "/s"))
        length += 2;
    if (!pc_format(word, sizeof word, "%.*s", (int)length, formula->at))
        return 1;
    /* With a shape's keys about, "2k" could as well mean 2*k. */
    if (formula->spec && !isnan(pc_spec_number(formula->spec, word)))
        return NAN;
    for (size_t i = 0; i < PC_COUNT(prefixes); i++)
        if (pc_starts_with(word, prefixes[i].text) &&
            is_unit(word + strlen(prefixes[i].text), formula->unit)) {
            formula->at += length;
            return prefixes[i].factor;
        }
    return 1;
}

static double take_key(struct formula *formula)
{
    char key[sizeof formula->unknown];
    size_t length = name_length(formula->at);

    pc_format(key, sizeof key, "%.*s", (int)length, formula->at);
    formula->at += length;

    double value = pc_spec_number(formula->spec, key);
    if (isnan(value) && !formula->unknown[0])
        pc_copy(formula->unknown, sizeof formula->unknown, key);
    return value;
}

static double take_sum(struct formula *formula);

static double take_operand(struct formula *formula)
{
    if (take(formula, "(")) {
        double value = take_sum(formula);

        return take(formula, ")") ? value : NAN;
    }
    if (formula->spec && (isalpha((unsigned char)*formula->at) || *formula->at == '_'))
        return take_key(formula);
    return take_number(&formula->at);
}

static double take_power(struct formula *formula)
{
    enum { DEEPEST = 64 };

    if (formula->depth == DEEPEST)
        return NAN;
    formula->depth++;

    double value = take_operand(formula);
    if (take(formula, "^") || take(formula, "**")) {
        double exponent = take_power(formula);

        value = isnan(value + exponent) ? NAN : pow(value, exponent);
    }
    formula->depth--;
    return value;
}

/* A prefix belongs to a whole power: 2^10k is 1,024,000. */
static double take_factor(struct formula *formula)
{
    double value = take_power(formula);

    return value * take_prefix(formula);
}

static double take_product(struct formula *formula)
{
    double value = take_factor(formula);

    for (;;) {
        if (take(formula, "*"))
            value *= take_factor(formula);
        else if (take(formula, "/"))
            value /= take_factor(formula);
        else
            return value;
    }
}

static double take_sum(struct formula *formula)
{
    double value = take_product(formula);

    for (;;) {
        if (take(formula, "+"))
            value += take_product(formula);
        else if (take(formula, "-"))
            value -= take_product(formula);
        else
            return value;
    }
}

int pc_parse_formula(double *out, const struct pc_formula *asked, const char *spec,
                     struct pc_error *err)
{
    struct formula formula = {.at = asked->text, .unit = asked->unit, .spec = spec};

    *out = take_sum(&formula);
    if (!*formula.at && isfinite(*out) && *out >= 0)
        return 0;
    if (formula.unknown[0])
        return pc_fail(err, PC_EUSAGE, "%s uses '%s', which is not a number in the shape '%s'",
                       asked->option, formula.unknown, spec);
    pc_error_set(err, PC_EUSAGE, "%s cannot be '%s'", asked->option, asked->text);
    if (spec)
        return pc_hint(
            err,
            "use the keys of '%s', numbers and + - * / ^ ( ), for a finite result of 0 or more",
            spec);
    return pc_hint(err, "give a number such as 1.5e9, 1.5G%s or '2*4096^3'", asked->unit);
}

int pc_parse_amount(double *out, const char *text, const char *unit, const char *option,
                    struct pc_error *err)
{
    return pc_parse_formula(out, &(struct pc_formula){text, unit, option}, NULL, err);
}

int pc_parse_peak(double *out, const char *text, const char *unit, const char *option,
                  struct pc_error *err)
{
    if (!text)
        return 0;
    if (pc_parse_amount(out, text, unit, option, err) < 0)
        return -1;
    /* A datasheet's "989" or "3350" is in units of 10^12 or 10^9. */
    if (*out >= 1e6)
        return 0;
    pc_error_set(err, PC_EUSAGE, "%s '%s' is too low for a GPU: it is in %s", option, text, unit);
    return pc_hint(err, "add a prefix, as in 989T or 3350G");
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
