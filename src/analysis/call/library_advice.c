/* Nobody can edit a library's kernel. What a caller controls is the call, its inputs and types. */
#include <string.h>

#include "analysis/call/library.h"
#include "analysis/rules/precisions.h"
#include "base/text.h"

/* What a finding means to the caller. */
enum trouble { ANY_TROUBLE, LAYOUT, TOO_LITTLE_WORK, BYTES, FP32, FP64, ARITHMETIC, COLLISIONS };

enum { ANY_ROUTINE = -1 };

static enum trouble trouble_of(const char *finding, const char *qualifier)
{
    static const struct {
        const char *finding;
        enum trouble trouble;
    } meanings[] = {
        {"uncoalesced_access", LAYOUT},  {"narrow_accesses", LAYOUT},
        {"small_grid", TOO_LITTLE_WORK}, {"launch_overhead", TOO_LITTLE_WORK},
        {"tail_wave", TOO_LITTLE_WORK},  {"dram_bandwidth", BYTES},
        {"cache_bandwidth", BYTES},      {"tensor_cores_unused", FP32},
        {"needless_fp64", FP64},         {"atomic_contention", COLLISIONS},
        {"compute_pipe", ARITHMETIC},
    };

    if (pc_equal(qualifier, "fp32"))
        return FP32;
    if (pc_equal(qualifier, "fp64"))
        return FP64;
    for (size_t i = 0; i < PC_COUNT(meanings); i++)
        if (pc_equal(finding, meanings[i].finding))
            return meanings[i].trouble;
    return ANY_TROUBLE;
}

#define IF_TOLERATED ", if the task's tolerance allows."

/* The first row that fits is used, and the last fits everything. */
static const struct {
    int routine;
    enum trouble trouble;
    const char *text;
} remedies[] = {
    {PC_ROUTINE_COPY, LAYOUT,
     "It copies a transposed or strided view. Avoid the .contiguous(), .clone() or .to() behind "
     "it: produce the tensor in the layout that its user needs, or pass the strides on."},
    {PC_ROUTINE_COPY, ANY_TROUBLE,
     "Remove the copy or cast: keep one type and a contiguous layout, write results in place "
     "(out=), or convert inside the kernel that uses the data."},
    {PC_ROUTINE_WORKING_COPY, ANY_TROUBLE,
     "The sort or solver copies its input to work on it in place, even with out=. Only a kernel of "
     "your own avoids that."},
    {PC_ROUTINE_CAT, ANY_TROUBLE,
     "Do not join the tensors: let the next kernel read each piece where it is, with a mask in "
     "place of padding."},
    {PC_ROUTINE_INDEXED_SORT, ANY_TROUBLE,
     "torch.sort always moves an 8-byte index with each key. If you need only the values, call "
     "cub::DeviceRadixSort::SortKeys from CUDA, straight into the output."},
    {PC_ROUTINE_SORT, ANY_TROUBLE,
     "Your own kernel is unlikely to beat it. It makes a pass for every 8 bits, so sort only the "
     "bits that differ (begin_bit, end_bit), and no values that you do not need."},
    {ANY_ROUTINE, FP64, "Give it float32 inputs in place of float64" IF_TOLERATED},
    {PC_ROUTINE_MATMUL, ARITHMETIC,
     "Your own kernel is unlikely to beat it. Ask for less arithmetic, or use a narrower "
     "type" IF_TOLERATED},
    {PC_ROUTINE_MATMUL, TOO_LITTLE_WORK,
     "Give each call more work: batch small products with torch.bmm, or join the weights of those "
     "that share an input."},
    {PC_ROUTINE_MATMUL, BYTES,
     "Move fewer bytes: use a narrower type, or join the products that share an input into one."},
    {PC_ROUTINE_MATMUL, ANY_TROUBLE,
     "Pass contiguous operands whose sizes are multiples of 16, join or batch small products, and "
     "use TF32 or a narrower type" IF_TOLERATED},
    {PC_ROUTINE_CONVOLUTION, ANY_TROUBLE,
     "Try channels_last inputs, torch.backends.cudnn.benchmark = True, and TF32 or a narrower "
     "type" IF_TOLERATED},
    {PC_ROUTINE_ATTENTION, ANY_TROUBLE,
     "Try another backend (torch.nn.attention.sdpa_kernel), 16-bit inputs, and is_causal in place "
     "of a mask."},
    {PC_ROUTINE_SOLVER, TOO_LITTLE_WORK,
     "The call gives it too little to do at once. Pass the whole batch in one call; if you do "
     "already, replace it with a kernel of your own that works on every matrix at the same time."},
    {PC_ROUTINE_SOLVER, ANY_TROUBLE,
     "Try another routine or backend (torch.backends.cuda.preferred_linalg_library), a blocked "
     "algorithm built on batched products, or for small matrices a kernel of your own."},
    {PC_ROUTINE_COLLECTIVE, ANY_TROUBLE,
     "Its time includes waiting for the other GPUs. Send fewer, larger messages, and overlap them "
     "with computing."},
    {ANY_ROUTINE, LAYOUT,
     "Its input is strided or misaligned. Pass contiguous tensors, laid out so that it works along "
     "the last dimension."},
    {PC_ROUTINE_GENERATED, ANY_TROUBLE,
     "Try mode=\"max-autotune-no-cudagraphs\" and dynamic=False, or replace it with a Triton "
     "kernel of your own."},
    {ANY_ROUTINE, TOO_LITTLE_WORK,
     "Call it once on the whole batch, or fuse it with its neighbours (torch.compile, or a kernel "
     "of your own)."},
    {ANY_ROUTINE, COLLISIONS,
     "Many of its inputs go to the same output. Sort or group them first, or replace the call with "
     "a kernel that adds up within a block."},
    {PC_ROUTINE_ELEMENTWISE, ANY_TROUBLE,
     "Each such operation is a pass over memory. Fuse it with its neighbours (torch.compile, or a "
     "kernel of your own), or use a narrower type."},
    {ANY_ROUTINE, BYTES,
     "Only fewer bytes help: use a narrower type, or fuse it with the operation that produces or "
     "uses its data."},
    {ANY_ROUTINE, BYTES, "Move fewer bytes: use a narrower type" IF_TOLERATED},
    {ANY_ROUTINE, ANY_TROUBLE,
     "Try another call, a contiguous layout or a narrower type, or replace it with a kernel of "
     "your own."},
};

