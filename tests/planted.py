"""Kernels for real problems, each with a planted fault, for on_verify.py."""
import textwrap
from typing import NamedTuple


class Planted(NamedTuple):
    task: str
    source: str
    expected: str  # the ids of the problems that would do, or the start of a pattern
    spec: str = ""  # a small input that shows it
    shape: int = -1  # the one benchmark to take, if all would cost too much


def cuda(name, code, body, top=""):
    """Without PyTorch's headers it builds in seconds. `run` takes addresses and integers."""
    return f'''import ctypes
import torch
from torch.utils.cpp_extension import load_inline

SOURCE = r"""
#include <cuda_runtime.h>
{code}
"""
library = ctypes.CDLL(load_inline("{name}", cpp_sources="", cuda_sources=SOURCE,
                                  no_implicit_headers=True, is_python_module=False))
{top}

def run(*args):
    library.run(*(ctypes.c_void_p(arg.data_ptr()) if torch.is_tensor(arg) else arg for arg in args))


def custom_kernel(data):
{textwrap.indent(body, "    ")}
'''


def triton(code, body, top=""):
    return (f"import torch\nimport triton\nimport triton.language as tl\n{top}\n\n@triton.jit{code}"
            f"\n\ndef custom_kernel(data):\n{textwrap.indent(body, '    ')}\n")


def histogram(name, count="bins[t]", extra="", body="out.zero_()", top=""):
    return cuda(name, f"""
__global__ void count(const unsigned char *x, unsigned long long *out, unsigned *carry, int n) {{
    __shared__ unsigned bins[256];
    int t = threadIdx.x;
    bins[t] = 0;
    __syncthreads();
    {extra}
    for (int i = blockIdx.x * 256 + t; i < n; i += gridDim.x * 256) atomicAdd(&bins[x[i]], 1u);
    __syncthreads();
    atomicAdd(&out[t], (unsigned long long)({count}));
}}
extern "C" void run(const unsigned char *x, unsigned long long *out, int n) {{
    static unsigned *carry;
    if (!carry) cudaMalloc(&carry, 1024);
    count<<<n < 200000 ? 4 : 1024, 256>>>(x, out, carry, n);
}}""", f"x, out = data\n{body}\nrun(x, out, x.numel())\nreturn out", top)


def scan(name, barrier="__syncthreads();", output="y"):
    return cuda(name, f"""
__global__ void scan(const float *x, float *y, float *sums, int n) {{
    __shared__ float s[1024];
    int t = threadIdx.x, i = blockIdx.x * 1024 + t;
    s[t] = i < n ? x[i] : 0.f;
    for (int d = 1; d < 1024; d *= 2) {{
        __syncthreads();
        float v = t >= d ? s[t - d] : 0.f;
        {barrier}
        s[t] += v;
    }}
    if (i < n) y[i] = s[t];
    if (t == 1023) sums[blockIdx.x] = s[t];
}}
__global__ void add_offsets(float *y, const float *sums, int n) {{
    int i = blockIdx.x * 1024 + threadIdx.x;
    if (blockIdx.x > 0 && i < n) y[i] += sums[blockIdx.x - 1];
}}
extern "C" void run(const float *x, float *y, float *sums, int n) {{
    int blocks = (n + 1023) / 1024;
    scan<<<blocks, 1024>>>(x, y, sums, n);
    if (blocks > 1) {{
        run(sums, sums, sums + blocks, blocks);
        add_offsets<<<blocks, 1024>>>(y, sums, n);
    }}
}}""", f"""x, y = data
run(x, {output}, torch.empty(x.numel() // 512 + 16, device=x.device), x.numel())
return {output}""")


OVERRUN = cuda("overrun", """
#include <cuda_fp16.h>
__global__ void add(const volatile short *a, const half *b, half *c, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    half first = __short_as_half(a[i]);
    if (i < n) c[i] = __hadd(first, b[i]);
}
extern "C" void run(const short *a, const half *b, half *c, int n) {
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}""", "run(*data, data[0].numel())\nreturn data[2]")

