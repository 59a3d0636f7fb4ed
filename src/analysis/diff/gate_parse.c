#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/diff/gate.h"
#include "analysis/values/quantity.h"
#include "base/text.h"

#define EXAMPLES "'duration>+5%%', 'duration>120us', 'registers>+8' or 'occupancy<50%%'"

enum { LONGEST_RULE = 400 };

static bool parse_size(struct pc_gate *gate, char *text)
{
    const char *bytes = pc_ends_with(text, "B/s") ? "B/s" : "B";
    struct pc_error ignored;

    if (!*text || !strchr("0123456789.", *text))
        return false;
    if (pc_ends_with(text, "%")) {
        text[strlen(text) - 1] = '\0';
        gate->unit = "%";
        return pc_parse_double(pc_trim(text), &gate->bound);
    }
    if (pc_ends_with(text, "s") && !pc_ends_with(text, bytes)) {
        gate->unit = "ns";
        return pc_parse_duration(&gate->bound, text, "", &ignored) == 0;
    }
    gate->unit = !pc_ends_with(text, bytes) ? "" : bytes[1] ? "byte/s" : "byte";
    return pc_parse_amount(&gate->bound, text, bytes, "", &ignored) == 0;
}

static bool parse_bound(struct pc_gate *gate, char *text)
{
    bool falls = *text == '-', has_sign = falls || *text == '+';

    if (!parse_size(gate, pc_trim(text + has_sign)))
        return false;
    if (falls)
        gate->bound = -gate->bound;
    gate->kind = has_sign ? PC_BOUND_ON_DIFFERENCE : PC_BOUND_ON_VALUE;
    if (has_sign && pc_equal(gate->unit, "%")) {
        gate->kind = PC_BOUND_ON_PERCENTAGE;
        gate->unit = "";
    }
    return true;
}

static int check_time_bound(const struct pc_gate *gate, struct pc_error *err)
{
    if (!*gate->unit || pc_equal(gate->unit, "ns"))
        return 0;
    if (!pc_equal(gate->unit, "%"))
        return pc_fail(err, PC_EUSAGE, "the bound of the gate '%s' is not a time", gate->rule);
    pc_error_set(err, PC_EUSAGE, "the gate '%s' needs a sign, to say which way the time moves",
                 gate->rule);
    return pc_hint(err, "'%s>+%g%%' trips when it grows by more than that", gate->name,
                   gate->bound);
}

int pc_gate_parse(struct pc_gate *gate, const char *rule, struct pc_error *err)
{
    char text[LONGEST_RULE];

    *gate = (struct pc_gate){.rule = rule, .subject = PC_GATE_METRIC};
    if (!pc_copy(text, sizeof text, rule))
        return pc_fail(err, PC_EUSAGE, "the gate '%.60s...' is too long", rule);

    char *comparison = strpbrk(text, "<>");
    if (!comparison) {
        pc_error_set(err, PC_EUSAGE, "the gate '%s' has no > or <", rule);
        return pc_hint(err, "quote it, or the shell takes them for a redirection: " EXAMPLES);
    }
    gate->above = *comparison == '>';
    gate->inclusive = comparison[1] == '=';
    *comparison = '\0';
    if (!pc_copy(gate->name, sizeof gate->name, pc_trim(text)) || !*gate->name ||
        !parse_bound(gate, pc_trim(comparison + 1 + gate->inclusive))) {
        pc_error_set(err, PC_EUSAGE, "cannot read the gate '%s'", rule);
        return pc_hint(err, "write a metric, > or <, and one bound, such as " EXAMPLES);
    }
    if (strcasecmp(gate->name, "duration") == 0)
        gate->subject = PC_GATE_DURATION;
    else if (strcasecmp(gate->name, "geomean") == 0)
        gate->subject = PC_GATE_GEOMEAN;
    return gate->subject == PC_GATE_METRIC ? 0 : check_time_bound(gate, err);
}

bool pc_gate_is_met(const struct pc_gate *gate, double before, double after)
{
    double value = gate->kind == PC_BOUND_ON_VALUE ? after : after - before, bound = gate->bound;

    /* Multiplied out, so that 100 to 105 is exactly +5%, and any rise from zero is above it. */
    if (gate->kind == PC_BOUND_ON_PERCENTAGE && value != 0) {
        value *= 100;
        bound *= fabs(before);
    }
    if (value == bound)
        return gate->inclusive;
    return gate->above ? value > bound : value < bound;
}
