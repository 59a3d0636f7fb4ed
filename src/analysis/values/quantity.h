/* Amounts and times as people type them. A failure is PC_EUSAGE and names `option`. */
#ifndef PC_ANALYSIS_VALUES_QUANTITY_H
#define PC_ANALYSIS_VALUES_QUANTITY_H

#include "base/error.h"

/*
 * Zero or more: a product of powers ("2*4096^3", "1.5e9"), then optionally a prefix (k, M, G, T, P,
 * or Ki, Mi, Gi, Ti) and `unit` ("B", "FLOP", "B/s").
 */
int pc_parse_amount(double *out, const char *text, const char *unit, const char *option,
                    struct pc_error *err);
/* Above zero, in ns, us, µs, ms or s. A bare number is seconds. */
int pc_parse_duration(double *ns, const char *text, const char *option, struct pc_error *err);

/* An amount that may use a shape's keys too: "batch*n^3/3 + n". */
struct pc_formula {
    const char *text, *unit, *option;
};

int pc_parse_formula(double *out, const struct pc_formula *asked, const char *spec,
                     struct pc_error *err);

/* An amount per second that a GPU could have. A NULL text leaves *out as it is. */
int pc_parse_peak(double *out, const char *text, const char *unit, const char *option,
                  struct pc_error *err);

#endif
