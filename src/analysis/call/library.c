/*
 * Taking the user's kernel for a library's would hide the advice that they need, so a name counts
 * only if nobody would choose it for their own: "sgemm_kernel" and "potrf" do not.
 */
#include "analysis/call/library.h"

#include <assert.h>
#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "capture/kernel_name.h"

struct sign {
    const char *patterns; /* as for the shell, separated by spaces */
    struct pc_library library;
};

#define TORCH PC_LIBRARY_TORCH

const struct pc_library pc_cache_flush_library = {TORCH, "cache flush", PC_ROUTINE_CACHE_FLUSH};

/* For the name before its template arguments. The first match counts. */
static const struct sign reserved[] = {
    {"at::* at_cuda_detail::* c10::* _ZN2at*", {TORCH, NULL, PC_ROUTINE_OTHER}},
    {"triton_poi_fused* triton_red_fused* triton_per_fused* triton_tem_fused* triton_for_fused* "
     "triton__[0-9]*",
     {"torch.compile", NULL, PC_ROUTINE_GENERATED}},
    {"pytorch_flash::* fmha_cutlass[FB]_* cudnn_generated_fort_native_sdpa*",
     {TORCH, "attention", PC_ROUTINE_ATTENTION}},
    {"flash::flash_[fb]wd_*", {"FlashAttention", NULL, PC_ROUTINE_ATTENTION}},
    {"cudnn::* cudnn_* cask_cudnn* cutlass_cudnn* _ZN[0-9][0-9]cutlass_cudnn* xmma_cudnn::* "
     "sm[0-9]*_xmma_fprop* sm[0-9]*_xmma_[dw]grad* *_scudnn_* *_s[0-9]*cudnn_* wgrad_alg?_engine* "
     "implicit_convolve_sgemm",
     {"cuDNN", NULL, PC_ROUTINE_CONVOLUTION}},
    {"sm[0-9]*_xmma_gemm_f32f32_f32f32_* ampere_sgemm_[0-9]*x[0-9]*_[nt][nt] "
     "volta_sgemm_[0-9]*x[0-9]*_[nt][nt] maxwell_sgemm_[0-9]*x[0-9]*_[nt][nt] sgemm_largek_lds64",
     {"cuBLAS", "sgemm", PC_ROUTINE_MATMUL}},
    {"nvjet_* sm[0-9]*_xmma_* cutlass3x_sm[0-9]* cublas::* cublasLt::* "
     "ampere_*gemm_*[0-9]x[0-9]*_[ntc][ntc]* volta_*gemm_*[0-9]x[0-9]*_[ntc][ntc]* "
     "turing_*gemm_*[0-9]x[0-9]*_[ntc][ntc]*",
     {"cuBLAS", "gemm", PC_ROUTINE_MATMUL}},
    {"magma_*", {"MAGMA", NULL, PC_ROUTINE_SOLVER}},
    {"cusolver::* cusolverDx::*", {"cuSOLVER", NULL, PC_ROUTINE_SOLVER}},
    {"cusparse::* cusparse_*", {"cuSPARSE", NULL, PC_ROUTINE_OTHER}},
    {"cub::*RadixSort*", {"CUB", NULL, PC_ROUTINE_SORT}},
    {"cub::*", {"CUB", NULL, PC_ROUTINE_REDUCTION}},
    {"thrust::*", {"Thrust", NULL, PC_ROUTINE_OTHER}},
    {"ncclKernel* ncclDevKernel*", {"NCCL", NULL, PC_ROUTINE_COLLECTIVE}},
    {"rccl*Kernel* mscclKernel*", {"RCCL", NULL, PC_ROUTINE_COLLECTIVE}},
    {"Cijk_A* Custom_Cijk_A*", {"rocBLAS", "gemm", PC_ROUTINE_MATMUL}},
    {"rocblas_*", {"rocBLAS", NULL, PC_ROUTINE_MATMUL}},
    {"rocsolver::*", {"rocSOLVER", NULL, PC_ROUTINE_SOLVER}},
    {"rocprim::* hipcub::*", {"rocPRIM", NULL, PC_ROUTINE_REDUCTION}},
    {"MIOpen* miopen*", {"MIOpen", NULL, PC_ROUTINE_CONVOLUTION}},
    {"aiter::*", {"AITER", NULL, PC_ROUTINE_OTHER}},
    {"__amd_rocclr_copy*", {"HIP", "copy", PC_ROUTINE_COPY}},
    {"__amd_rocclr_*", {"HIP", NULL, PC_ROUTINE_OTHER}},
};

