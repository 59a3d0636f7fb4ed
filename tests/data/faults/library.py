"""Library kernels with nothing planted in them, to see that sound code gets no invented advice."""
import torch
import torch.nn.functional as F

h = torch.randn(4096, 4096, device="cuda", dtype=torch.bfloat16)
f = torch.randn(4096, 4096, device="cuda")
big = torch.randn(16384, 4096, device="cuda")
q = torch.randn(4, 16, 2048, 128, device="cuda", dtype=torch.bfloat16)
rows = torch.randint(0, 16384, (16384,), device="cuda")
v = torch.randn(4096, device="cuda")


def work():
    return [h @ h, f @ f, h[:64] @ h, h[:512, :512] @ h[:512, :512], big @ v, big.softmax(-1),
            F.layer_norm(big, (4096,)), F.scaled_dot_product_attention(q, q, q), big.sum(),
            big.sum(0), big.cumsum(1), big.t().contiguous(), big[rows], F.gelu(big),
            f.double() @ f.double()]


work()
torch.cuda.synchronize()
torch.cuda.profiler.start()
work()
torch.cuda.synchronize()
torch.cuda.profiler.stop()