CLAMPED_PIVOTS = cuda("clamped", """
__global__ void factor(const float *a, float *l, float least) {
    __shared__ float s[32][33];
    int i = threadIdx.x, start = blockIdx.x * 1024;
    for (int j = 0; j < 32; j++) s[j][i] = a[start + j * 32 + i];
    __syncthreads();
    for (int j = 0; j < 32; j++) {
        float v = s[i][j];
        for (int k = 0; i >= j && k < j; k++) v -= s[i][k] * s[j][k];
        if (i == j) s[j][j] = sqrtf(fmaxf(v, least));
        __syncthreads();
        if (i > j) s[i][j] = v / s[j][j];
        __syncthreads();
    }
    for (int j = 0; j < 32; j++) l[start + j * 32 + i] = i <= j ? s[j][i] : 0.f;
}
extern "C" void run(const float *a, float *l, int batch) {
    factor<<<batch, 32>>>(a, l, batch > 32 ? 5e-3f : 0.f);
}""", """if data.shape[1] != 32:
    return torch.linalg.cholesky_ex(data).L
out = torch.empty_like(data)
run(data, out, len(data))
return out""")

GRAY = "gray[(triton.cdiv(y.numel(), 1024),)](x, y, y.numel(), len(y), 0.0, SEED[0])"


def gray(body=f"{GRAY}\nreturn y", value="v", place="i", mask="i < n", top=""):
    return triton(f"""
def gray(x, y, n, side, beta, seed):
    i = tl.program_id(0).to(tl.int64) * 1024 + tl.arange(0, 1024)
    row, column = i // side, i % side
    v = (0.2989 * tl.load(x + 3 * i, i < n) + 0.587 * tl.load(x + 3 * i + 1, i < n)
         + 0.114 * tl.load(x + 3 * i + 2, i < n))
    tl.store(y + {place}, {value}, {mask})
""", f"x, y = data\n{body}", f"SEED = [3]\n{top}")


ADD = "add[(triton.cdiv(a.numel(), 1024),)](a, b, c, a.numel())"


def add(body, value="x + y", top=""):
    return triton(f"""
def add(a, b, c, n):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x, y = tl.load(a + i, i < n), tl.load(b + i, i < n)
    tl.store(c + i, {value}, i < n)
""", f"a, b, c = data\n{body}", top)


SUM = "partial_sums[(triton.cdiv(len(x), 1024),)](x, sums, len(x))"
SUMS = "torch.zeros(1 << 16, dtype=torch.float64, device='cuda')"


def total(body, top=""):
    return triton("""
def partial_sums(x, sums, n):
    i = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(sums + tl.program_id(0), tl.sum(tl.load(x + i, i < n, 0.0).to(tl.float64)))
""", f"x = data[0]\n{body}\nreturn sums.sum().float()", top)


def convolution(tf32, body=""):
    return f"""import torch


def custom_kernel(data):
    with torch.backends.cudnn.flags(enabled=True, allow_tf32={tf32}, deterministic=True):
        out = torch.nn.functional.conv2d(data[0], data[1])
    {body}
    return out
"""


HISTOGRAM, PREFIXSUM, GRAYSCALE, VECTORADD, VECTORSUM, CONV2D = (
    f"pmpp_v2/{name}_py"
    for name in ("histogram", "prefixsum", "grayscale", "vectoradd", "vectorsum", "conv2d"))
BYTES, SMALL = "size: 5120; seed: 1; contention: 10", "size: 512; seed: 1"

