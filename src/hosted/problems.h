/* The published problems, in the repository gpu-mode/reference-kernels on GitHub. */
#ifndef PC_HOSTED_PROBLEMS_H
#define PC_HOSTED_PROBLEMS_H

#include "hosted/service.h"

/* Strings and `gpus` are borrowed from the catalogue. */
struct pc_published_problem {
    const char *name, *competition;
    const char *directory; /* below problems/; checked to stay inside the folder it is joined to */
    const cJSON *gpus;
    bool is_open;
};

struct pc_catalogue {
    struct pc_service listing, files;
    cJSON *competitions;
    struct pc_published_problem *problems;
    size_t count, capacity;
};

/*
 * Reads every competition. POPCORN_PROBLEMS_URL stands in for both of GitHub's hosts. Release the
 * catalogue whether or not this succeeds.
 */
int pc_catalogue_fetch(struct pc_catalogue *catalogue, struct pc_observer *observer,
                       struct pc_error *err);
/* The caller releases `text`. */
int pc_catalogue_starter(struct pc_catalogue *catalogue, const struct pc_published_problem *problem,
                         struct pc_buf *text, struct pc_error *err);
void pc_catalogue_release(struct pc_catalogue *catalogue);

#endif
