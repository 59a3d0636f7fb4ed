#include "cli/venue.h"

#include <math.h>
#include <stdlib.h>

#include "base/os/file.h"
#include "base/os/interrupt.h"
#include "base/text.h"
#include "cli/checks.h"
#include "cli/service.h"
#include "cli/submit.h"
#include "flow/backend_hosted.h"
#include "flow/backend_local.h"
#include "flow/task_cache.h"
#include "hosted/account.h"
#include "render/page/units.h"
#include "runner/remote/workspace.h"
#include "submission/directives.h"

#define AT(field) offsetof(struct pc_venue_args, field)

const struct pc_option pc_venue_options[] = {
    {.name = "leaderboard",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = AT(leaderboard),
     .help = "the leaderboard (default: the file's #!POPCORN leaderboard line)"},
    {.name = "gpu",
     .kind = PC_OPT_TEXT,
     .placeholder = "NAME",
     .offset = AT(gpu),
     .help = "the GPU (default: the file's #!POPCORN gpu line)"},
    {.kind = PC_OPT_GROUP, .group = pc_with_options, .offset = AT(with)},
    {.name = "benchmark-index",
     .kind = PC_OPT_INTEGERS,
     .placeholder = "N",
     .offset = AT(shapes),
     .help = "work on this shape only; repeatable"},
    {.name = "fresh",
     .kind = PC_OPT_FLAG,
     .offset = AT(fresh),
     .help = "measure again, even what has not changed"},
    {.name = "note",
     .kind = PC_OPT_TEXT,
     .placeholder = "TEXT",
     .offset = AT(note),
     .help = "keep TEXT with the runs in the history"},
    {.name = "wait-for-quota",
     .kind = PC_OPT_FLAG,
     .offset = AT(wait_for_quota),
     .help = "if the hourly quota is used up, sleep until it clears"},
    {.name = "local",
     .kind = PC_OPT_FLAG,
     .offset = AT(local),
     .help = "run on your own GPU; --task and --on imply it"},
    {.name = "task",
     .kind = PC_OPT_PATH,
     .placeholder = "DIR",
     .offset = AT(task),
     .help = "the folder of a task.yml, in place of the leaderboard's own task"},
    {.kind = PC_OPT_GROUP, .group = pc_target_options, .offset = AT(target)},
    {0},
};

int pc_read_destination(struct pc_cli *cli, struct pc_request *request,
                        const struct pc_venue_args *args, struct pc_error *err)
{
    const struct pc_submission *file = request->submission;
    struct pc_directive board = pc_directive_find(&file->text, PC_DIRECTIVE_LEADERBOARD);
    struct pc_directive gpu = pc_directive_find(&file->text, PC_DIRECTIVE_GPU);
    bool gpu_given = args->gpu && *args->gpu;

    if (args->leaderboard && *args->leaderboard)
        request->origin.leaderboard = pc_board_name(&cli->arena, args->leaderboard);
    else if (board.line)
        request->origin.leaderboard =
            pc_board_name(&cli->arena, pc_arena_copy(&cli->arena, board.value));
    if (!gpu_given && gpu.value_count > 1 && !args->local) {
        pc_error_set(err, PC_EINPUT,
                     "%s:%zu:%zu: this line names %zu GPUs, and a submission runs on one",
                     file->path, gpu.line, gpu.value_column, gpu.value_count);
        return pc_hint(err, "choose with --gpu");
    }
    if (gpu_given || gpu.line)
        request->origin.gpu =
            pc_gpu_spelling(gpu_given ? args->gpu : pc_arena_copy(&cli->arena, gpu.value));
    return pc_arena_check(&cli->arena, err);
}

int pc_note_invocation(struct pc_cli *cli, struct pc_request *request,
                       const struct pc_venue_args *args, const char *flag, struct pc_error *err)
{
    const char **more = pc_arena_array(&cli->arena, args->with.count + 2, sizeof *more);
    char path[PC_PATH_MAX];

    if (!more)
        return pc_fail_memory(err);
    for (size_t i = 0; i < args->with.count; i++) {
        if (pc_path_absolute(path, args->with.items[i], err) < 0)
            return -1;
        more[i] = pc_arena_printf(&cli->arena, "--with=%s", path);
    }
    more[args->with.count] = flag;
    if (pc_path_absolute(path, request->submission->path, err) < 0)
        return -1;
    /* A pipe cannot be submitted again. */
    if (pc_exists(path) && !pc_starts_with(path, "/dev/") && !pc_starts_with(path, "/proc/"))
        request->origin.file_path = pc_arena_copy(&cli->arena, path);
    request->origin.options = pc_target_args_words(&cli->arena, &args->target, more);
    return pc_arena_check(&cli->arena, err);
}

/* A task with no leaderboard goes by the name of its folder. */
static const char *task_name(struct pc_cli *cli, const char *path)
{
    char folder[PC_PATH_MAX];

    if (pc_is_directory(path))
        pc_copy(folder, sizeof folder, path);
    else
        pc_path_parent(folder, path);

    char *resolved = realpath(folder, NULL);
    const char *name = pc_arena_copy(&cli->arena, pc_path_base(resolved ? resolved : folder));
    free(resolved);
    return name;
}

struct task_order {
    struct pc_task *task;
    const char *leaderboard;
};