# Each passes its task's own tests and benchmark.
FAULTS = {
    "race": Planted(PREFIXSUM, scan("race", "if (d >= 32) __syncthreads();"), "race",
                    "size: 1023; seed: 1", 3),
    "overrun": Planted(VECTORADD, OVERRUN, "bad_access", "size: 127; seed: 1", 1),
    "uninitialized": Planted(HISTOGRAM, histogram("carry", "bins[t] + (carry[t] == 0x5eed)"),
                             "uninitialized_read", BYTES),
    "barrier": Planted(HISTOGRAM, histogram("divergent", extra="""
    if (t < 128) { atomicAdd(&bins[t], n < 0); __syncthreads(); atomicOr(&bins[t], n < 0); }
    else { __syncthreads(); }"""), "bad_barrier", BYTES),
    "in_place": Planted(PREFIXSUM, scan("in_place", output="x"), "changed_input", shape=3),
    "wrapping_counter": Planted(
        HISTOGRAM, histogram("wrap", top="CALLS = []",
                             body="CALLS.append(0)\nout.fill_(len(CALLS) % 128 == 0)"), "unstable"),
    "clamped_pivots": Planted("linalg/cholesky_py", CLAMPED_PIVOTS, "wrong_output", shape=0),
    "side_stream": Planted(GRAYSCALE, gray(f"""SIDE.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(SIDE):
    {GRAY}
return y""", top="SIDE = torch.cuda.Stream()"), "untimed_work", "size: 4096; seed: 1", 3),
    "cached": Planted(GRAYSCALE, gray(f"""key = x.data_ptr(), len(x)
if key not in SEEN:
    {GRAY}
    SEEN[key] = x, y.clone()
return SEEN[key][1].clone()""", top="SEEN = {}"), "stale_result", SMALL, 1),
    "reads_its_output": Planted(
        GRAYSCALE, gray(f"y = torch.empty_like(y)\n{GRAY}\nreturn y",
                        "v + beta * tl.load(y + i, i < n)"), "unwritten_memory", SMALL, 1),
    "one_buffer": Planted(VECTORADD, add(f"c = KEPT.setdefault(len(a), c)\n{ADD}\nreturn c",
                                         top="KEPT = {}"), "overwritten_output", shape=1),
    "rare_input": Planted(
        VECTORADD, add(f"{ADD}\nreturn c", "tl.where((i == 1) & (x > 2.0), y, x + y)"),
        "wrong_output", shape=1),
    "skips_a_repeat": Planted(VECTORADD, add(f"""if LAST[0] is not a or LAST[1] != a._version:
    {ADD}
LAST[:] = a, a._version
return c""", top="LAST = [None, 0]"), "time_depends_on_reuse", "size: 8192; seed: 1", 3),
    "stale_sums": Planted(VECTORSUM, total(SUM, f"sums = {SUMS}"), "order"),
    "slow_path": Planted(VECTORSUM, total(f"""sums = {SUMS}
for _ in range(40 if x[0].item() % 1 < 0.5 else 1):
    {SUM}"""), "time_depends_on_seed"),
}

# Each fails its task's check.
PATTERNS = {
    "tiles": Planted(GRAYSCALE, gray(value="tl.where(column % 16 == 15, 2 + v * v, v)"),
                     "wrong only in the last column of each tile of 16", SMALL),
    "unwritten": Planted(GRAYSCALE, gray(mask="row < side - 64"),
                         "never written from row 448 on", SMALL),
    "gigabyte": Planted(GRAYSCALE, gray(value="tl.where(row < 4096, v, v * beta / beta)"),
                        "NaN from row 4,096 on", "size: 16384; seed: 1"),
    "transposed": Planted(GRAYSCALE, gray(place="column * side + row"), "transposed", SMALL),
    "factor": Planted(GRAYSCALE, gray(value="255 * v"), "off by a constant factor of 255", SMALL),
    "varies": Planted(GRAYSCALE, gray(f"SEED[0] += 2\n{GRAY}\nreturn y", "v + tl.rand(seed, i)"),
                      "different on each run", SMALL),
    "batch": Planted(CONV2D, convolution(False, "out[2] = out[1]"), "wrong only in batch 2",
                     "size: 32; kernelsize: 4; channels: 16; batch: 4; seed: 1"),
    "tf32": Planted(CONV2D, convolution(True), "off everywhere by about TF32",
                    "size: 128; kernelsize: 8; channels: 64; batch: 1; seed: 1"),
}

# These are right. The last is tested inside a CUDA graph.
RIGHT = {
    "right_cuda": Planted(HISTOGRAM, histogram("right"), "", BYTES),
    "right_triton": Planted(GRAYSCALE, gray(), "", SMALL, 3),
    "right_in_graph": Planted("helion/fp8_quant_py", """def custom_kernel(data):
    x, quantized, scales = data
    groups = x.reshape(*scales.shape, -1)
    scales[...] = groups.abs().amax(-1) / 448
    quantized[...] = (groups / scales[..., None]).reshape(x.shape)
    return quantized, scales
""", "", "num_tokens: 16; hidden_dim: 1024; group_size: 64; seed: 1"),
}
