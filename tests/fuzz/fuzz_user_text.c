/* The files that a user writes: a submission with its directives, and YAML. */
#include "base/unicode.h"
#include "base/yaml.h"
#include "fuzz.h"
#include "submission/check.h"
#include "submission/directives.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pc_submission submission = {.name = "k.py", .text = PC_BUF(16 * PC_MIB)};
    struct pc_problems problems;
    struct pc_error err;
    cJSON *tree;

    pc_buf_add(&submission.text, data, size);
    pc_text_decode(&submission.text);
    pc_check(&problems, &submission, "eigh");
    pc_directive_find(&submission.text, PC_DIRECTIVE_GPU);
    if (pc_yaml_parse(&tree, pc_buf_text(&submission.text), submission.text.size, &err) == 0)
        cJSON_Delete(tree);
    pc_submission_release(&submission);
    return 0;
}
