/* A folder for each board has a file for each run, whose time is the run's, and one named "limit".
 */
#include "store/history/quota.h"

#include <dirent.h>
#include <string.h>

#include "base/os/outfile.h"
#include "base/text.h"
#include "base/url.h"
#include "store/history/history.h"
#include "store/history/state.h"

enum { WINDOW_S = 3600 };

static bool find_path(char out[PC_PATH_MAX], const struct pc_origin *origin, const char *name)
{
    char key[PC_URL_MAX + PC_PATH_MAX], folder[PC_PATH_MAX];
    struct pc_error ignored;

    pc_format(key, sizeof key, "%s\n%s", origin->service, origin->leaderboard);
    return !pc_history_is_off() && pc_state_path_for(folder, "quota", key, &ignored) == 0 &&
           pc_path(out, &ignored, "%s/%s", folder, name) == 0;
}

static long long count_runs(const struct pc_origin *origin)
{
    char path[PC_PATH_MAX];
    long long count = 0;

    if (!find_path(path, origin, "runs"))
        return 0;
    pc_state_remove_old(path, WINDOW_S);

    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

struct pc_quota pc_quota_read(const struct pc_origin *origin)
{
    struct pc_quota quota = {.used = count_runs(origin)};
    struct pc_buf text = PC_BUF(PC_KIB);
    struct pc_error ignored;
    char path[PC_PATH_MAX];

    if (!find_path(path, origin, "limit") || pc_read_file(&text, path, &ignored) < 0 ||
        !pc_parse_integer(pc_buf_text(&text), &quota.limit))
        quota.limit = 0;
    pc_buf_release(&text);
    return quota;
}

static void write_note(const struct pc_origin *origin, const char *name, const char *text)
{
    char path[PC_PATH_MAX];
    struct pc_error ignored;

    if (find_path(path, origin, name))
        pc_write_file(path, text, strlen(text), PC_OUTFILE_TYPED, &ignored);
}

void pc_quota_note_run(const struct pc_origin *origin)
{
    struct pc_quota before = pc_quota_read(origin);
    char name[20] = "runs/";
    struct pc_error ignored;

    if (pc_random_name(name + strlen(name), sizeof name - strlen(name), &ignored) == 0)
        write_note(origin, name, "");
    /* The board's owner may have raised it. Our clock and the service's can differ by one run. */
    if (before.limit > 0 && before.used > before.limit)
        pc_quota_note_limit(origin, 0);
}

void pc_quota_note_limit(const struct pc_origin *origin, long long limit)
{
    write_note(origin, "limit", pc_exact((double)limit).text);
}
