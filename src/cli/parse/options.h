/* Options are declared once: parsing, --help, the manual and completions read the same rows. */
#ifndef PC_CLI_PARSE_OPTIONS_H
#define PC_CLI_PARSE_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

struct pc_strings {
    const char **items; /* followed by a NULL, unless it is NULL itself */
    size_t count;
};

struct pc_given_integer {
    bool given;
    long long value;
};

struct pc_integers {
    long long *items; /* each once, in the order given */
    size_t count;
};

struct pc_given_number {
    bool given;
    double value;
};

/* Each kind names the type that is found at the option's offset. Absent options stay zeroed. */
enum pc_option_kind {
    PC_OPT_FLAG = 1, /* bool */
    PC_OPT_TEXT,     /* const char *; with `choices`, one of those */
    PC_OPT_PATH,     /* const char *, completed as a file name */
    PC_OPT_OUTPUT,   /* the same, but "-" leaves it NULL, and it may not name an input */
    PC_OPT_INTEGER,  /* struct pc_given_integer, at least `minimum` */
    PC_OPT_INTEGERS, /* struct pc_integers: the same, but it may be repeated */
    PC_OPT_NUMBER,   /* struct pc_given_number, above zero */
    PC_OPT_LIST,     /* struct pc_strings: the option may be repeated */
    PC_OPT_WORDS,    /* struct pc_strings: takes every word up to the next option */
    PC_OPT_GROUP,    /* a struct that the rows of `group` describe, shared between commands */
};

/* A table ends with a zeroed row. A name takes a value in every command or in none. */
struct pc_option {
    const char *name;
    char letter;
    bool keeps_spelling; /* a choice is stored as typed, and not in its row's case */
    enum pc_option_kind kind;
    size_t offset;
    const char *placeholder;
    const char *help;
    const char *const *choices; /* ends with NULL */
    long long minimum;
    const struct pc_option *group;
};

enum { PC_MOST_OPTIONS = 48 };

/* The rows of one command, with groups expanded and each row tied to its destination. */
struct pc_option_set {
    const struct pc_option *rows[PC_MOST_OPTIONS];
    void *destinations[PC_MOST_OPTIONS];
    size_t count;
};

/* `table` may be NULL. So may `args`, when the rows are only to be described. */
void pc_option_set_add(struct pc_option_set *set, const struct pc_option *table, void *args);
/* The row that a word such as "--gpu=B200" or "-o" names, or NULL. */
const struct pc_option *pc_option_set_find(const struct pc_option_set *set, const char *word);
/* "-o, --output FILE" */
void pc_option_synopsis(char *out, size_t size, const struct pc_option *option);
/* The row's help, followed by its choices. */
void pc_option_description(char *out, size_t size, const struct pc_option *option);

struct pc_parse {
    const struct pc_option_set *set;
    struct pc_arena *arena;
    bool dashed_operands; /* a word that starts with a dash but names no option is an operand */
    struct pc_strings operands;
};

/* `words` ends with NULL and must outlive the result. Words after "--" are operands. */
int pc_options_parse(struct pc_parse *parse, char **words, struct pc_error *err);
/* The position of an option's value among its choices; 0 when the option was not given. */
size_t pc_choice_of(const char *const *choices, const char *value);

#endif
