/* Units: the base unit that goes with a metric's name, and the scaled ones that profilers print. */
#ifndef PC_CAPTURE_UNIT_H
#define PC_CAPTURE_UNIT_H

#include <stddef.h>

/* A report stores no units, so they follow from the name. Static text; "" for none. */
const char *pc_unit_of_metric(const char *metric);

/* A printed value times 10^exponent times 1024^binary_exponent is in the unit `base`. */
struct pc_unit {
    char base[40];
    int exponent, binary_exponent;
};

/* "Kbyte/block" is 10^3 byte/block, and "cycle/usecond" is 10^6 hz. Any other text is a base. */
struct pc_unit pc_unit_parse(const char *text, size_t size);

#endif
