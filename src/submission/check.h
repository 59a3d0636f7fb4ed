/* The refusals of the hosted service that a file alone decides, found before any quota is spent. */
#ifndef PC_SUBMISSION_CHECK_H
#define PC_SUBMISSION_CHECK_H

#include "job/submission.h"

enum { PC_SUBMISSION_LIMIT = 1000000, PC_MOST_PROBLEMS = 20 };

struct pc_problem {
    /* "empty", "too_large", "not_utf8", "extension", "banned_word", "directive", "kernelguard" */
    const char *id;
    size_t line, column; /* from 1; a column counts characters */
    char message[400];
    const char *hint;
    const char *service_words; /* how the service refuses it, if scripts match on that; or NULL */
};

struct pc_problems {
    struct pc_problem items[PC_MOST_PROBLEMS];
    size_t count; /* of `items` */
    size_t total;
};

/* `leaderboard` is where the file is going, or NULL to leave that to its directive. */
void pc_check(struct pc_problems *problems, const struct pc_submission *submission,
              const char *leaderboard);

#endif
