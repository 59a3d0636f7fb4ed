#include "flow/backend.h"

#include "base/quote.h"
#include "base/text.h"

const char *pc_backend_variables(const struct pc_backend *backend)
{
    return backend->machine && backend->machine->variables[0] ? backend->machine->variables : NULL;
}

const char *pc_wait_command(struct pc_arena *arena, enum pc_backend_id backend, const char *job)
{
    long long number;
    bool looks_hosted = backend == PC_BACKEND_BREV && pc_parse_integer(job, &number);

    return pc_arena_printf(arena, "popcorn wait %s%s%s", looks_hosted ? "--profile-brev " : "",
                           job[0] == '-' ? "-- " : "", pc_shell_quoted(arena, job));
}

int pc_hint_resume(enum pc_backend_id backend, const char *job, struct pc_error *err)
{
    struct pc_arena arena = {0};

    if (err->status == PC_ESERVICE || err->status == PC_EIO)
        pc_error_set_hint(err, "the job is not lost; resume with: %s",
                          pc_wait_command(&arena, backend, job));
    pc_arena_release(&arena);
    return -1;
}
