"""Two Triton kernels whose cost is in one call. kernels.ncu-repz was recorded on an H100 with:

    ncu --set full --import-source 1 --clock-control none -k 'regex:exact_dot|count_bytes' \\
        -o kernels python3 kernels.py
    zstd -19 kernels.ncu-rep -o kernels.ncu-repz
"""
import torch
import triton
import triton.language as tl


@triton.jit
def exact_dot(queries, keys, values, out, SIDE: tl.constexpr):
    rows = tl.arange(0, SIDE)
    tile = tl.program_id(0) * SIDE * SIDE + rows[:, None] * SIDE + rows[None, :]
    scaled = tl.load(queries + tile) * 0.125 + 1
    scores = tl.dot(scaled, tl.trans(tl.load(keys + tile)), input_precision="ieee")
    tl.store(out + tile, tl.dot(scores, tl.load(values + tile), input_precision="ieee"))


@triton.jit
def count_bytes(data, counts, BLOCK: tl.constexpr):
    block = tl.load(data + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)).to(tl.int32)
    found = tl.histogram(block, 256)
    tl.store(counts + tl.program_id(0) * 256 + tl.arange(0, 256), found)


if __name__ == "__main__":
    tensors = torch.randn(4, 2048, 64, 64, device="cuda")
    exact_dot[(2048,)](*tensors, 64, num_warps=8)
    random = torch.randint(256, (4096, 4096), dtype=torch.uint8, device="cuda")
    count_bytes[(4096,)](random, torch.empty(4096, 256, dtype=torch.int32, device="cuda"), 4096)
    torch.cuda.synchronize()
