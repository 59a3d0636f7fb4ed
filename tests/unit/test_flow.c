/* Profiles through flow/, on a backend that replays captures; and the verdict that follows them. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/outfile.h"
#include "base/os/system.h"
#include "base/text.h"
#include "flow/profile.h"
#include "render/report/verdict.h"
#include "render/report/words.h"
#include "store/zip/pack.h"
#include "unit.h"

#define ZOO TEST_DATA "/zoo/zoo.details.csv"
#define ONE_LAUNCH(name, ns) "ID,Kernel Name,gpu__time_duration.sum\n,,ns\n7," name "," ns "\n"

static char folder[PC_PATH_MAX];

struct replay {
    struct pc_backend backend;
    const char *capture;
    int shapes;
    bool wrong_output;
    int heard; /* shapes, by the listener */
};

static const char *inside(const char *parent, const char *name)
{
    static char path[PC_PATH_MAX];

    assert_true(pc_format(path, sizeof path, "%s/%s", parent, name));
    return path;
}

static int replay_shapes(void *self, const struct pc_request *request, struct pc_run *run,
                         struct pc_observer *observer, struct pc_error *err)
{
    const struct replay *replay = self;
    const struct pc_execution ending = {
        .ran = true, .exit_code = replay->wrong_output ? PC_EXIT_WRONG_OUTPUT : 0};
    const char *zip = inside(folder, "capture.zip");

    (void)request;
    unlink(zip);
    assert_int_equal(pc_pack(zip, &replay->capture, 1, err), 0);

    int fd = open(zip, O_RDONLY), result = 0;
    for (int i = 0; i < replay->shapes && result == 0; i++) {
        const struct pc_shape_report report = {.index = i, .spec = "n: 1", .execution = &ending};

        pc_run_copy_archive(run, fd);
        result = pc_run_add_shape(run, &report, err) < 0 ? -1 : pc_observer_check(observer, err);
    }
    close(fd);
    return result;
}

static void count_shape(void *context, const struct pc_profile *profile,
                        const struct pc_profiled_shape *shape)
{
    struct replay *replay = context;

    (void)profile;
    replay->heard += shape->stored->benchmark.index == replay->heard;
}

static int profile_with(struct pc_profile *out, struct replay *replay, struct pc_observer *observer)
{
    static struct pc_session session;
    const struct pc_profile_listener listener = {count_shape, replay};
    struct pc_error err;

    replay->backend = (struct pc_backend){
        .id = PC_BACKEND_LOCAL, .service = "local", .self = replay, .profile = replay_shapes};
    pc_session_close(&session);
    session = (struct pc_session){
        .request.origin = {.leaderboard = "zoo",
                           .file_path = "/kernel.py",
                           .capture.benchmark_index = PC_ALL_BENCHMARKS},
        .artifacts_dir = folder,
    };
    assert_int_equal(pc_session_open(&session, &replay->backend, &err), 0);

    const struct pc_job job = pc_session_job(&session, PC_MODE_PROFILE, NULL);
    return pc_flow_profile(out, &job, &listener, observer, &err);
}

static const char *capture_of(const char *table)
{
    static char path[PC_PATH_MAX];
    struct pc_error err;

    pc_copy(path, sizeof path, inside(folder, "ncu-details.csv"));
    assert_int_equal(pc_write_file(path, table, strlen(table), 0, &err), 0);
    return path;
}

/* The caller frees the text. */
static char *verdict_of(struct replay replay)
{
    struct pc_profile profile;
    struct pc_error err;
    char *text;
    size_t size;
    struct pc_term term = {.stream = open_memstream(&text, &size), .width = PC_DEFAULT_WIDTH};

    assert_int_equal(profile_with(&profile, &replay, NULL), 0);

    struct pc_verdict verdict = pc_verdict_start(&profile.diagnosis, replay.shapes == 1);
    for (size_t i = 0; i < profile.shape_count; i++)
        assert_int_equal(pc_verdict_print_shape(&term, &verdict, profile.shapes[i].diagnosis, &err),
                         0);
    pc_verdict_print_ending(&term, &verdict, profile.directory, &profile.diagnosis.arena);
    assert_int_equal(fclose(term.stream), 0);
    pc_profile_release(&profile);
    return text;
}

static int occurrences(const char *text, const char *words)
{
    int count = 0;

    for (; (text = strstr(text, words)); text++)
        count++;
    return count;
}

