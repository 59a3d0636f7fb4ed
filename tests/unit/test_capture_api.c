/* The installed header, used as an outside program would use it. */
#include <math.h>
#include <popcorn/capture.h>

#include "unit.h"

TEST(a_capture_outlives_its_input)
{
    struct pc_input *input;
    struct pc_capture *capture, *none;
    struct pc_error err;

    assert_int_equal(pc_input_open(&input, TEST_DATA "/zoo/zoo.raw.csv", &err), 0);
    assert_int_equal(pc_input_shape_count(input), 1);
    assert_int_equal(pc_input_benchmark(input, 0), -1);
    assert_null(pc_input_spec(input, 1));
    assert_int_equal(pc_input_load(&none, input, 1, &err), -1);
    assert_null(none);
    assert_int_equal(pc_input_load(&capture, input, 0, &err), 0);
    pc_input_free(input);

    const struct pc_launch *launch = pc_capture_launch(capture, 1);
    assert_int_equal(pc_capture_launch_count(capture), 14);
    assert_null(pc_capture_launch(capture, 14));
    assert_null(pc_capture_warning_id(capture, 0));
    assert_string_equal(pc_launch_device(launch), "NVIDIA H200");
    assert_int_equal(pc_launch_grid(launch, 0), 32768);
    assert_int_equal(pc_launch_block(launch, 0), 256);
    assert_int_equal(pc_launch_block(launch, 3), -1);
    assert_true(pc_launch_value(launch, "dram__bytes.sum") == 569933568);
    assert_string_equal(pc_launch_unit(launch, "dram__bytes.sum"), "byte");
    assert_string_equal(pc_launch_text(launch, "launch__tpc_enabled"), "all");
    assert_true(isnan(pc_launch_value(launch, "no_such_metric")));
    assert_non_null(pc_launch_metric_name(launch, pc_launch_metric_count(launch) - 1));
    assert_null(pc_launch_metric_name(launch, pc_launch_metric_count(launch)));
    pc_capture_free(capture);
}

TEST(a_missing_file_is_an_input_error)
{
    struct pc_input *input;
    struct pc_error err;

    assert_int_equal(pc_input_open(&input, TEST_DATA "/no such file", &err), -1);
    assert_null(input);
    assert_string_equal(pc_status_kind(err.status), "input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_outlives_its_input),
        cmocka_unit_test(a_missing_file_is_an_input_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