static int fetch_task(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                      struct pc_error *err)
{
    const struct task_order *order = context;
    struct pc_task_lookup lookup;
    int result = pc_task_of_board(order->task, &lookup, &connection->service, order->leaderboard,
                                  PC_TRY_BRIEFLY, err);

    pc_progress_clear(&connection->progress);
    if (lookup.cache_fault.status != PC_OK)
        pc_cli_note(cli, "the task is not cached: %s", lookup.cache_fault.message);
    if (lookup.stale_s > 0)
        pc_cli_note(cli, "the service is out of reach, so this is the task as it was %s ago",
                    pc_span_text(lookup.stale_s).text);
    return result;
}

int pc_cli_load_task(struct pc_cli *cli, struct pc_task *task, struct pc_origin *origin,
                     const char *path, struct pc_error *err)
{
    char folder[PC_PATH_MAX];

    if (!path && origin->leaderboard)
        return pc_with_service(cli, PC_ANONYMOUS, fetch_task,
                               &(struct task_order){task, origin->leaderboard}, err);
    if (!path) {
        pc_error_set(err, PC_EUSAGE, "--local needs a task");
        return pc_hint(
            err, "name a leaderboard with --leaderboard, or a folder with a task.yml with --task");
    }
    if (pc_path_absolute(folder, path, err) < 0)
        return -1;
    origin->task_dir = pc_arena_copy(&cli->arena, folder);
    if (!origin->leaderboard)
        origin->leaderboard = task_name(cli, path);
    return pc_task_load(task, path, err);
}

struct visit {
    struct pc_venue_args args;
    struct pc_venue venue;
    pc_venue_work *work;
    const void *context;
};

static int check_shapes(const struct pc_venue *venue, struct pc_error *err)
{
    return venue->task ? pc_local_check(&venue->job.request, venue->task, err) : 0;
}

static int visit_service(struct pc_cli *cli, struct pc_connection *connection, const void *context,
                         struct pc_error *err)
{
    struct visit visit = *(const struct visit *)context;
    const struct pc_request *request = &visit.venue.job.request;
    struct pc_hosted_backend hosted;
    struct pc_task task = {0};
    struct pc_error ignored;

    if (fetch_task(cli, connection, &(struct task_order){&task, request->origin.leaderboard},
                   &ignored) == 0)
        visit.venue.task = &task;
    pc_hosted_backend_init(&hosted, &connection->service);
    pc_apply_timeouts(&connection->service,
                      &(struct pc_submit_args){.wait_for_quota = visit.args.wait_for_quota});
    visit.venue.job.backend = &hosted.backend;
    pc_interrupt_catch();

    int result = check_shapes(&visit.venue, err);
    if (result == 0)
        result = visit.work(cli, &visit.venue, &connection->progress, visit.context, err);
    pc_task_release(&task);
    return result;
}

static int visit_target(struct pc_cli *cli, struct visit *visit, struct pc_task *task,
                        struct pc_error *err)
{
    struct pc_origin *origin = &visit->venue.job.request.origin;
    struct pc_workspace kept = {0};
    struct pc_local_backend local;
    struct pc_progress progress;
    struct pc_target target;

    if (visit->args.wait_for_quota)
        return pc_fail(err, PC_EUSAGE, "--wait-for-quota applies only to the hosted service");
    if (pc_target_from_args(&target, &visit->args.target, err) < 0 ||
        pc_cli_load_task(cli, task, origin, visit->args.task, err) < 0)
        return -1;
    if (pc_target_has_many_gpus(&target))
        target.kept = &kept;
    pc_local_backend_init(&local, task, &target);
    local.expected_gpu = origin->gpu;
    origin->gpu = NULL;
    origin->target = visit->args.target.on;

    struct pc_venue venue = {.job = visit->venue.job, .task = task, .target = &target};
    venue.job.backend = &local.backend;
    if (check_shapes(&venue, err) < 0)
        return -1;
    pc_interrupt_catch();
    pc_progress_start(&progress, &cli->diag, !cli->no_tui);

    int result = visit->work(cli, &venue, &progress, visit->context, err);
    pc_workspace_let_go(&target);
    return result;
}

int pc_with_venue(struct pc_cli *cli, const struct pc_venue_args *args,
                  const struct pc_submission *submission, pc_venue_work *work, const void *context,
                  struct pc_error *err)
{
    struct visit visit = {
        .args = *args, .work = work, .context = context, .venue.job.note = args->note};
    struct pc_request *request = &visit.venue.job.request;

    *request = (struct pc_request){.submission = submission,
                                   .mode = PC_MODE_BENCHMARK,
                                   .origin.capture.benchmark_index = PC_ALL_BENCHMARKS,
                                   .shapes = args->shapes.items,
                                   .shape_count = args->shapes.count};
    visit.args.local |= args->task || pc_target_args_first(&args->target);
    if (pc_read_destination(cli, request, &visit.args, err) < 0 ||
        pc_note_invocation(cli, request, args, NULL, err) < 0)
        return -1;
    if (visit.args.local) {
        struct pc_task task = {0};
        int result = visit_target(cli, &visit, &task, err);

        pc_task_release(&task);
        return result;
    }
    if (!request->origin.leaderboard || !request->origin.gpu) {
        const char *missing = request->origin.leaderboard ? "gpu" : "leaderboard";

        pc_error_set(err, PC_EUSAGE, "%s needs --%s", cli->command, missing);
        return pc_hint(err, "or put '#!POPCORN %s NAME' at the top of the file", missing);
    }
    if (pc_cli_check(cli, submission, request->origin.leaderboard, err) < 0)
        return -1;
    return pc_with_service(cli, PC_ID_REQUIRED, visit_service, &visit, err);
}