TEST(two_profiles_in_one_process_give_both_results_and_print_nothing)
{
    struct replay slow = {.shapes = 2}, fast = {.shapes = 2};
    struct pc_profile first, second;
    int printed = open(inside(folder, "printed"), O_RDWR | O_CREAT, 0600);
    int out = dup(STDOUT_FILENO), errors = dup(STDERR_FILENO);

    assert_int_equal(fflush(NULL), 0);
    assert_true(dup2(printed, STDOUT_FILENO) >= 0 && dup2(printed, STDERR_FILENO) >= 0);
    slow.capture = capture_of(ONE_LAUNCH("naive", "1104640"));

    int first_result = profile_with(&first, &slow, NULL);
    fast.capture = capture_of(ONE_LAUNCH("tiled", "128672"));

    int second_result = profile_with(&second, &fast, NULL);
    assert_int_equal(fflush(NULL), 0);
    assert_true(dup2(out, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0);
    assert_int_equal(lseek(printed, 0, SEEK_END), 0);

    assert_true(first_result == 0 && second_result == 0);
    assert_true(slow.heard == 2 && fast.heard == 2);
    assert_string_not_equal(first.directory, second.directory);
    assert_string_equal(first.shapes[1].diagnosis->kernels[0].name, "naive");
    assert_string_equal(second.shapes[1].diagnosis->kernels[0].name, "tiled");
    assert_true(first.record.entry.shapes[1].time_ns == 1104640);
    assert_true(second.record.entry.shapes[1].time_ns == 128672);
    assert_true(!first.shapes[0].has_earlier && second.shapes[0].has_earlier);
    assert_true(first.record.entry.id > 0);
    assert_int_equal(second.record.entry.previous, first.record.entry.id);
    assert_true(pc_exists(inside(first.directory, "report.md")));
    assert_true(pc_exists(inside(second.directory, "report.json")));
    pc_profile_release(&first);
    pc_profile_release(&second);
    close(printed);
    close(out);
    close(errors);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

TEST(the_observer_stops_one_profile_and_not_the_next)
{
    struct replay replay = {.capture = capture_of(ONE_LAUNCH("k", "5000")), .shapes = 3};
    struct pc_profile profile;

    assert_int_equal(profile_with(&profile, &replay, &(struct pc_observer){.should_stop = always}),
                     -1);
    assert_string_equal(pc_run_status(profile.run), "partial");
    assert_int_equal(profile.shape_count, 1);
    pc_profile_release(&profile);
    assert_int_equal(profile_with(&profile, &replay, NULL), 0);
    assert_int_equal(profile.shape_count, 3);
    pc_profile_release(&profile);
}

TEST(an_unreadable_capture_is_noted_and_fails_nothing)
{
    struct replay replay = {.capture = capture_of("not a capture\n"), .shapes = 1};
    struct pc_profile profile;

    assert_int_equal(profile_with(&profile, &replay, NULL), 0);
    assert_null(profile.shapes[0].diagnosis);
    assert_non_null(strstr(profile.analysis_fault.message, "no verdict for profile.0"));
    pc_profile_release(&profile);
}

/* Wrong output, on top of the launch cap, makes for the longest text. */
TEST(one_shape_fits_2_kb_and_ends_with_a_command)
{
    char *text = verdict_of((struct replay){.capture = ZOO, .shapes = 1, .wrong_output = true});

    assert_in_range(strlen(text), 500, 2000);
    assert_non_null(strstr(text, "atomic_contention"));
    assert_non_null(strstr(text, "--ncu-launch-count 40"));
    assert_true(pc_ends_with(text, " --kernel k10\n"));
    free(text);
}

TEST(thirteen_shapes_fit_8_kb_and_each_keeps_its_finding)
{
    char *text = verdict_of((struct replay){.capture = ZOO, .shapes = 13, .wrong_output = true});

    assert_in_range(strlen(text), 2000, 8000);
    assert_int_equal(occurrences(text, "atomic_contention ("), 13);
    assert_int_equal(occurrences(text, "launch_cap_reached"), 13);
    assert_non_null(strstr(text, "--ncu-launch-count 40"));
    free(text);
}

TEST(a_name_with_the_banned_word_is_left_out)
{
    char *text = verdict_of(
        (struct replay){.capture = capture_of(ONE_LAUNCH("gemm_StreamK", "2000")), .shapes = 1});

    assert_non_null(strstr(text, "launch 7: 2.00 µs"));
    assert_false(pc_has_banned_word(text));
    free(text);
}

static int make_folder(void **state)
{
    (void)state;
    pc_format(folder, sizeof folder, "%s/popcorn-flow-XXXXXX", pc_temp_directory());
    return !mkdtemp(folder) || setenv("XDG_STATE_HOME", folder, 1) ||
           unsetenv("POPCORN_NO_HISTORY");
}

static int remove_folder(void **state)
{
    struct pc_error err;

    (void)state;
    return pc_remove_tree(folder, &err);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_profiles_in_one_process_give_both_results_and_print_nothing),
        cmocka_unit_test(the_observer_stops_one_profile_and_not_the_next),
        cmocka_unit_test(an_unreadable_capture_is_noted_and_fails_nothing),
        cmocka_unit_test(one_shape_fits_2_kb_and_ends_with_a_command),
        cmocka_unit_test(thirteen_shapes_fit_8_kb_and_each_keeps_its_finding),
        cmocka_unit_test(a_name_with_the_banned_word_is_left_out),
    };

    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