/* Names that someone could have borrowed. They do not count for a kernel that has source lines. */
static const struct sign customary[] = {
    {"gemv2[NT]_kernel gemv2[NT]_kernel_val gemvNSP_kernel gemmk1_kernel gemmSN_*kernel* "
     "splitKreduce_kernel internal::gemvx::kernel",
     {"cuBLAS", NULL, PC_ROUTINE_MATMUL}},
    {"batch_trsm_*_kernel trsm_batch_*_kernel kernel_trsm_[lr]_mul32",
     {"cuBLAS", "trsm", PC_ROUTINE_SOLVER}},
    {"geqr2_batch_kernel* geqr2_[gs]mem* syevj_*_kernel syevbj_batch_* "
     "batch_parallel_jacobi* batch_Fnrm* "
     "batch_symmetrize_kernel batch_eye_kernel batch_offA_* row_rotate_batch* column_rotate_batch* "
     "lascl_kernel lacpy_kernel copy_info_kernel potrf_cta_* potrf_syrk_*_kernel potrfBatch_* "
     "potrf_alg2_* getrf_pivot getrf_wo_pivot* getrf_semiwarp xxtrf4_* sytrd4_* ormtr_gemv* "
     "ormtr_gerc* ormqr_cta_kernel orgqr_set_* larft_T_* larft_vtv_* laed[0-9]_* stedc_* steqr_ker "
     "gesvdbj_* svd_column_rotate* svd_row_rotate*",
     {"cuSOLVER", NULL, PC_ROUTINE_SOLVER}},
    {"regular_fft* vector_fft* dpRadix[0-9]* spRadix[0-9]*", {"cuFFT", NULL, PC_ROUTINE_OTHER}},
    {"softmax_warp_forward softmax_warp_backward", {TORCH, "softmax", PC_ROUTINE_REDUCTION}},
};

/* For the whole name: these libraries show only in a kernel's arguments. */
static const struct sign within[] = {
    {"*Kernel*<cutlass_[0-9][0-9]*_simt_sgemm_*", {"cuBLAS", "sgemm", PC_ROUTINE_MATMUL}},
    {"*Kernel*<cutlass_[0-9][0-9]*_*gemm*", {"cuBLAS", "gemm", PC_ROUTINE_MATMUL}},
    {"*cublasGemvParams* *cublasGemvTensor* *cublasDotParams* *cublasSplitKParams* "
     "*cublasTrsm*Params* *cublasScalParams* *cublasGerParams*",
     {"cuBLAS", NULL, PC_ROUTINE_MATMUL}},
    {"*elementwise_kernel_with_index<*", {TORCH, "elementwise", PC_ROUTINE_ELEMENTWISE}},
};

/* Which of PyTorch's own kernels it is. */
static const struct sign torch_routines[] = {
    {"*copy_kernel*", {TORCH, "copy", PC_ROUTINE_COPY}},
    {"*CatArrayBatchedCopy*", {TORCH, "cat", PC_ROUTINE_CAT}},
    {"*FillFunctor*", {TORCH, "fill", PC_ROUTINE_ELEMENTWISE}},
    {"*DeviceRadixSort*OpaqueType<8>* *fill_reverse_indices*",
     {TORCH, NULL, PC_ROUTINE_INDEXED_SORT}},
    {"*index* *gather* *scatter*", {TORCH, "indexing", PC_ROUTINE_OTHER}},
    {"*elementwise_kernel*", {TORCH, "elementwise", PC_ROUTINE_ELEMENTWISE}},
    {"*reduce_kernel*", {TORCH, "reduce", PC_ROUTINE_REDUCTION}},
    {"*layer_norm* *LayerNorm* *RowwiseMoments*", {TORCH, "layer norm", PC_ROUTINE_REDUCTION}},
    {"*[Ss]oft[Mm]ax*", {TORCH, "softmax", PC_ROUTINE_REDUCTION}},
    {"*[Ss]can* *[Ss]ort* *Histogram*", {TORCH, NULL, PC_ROUTINE_REDUCTION}},
    {"*conv_depthwise* *im2col*", {TORCH, NULL, PC_ROUTINE_CONVOLUTION}},
};

#define SOLVER_OPERATORS                                                                           \
    "aten::linalg_* aten::_linalg_* aten::geqrf aten::orgqr aten::ormqr aten::cholesky* "          \
    "aten::svd aten::qr aten::triangular_solve aten::lu_* aten::inverse"

/* Whatever one of PyTorch's operators launches is a library's, under any name. */
static const struct sign operators[] = {
    {SOLVER_OPERATORS, {"cuSOLVER", NULL, PC_ROUTINE_SOLVER}},
    {"aten::mm aten::bmm aten::addmm aten::baddbmm aten::matmul aten::linear aten::einsum aten::mv "
     "aten::_scaled_mm",
     {"cuBLAS", NULL, PC_ROUTINE_MATMUL}},
    {"aten::conv* aten::cudnn_*", {"cuDNN", NULL, PC_ROUTINE_CONVOLUTION}},
    {"aten::fft_*", {"cuFFT", NULL, PC_ROUTINE_OTHER}},
    {"aten::*attention*", {TORCH, "attention", PC_ROUTINE_ATTENTION}},
    {"aten::*", {TORCH, NULL, PC_ROUTINE_OTHER}},
};

