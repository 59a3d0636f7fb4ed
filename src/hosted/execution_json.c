#include "hosted/execution_json.h"

#include <limits.h>

#include "base/text.h"

struct pc_execution pc_execution_from_json(const cJSON *process, const cJSON *compilation,
                                           const cJSON *result)
{
    long long code = pc_json_integer(process, "exit_code", PC_EXIT_UNKNOWN);

    if (code == PC_EXIT_UNKNOWN && pc_json_true(process, "success"))
        code = 0;
    return (struct pc_execution){
        .compile_failed = cJSON_IsFalse(pc_json_get(compilation, "success")),
        .compiler_out = pc_json_text(compilation, "stdout", NULL),
        .compiler_errors = pc_json_text(compilation, "stderr", NULL),
        .ran = process || result,
        .passed = !cJSON_IsFalse(pc_json_get(process, "passed")) &&
                  !pc_equal(pc_json_text(result, "check", ""), "fail"),
        .exit_code = code > PC_EXIT_UNKNOWN && code <= INT_MAX ? (int)code : PC_EXIT_UNKNOWN,
        .out = pc_json_text(process, "stdout", NULL),
        .errors = pc_json_text(process, "stderr", NULL),
        .result = result,
    };
}
