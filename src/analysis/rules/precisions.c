#include "analysis/rules/precisions.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static const struct {
    int least_capability;
    const char *words[PC_DIALECTS];
} types[PC_PRECISIONS] = {
    [PC_BF16] = {80, {"bf16", "bfloat16 operands", "bfloat16 operands", "bfloat16", "bfloat16"}},
    [PC_FP16] = {70, {"fp16", "float16 operands", "float16 operands", "float16", "float16"}},
    [PC_TF32] = {80,
                 {"TF32", "input_precision=\"tf32\"", "dot_precision=\"tf32\"",
                  "TF32 (torch.backends.cuda.matmul.allow_tf32 = True)",
                  "TF32 (torch.backends.cudnn.allow_tf32 = True)"}},
    [PC_TF32X3] = {80,
                   {"three TF32 products of high and low halves", "input_precision=\"tf32x3\"",
                    "dot_precision=\"tf32x3\"", "three TF32 products of high and low halves",
                    "three TF32 convolutions of high and low halves"}},
};

static bool gpu_has(const struct pc_precision_choice *choice, int type)
{
    bool is_known = choice->compute_capability > 0;

    return !is_known || choice->compute_capability >= types[type].least_capability;
}

static bool may_serve(const struct pc_precision_choice *choice, int type)
{
    return gpu_has(choice, type) && (choice->tried.shapes == 0 || choice->tried.passes[type]);
}

bool pc_can_narrow(const struct pc_precision_choice *choice)
{
    for (int type = 0; type < PC_PRECISIONS; type++)
        if (may_serve(choice, type))
            return true;
    return false;
}

static void list_types(char *out, size_t size, const struct pc_precision_choice *choice)
{
    const char *separator = "Take the first of these that passes the tests: ";

    for (int type = 0; type < PC_PRECISIONS; type++) {
        if (!may_serve(choice, type))
            continue;
        pc_format(out + strlen(out), size - strlen(out), "%s%s", separator,
                  types[type].words[choice->dialect]);
        separator = ", ";
    }
}

static void name_fastest(char *out, size_t size, const struct pc_precision_choice *choice)
{
    int type = 0;
    bool has_faster = false;

    for (; type + 1 < PC_PRECISIONS && !may_serve(choice, type); type++)
        has_faster |= gpu_has(choice, type);
    pc_format(out, size, "Use %s: in verify, inputs rounded so passed",
              types[type].words[choice->dialect]);
    if (!isnan(choice->tried.worst[type]))
        pc_format(out + strlen(out), size - strlen(out), " at %.0f%% of the tolerance",
                  ceil(100 * choice->tried.worst[type]));
    if (has_faster)
        pc_format(out + strlen(out), size - strlen(out), ", and the faster types failed");
}

void pc_advise_precision(char *out, size_t size, const struct pc_precision_choice *choice)
{
    out[0] = '\0';
    if (choice->tried.shapes > 0)
        name_fastest(out, size, choice);
    else
        list_types(out, size, choice);
    pc_copy(out + strlen(out), size - strlen(out), ".");
}