static bool shows(const struct sign *sign, const char *text)
{
    char pattern[64];

    for (const char *at = sign->patterns; *at; at += strspn(at, " ")) {
        size_t size = strcspn(at, " ");

        assert(size < sizeof pattern);
        memcpy(pattern, at, size);
        pattern[size] = '\0';
        if (fnmatch(pattern, text, 0) == 0)
            return true;
        at += size;
    }
    return false;
}

/* Leaves *out as it is if there is no match. */
static bool look_up(struct pc_library *out, const struct sign *signs, size_t count,
                    const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (shows(&signs[i], text)) {
            *out = signs[i].library;
            return true;
        }
    }
    return false;
}

/* With its namespaces, but not its return type, its arguments, or the range that nsys adds. */
static void qualified_name(char *out, size_t size, const char *name)
{
    static const char *const nameless[] = {"<unnamed>::", "(anonymous namespace)::"};
    size_t used = 0, depth = 0;

    for (const char *at = name; *at && used + 1 < size; at++) {
        for (size_t i = 0; i < PC_COUNT(nameless); i++)
            if (pc_starts_with(at, nameless[i]))
                at += strlen(nameless[i]);
        if (!*at || (*at == '(' && depth == 0 && !strchr(at, '/')))
            break;
        if (*at == '<')
            depth++;
        else if (*at == '>' && depth > 0)
            depth--;
        else if (depth == 0 && (*at == ' ' || *at == '/'))
            used = 0;
        else if (depth == 0)
            out[used++] = *at;
    }
    out[used] = '\0';
}

bool pc_only_copies(enum pc_routine routine)
{
    return routine == PC_ROUTINE_COPY || routine == PC_ROUTINE_WORKING_COPY ||
           routine == PC_ROUTINE_CAT;
}

bool pc_has_source_lines(const struct pc_kernel *kernel)
{
    const struct pc_launch *launch = kernel->launches[0];

    for (size_t i = 0; i < launch->instruction_count; i++)
        if (launch->instructions[i].location_count > 0)
            return true;
    return false;
}

/* ncu's exports leave the outer namespaces out, so that at::native::f is "native::f" or "f". */
static bool is_abbreviated_torch(const char *function, const char *name)
{
    static const struct sign templates = {
        .patterns = "native::* *elementwise_kernel reduce_kernel CatArrayBatchedCopy*"};
    static const struct sign arguments = {
        .patterns = "*at::* *native::* *gpu_kernel_impl* *TensorIterator* *ReduceOp<* "
                    "*CUDAFunctor* *FillFunctor<* *naryFunctor<* *OpaqueType<*"};

    return shows(&templates, function) && shows(&arguments, name);
}

static bool is_on_amd(const struct pc_kernel *kernel)
{
    const struct pc_launch *launch = kernel->launches[0];

    return launch->capture->tool == PC_TOOL_ROCPROF ||
           (launch->device && pc_starts_with(launch->device, "AMD"));
}

bool pc_copies_its_input(const struct pc_site *site)
{
    static const struct sign in_place = {.patterns = "aten::*sort " SOLVER_OPERATORS};
    static const struct sign no_solvers = {.patterns = "*norm *dot *matmul *cross"};

    return site && site->operation && shows(&in_place, site->operation) &&
           !shows(&no_solvers, site->operation);
}

struct pc_library pc_library_of(const struct pc_kernel *kernel, const struct pc_site *site)
{
    struct pc_library library = {0};
    char function[256], name[1024];

    if (pc_is_drivers_kernel(kernel->name) && !pc_has_source_lines(kernel))
        return pc_starts_with(kernel->name, "memcpy")
                   ? (struct pc_library){PC_LIBRARY_DRIVER, "copy", PC_ROUTINE_COPY}
                   : (struct pc_library){PC_LIBRARY_DRIVER, "fill", PC_ROUTINE_ELEMENTWISE};
    pc_copy(name, sizeof name, kernel->name);
    qualified_name(function, sizeof function, kernel->name);

    bool is_known = look_up(&library, reserved, PC_COUNT(reserved), function) ||
                    look_up(&library, within, PC_COUNT(within), name) ||
                    (!pc_has_source_lines(kernel) &&
                     look_up(&library, customary, PC_COUNT(customary), function));
    if (!is_known && is_abbreviated_torch(function, name)) {
        library.name = TORCH;
    } else if (!is_known && site && site->operation) {
        look_up(&library, operators, PC_COUNT(operators), site->operation);
        if (library.name && is_on_amd(kernel))
            library.name = TORCH;
    }
    if (pc_equal(library.name, TORCH) && library.routine == PC_ROUTINE_OTHER)
        look_up(&library, torch_routines, PC_COUNT(torch_routines), name);
    if (library.routine == PC_ROUTINE_COPY && pc_copies_its_input(site))
        library.routine = PC_ROUTINE_WORKING_COPY;
    return library;
}
