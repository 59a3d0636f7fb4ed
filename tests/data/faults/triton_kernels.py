"""One matrix product tuned four ways: well, with no pipelining, spilling, and with tiny tiles."""
import torch
import triton
import triton.language as tl


@triton.jit
def mm(a, b, c, n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    r = tl.program_id(0) * BM + tl.arange(0, BM)
    q = tl.program_id(1) * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    acc = tl.zeros((BM, BN), tl.float32)
    for t in range(0, n, BK):
        x = tl.load(a + r[:, None] * n + (t + k)[None, :])
        y = tl.load(b + (t + k)[:, None] * n + q[None, :])
        acc += tl.dot(x, y)
    tl.store(c + r[:, None] * n + q[None, :], acc.to(tl.bfloat16))


@triton.jit
def softmax(x, y, N: tl.constexpr):
    i = tl.program_id(0) * N + tl.arange(0, N)
    v = tl.load(x + i)
    e = tl.exp(v - tl.max(v, 0))
    tl.store(y + i, e / tl.sum(e, 0))


@triton.jit
def total(x, y, N: tl.constexpr):
    i = tl.program_id(0) * N + tl.arange(0, N)
    tl.atomic_add(y + i % 4, tl.load(x + i))


h = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
f = torch.randn(4096, 4096, device="cuda")
o, g = torch.empty_like(h), torch.empty_like(f)
torch.cuda.profiler.start()
mm[(32, 16)](h, h, o, 4096, 128, 256, 64, num_warps=8, num_stages=3)
mm[(32, 32)](h, h, o, 4096, 128, 128, 32, num_warps=4, num_stages=1)
mm[(16, 16)](h, h, o, 4096, 256, 256, 32, num_warps=8, num_stages=2)
mm[(128, 128)](h, h, o, 4096, 32, 32, 32, num_warps=4, num_stages=3)
softmax[(4096,)](f, g, 4096, num_warps=8)
total[(1024,)](f, g, 1024)
torch.cuda.synchronize()
torch.cuda.profiler.stop()
