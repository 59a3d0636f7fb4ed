/* A user's source: the finders of constants, the bundler and its marks; and formulas. */
#include <stdlib.h>

#include "capture_fuzz.h"

#include "analysis/values/quantity.h"
#include "submission/bundle/bundle.h"
#include "submission/bundle/places.h"
#include "submission/tune/constants.h"

static void read_as(const char *name, const char *text)
{
    struct pc_input_file files[] = {{name, name, text, strlen(text), false},
                                    {"part.h", "part.h", text, strlen(text), false}};
    const struct pc_sources sources = {.files = files, .count = 1};
    struct pc_submission bundle;
    struct pc_constant constant;
    struct pc_part_place place;
    struct pc_error err;

    if (pc_constant_find(&constant, &sources, "TILE", &err) == 0)
        require(constant.offset + constant.size <= files[0].size);
    if (pc_bundle(&bundle, files, PC_COUNT(files), &err) == 0)
        pc_bundle_locate(&place, pc_buf_text(&bundle.text), files[0].size);
    pc_submission_release(&bundle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    struct pc_part_place place;
    struct pc_error err;
    double value;

    require(text != NULL);
    memcpy(text, data, size);
    read_as("main.py", text);
    read_as("main.cu", text);
    pc_bundle_locate(&place, text, size / 8);
    if (pc_parse_formula(&value, &(struct pc_formula){text, "FLOP/s", "--flops"}, "n: 4; k: 2",
                         &err) == 0)
        require(value >= 0);
    free(text);
    return 0;
}