static bool advises_fusing(const char *text)
{
    return pc_find_any_case(text, strlen(text), "fuse it") != NULL;
}

/* For a product or a convolution on the FP32 pipe. */
static const char *advise_tensor_cores(struct pc_arena *arena, enum pc_routine routine,
                                       const struct pc_library_call *call)
{
    struct pc_precision_choice choice = {*call->precisions, call->compute_capability,
                                         PC_DIALECT_MATMUL};
    const char *layout = "";
    char types[400];

    if (routine == PC_ROUTINE_CONVOLUTION) {
        choice.dialect = PC_DIALECT_CUDNN;
        layout = ", with channels_last";
    }
    if (!pc_can_narrow(&choice))
        return "It has to stay in FP32, so ask for less arithmetic.";
    pc_advise_precision(types, sizeof types, &choice);
    return pc_arena_printf(arena, "Let it use the tensor cores%s. %s", layout, types);
}

static const char *find_remedy(enum pc_routine routine, enum trouble trouble, bool is_only_launch)
{
    size_t row = 0;

    while ((remedies[row].routine != ANY_ROUTINE && remedies[row].routine != (int)routine) ||
           (remedies[row].trouble != ANY_TROUBLE && remedies[row].trouble != trouble) ||
           (is_only_launch && advises_fusing(remedies[row].text)))
        row++;
    return remedies[row].text;
}

const char *pc_library_advice(struct pc_arena *arena, const struct pc_library *library,
                              const char *finding, const char *qualifier,
                              const struct pc_library_call *call)
{
    enum trouble trouble = trouble_of(finding, qualifier);
    enum pc_routine routine = library->routine;
    const char *remedy;

    if (routine == PC_ROUTINE_CACHE_FLUSH)
        return "This is not your work: a timer, such as do_bench, empties the L2 cache with it "
               "before each trial.";
    if (trouble == FP32 && (routine == PC_ROUTINE_MATMUL || routine == PC_ROUTINE_CONVOLUTION))
        remedy = advise_tensor_cores(arena, routine, call);
    else
        remedy = find_remedy(routine, trouble, call->is_only_launch);
    return pc_arena_printf(arena, "This is a library kernel (%s), so change the call. %s",
                           library->name, remedy);
}
