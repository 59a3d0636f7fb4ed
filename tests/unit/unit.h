/* cmocka with the headers that it needs, and seeded randomness for property tests. */
#ifndef PC_TESTS_UNIT_H
#define PC_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline uint64_t random_bits(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*seed ^ *seed >> 29) * 0xbf58476d1ce4e5b9ULL ^ *seed >> 32;
}

static inline size_t random_below(uint64_t *seed, size_t bound)
{
    return (size_t)(random_bits(seed) >> 16) % bound;
}

#endif
