#include <ctype.h>
#include <fnmatch.h>
#include <math.h>

#include "base/os/windows/win32.h"
#include "base/text.h"

#include <bcrypt.h>

/* The functions that have nothing to do with files. */

int getentropy(void *out, size_t size)
{
    if (BCryptGenRandom(NULL, out, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) == 0)
        return 0;
    errno = EIO;
    return -1;
}

/* The sequence that POSIX lays down, so that a search takes the same path everywhere. */
double erand48(unsigned short state[3])
{
    uint64_t number = (uint64_t)state[2] << 32 | (uint64_t)state[1] << 16 | state[0];

    number = (number * UINT64_C(0x5deece66d) + 11) & UINT64_C(0xffffffffffff);
    for (int i = 0; i < 3; i++)
        state[i] = (unsigned short)(number >> 16 * i);
    return ldexp((double)number, -48);
}

char *strptime(const char *text, const char *format, struct tm *out)
{
    static const char letters[] = "YmdHMS";
    const struct {
        int *member, least, most, origin;
    } fields[] = {{&out->tm_year, 0, 9999, 1900}, {&out->tm_mon, 1, 12, 1},
                  {&out->tm_mday, 1, 31, 0},      {&out->tm_hour, 0, 23, 0},
                  {&out->tm_min, 0, 59, 0},       {&out->tm_sec, 0, 60, 0}};

    for (; *format; format++) {
        if (*format != '%') {
            if (*text++ != *format)
                return NULL;
            continue;
        }

        ptrdiff_t i = strchr(letters, *++format) - letters;
        const char *start = text;
        int value = 0;

        while (text - start < (i == 0 ? 4 : 2) && isdigit((unsigned char)*text))
            value = 10 * value + (*text++ - '0');
        if (text == start || value < fields[i].least || value > fields[i].most)
            return NULL;
        *fields[i].member = value - fields[i].origin;
    }
    return (char *)text;
}

/* Returns what follows the pattern's first element if that matches the character, else NULL. */
static const char *match_one(const char *pattern, char c)
{
    bool is_negated = pattern[0] == '[' && (pattern[1] == '!' || pattern[1] == '^');
    const char *at = pattern + 1 + is_negated;
    const char *end = pattern[0] == '[' && *at ? strchr(at + 1, ']') : NULL;
    bool is_in = false;

    if (pattern[0] == '\\' && pattern[1])
        return pattern[1] == c ? pattern + 2 : NULL;
    if (!end)
        return *pattern == c || *pattern == '?' ? pattern + 1 : NULL;
    for (size_t step; at < end; at += step) {
        step = at[1] == '-' && at + 2 < end ? 3 : 1;
        is_in |= at[0] <= c && c <= at[step - 1];
    }
    return is_in != is_negated ? end + 1 : NULL;
}

int fnmatch(const char *pattern, const char *text, int flags)
{
    const char *after_star = NULL, *text_at_star = NULL;

    (void)flags;
    while (*text) {
        const char *next = match_one(pattern, *text);

        if (*pattern == '*') {
            after_star = ++pattern;
            text_at_star = text;
        } else if (next) {
            pattern = next;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++text_at_star;
        } else {
            return 1;
        }
    }
    return pattern[strspn(pattern, "*")] != '\0';
}
