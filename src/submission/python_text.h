/* The string literals of Python source, found without running or parsing it. */
#ifndef PC_SUBMISSION_PYTHON_TEXT_H
#define PC_SUBMISSION_PYTHON_TEXT_H

#include <stdbool.h>
#include <stddef.h>

struct pc_python_string {
    const char *opening; /* its first quote */
    const char *text;    /* between the quotes, as written */
    size_t size;
};

/* Finds the next literal outside a comment, and moves *cursor past it. One left open ends there. */
bool pc_python_next_string(const char **cursor, struct pc_python_string *out);
bool pc_python_string_is(const struct pc_python_string *string, const char *text);
bool pc_python_has_string(const char *source, const char *text);

#endif
