// Kernels of several phases, for tests/on_phases.py. Built with -DTIMED, the program prints the
// cycles that the blocks spent before each END(phase), since the last one.
#include <cstdio>
#include <vector>

enum { KERNELS = 3, PHASES = 4, SIDE = 64, ROW = 16384, TILE = 2048 };

__device__ unsigned long long cycles[KERNELS][PHASES];

#ifdef TIMED
#define START long long spent[PHASES] = {}, last = clock64()
#define END(phase) { long long now = clock64(); spent[phase] += now - last; last = now; }
#define WAIT_FOR_STORES __threadfence(), __syncthreads()
#define FINISH(kernel) \
    for (int phase = 0; threadIdx.x == 0 && phase < PHASES; phase++) \
        atomicAdd(&cycles[kernel][phase], (unsigned long long)spent[phase])
#else
#define START
#define END(phase)
#define WAIT_FOR_STORES
#define FINISH(kernel)
#endif

// A block for each matrix. One warp scales a column, and then all of them update the rest.
__global__ void cholesky(const float *in, float *out)
{
    __shared__ float a[SIDE][SIDE + 1];
    const int t = threadIdx.x, start = blockIdx.x * SIDE * SIDE;
    START;
    for (int i = t; i < SIDE * SIDE; i += 256)
        a[i / SIDE][i % SIDE] = in[start + i] + (i / SIDE == i % SIDE ? SIDE : 0);
    __syncthreads();
    END(0);
    for (int j = 0; j < SIDE; j++) {
        if (t < 32) {
            float root = sqrtf(a[j][j]);
            __syncwarp();
            for (int i = j + t; i < SIDE; i += 32)
                a[i][j] /= root;
        }
        __syncthreads();
        END(1);
        for (int i = j + 1 + t / 16; i < SIDE; i += 16)
            for (int k = j + 1 + t % 16; k <= i; k += 16)
                a[i][k] -= a[i][j] * a[k][j];
        __syncthreads();
        END(2);
    }
    for (int i = t; i < SIDE * SIDE; i += 256)
        out[start + i] = i % SIDE <= i / SIDE ? a[i / SIDE][i % SIDE] : 0;
    WAIT_FOR_STORES;
    END(3);
    FINISH(0);
}

// A block for each row, in three passes, with several waves of blocks.
__global__ void softmax(const float *in, float *out)
{
    __shared__ float most[8], sums[8];
    const float *x = in + (size_t)blockIdx.x * ROW;
    const int t = threadIdx.x;
    float top = -1e30f, sum = 0;
    START;
    for (int i = t; i < ROW; i += 256)
        top = fmaxf(top, x[i]);
    for (int step = 16; step > 0; step /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0u, top, step));
    most[t / 32] = top;
    __syncthreads();
    END(0);
    for (int warp = 0; warp < 8; warp++)
        top = fmaxf(top, most[warp]);
    for (int i = t; i < ROW; i += 256)
        sum += expf(x[i] - top);
    for (int step = 16; step > 0; step /= 2)
        sum += __shfl_xor_sync(~0u, sum, step);
    sums[t / 32] = sum;
    __syncthreads();
    END(1);
    sum = 0;
    for (int warp = 0; warp < 8; warp++)
        sum += sums[warp];
    for (int i = t; i < ROW; i += 256)
        out[(size_t)blockIdx.x * ROW + i] = expf(x[i] - top) / sum;
    WAIT_FOR_STORES;
    END(2);
    FINISH(1);
}

// Each block waits for the total of all before it. A published total is positive.
__global__ void chained_scan(const float *in, float *out, volatile float *totals)
{
    __shared__ float sums[256], before;
    const int t = threadIdx.x, start = blockIdx.x * TILE + t * 8;
    float own[8], sum = 0;
    START;
    for (int i = 0; i < 8; i++)
        own[i] = sum += in[start + i];
    sums[t] = sum;
    __syncthreads();
    END(0);
    if (t == 0) {
        for (int i = 1; i < 256; i++)
            sums[i] += sums[i - 1];
    }
    __syncthreads();
    END(1);
    if (t == 0) {
        float total = 0;
        while (blockIdx.x > 0 && (total = totals[blockIdx.x - 1]) == 0) {}
        totals[blockIdx.x] = total + sums[255];
        before = total;
    }
    __syncthreads();
    END(2);
    for (int i = 0; i < 8; i++)
        out[start + i] = before + own[i] + (t > 0 ? sums[t - 1] : 0);
    WAIT_FOR_STORES;
    END(3);
    FINISH(2);
}

// The rest has no timers: a chain without barriers, in functions that are inlined.
__device__ __forceinline__ float load(const float *address) {
    return __ldcg(address);
}

__device__ __forceinline__ void substitute(float (*a)[SIDE + 1], float *x)
{
    for (int j = 0; j < SIDE; j++) {
        float solved = x[j] / a[j][j];
        __syncwarp();
        for (int i = j + threadIdx.x; i < SIDE; i += 32)
            x[i] = i == j ? solved : x[i] - a[i][j] * solved;
        __syncwarp();
    }
}

__global__ void solve(const float *in, float *out)
{
    __shared__ float a[SIDE][SIDE + 1], x[SIDE];
    const int t = threadIdx.x;
    for (int i = t; i < SIDE * SIDE; i += 256)
        a[i / SIDE][i % SIDE] = load(&in[blockIdx.x * SIDE * SIDE + i]) + 1;
    if (t < SIDE)
        x[t] = 1;
    __syncthreads();
    for (int round = 0; t < 32 && round < 2; round++)
        substitute(a, x);
    __syncthreads();
    if (t < SIDE)
        out[blockIdx.x * SIDE + t] = x[t];
}

int main()
{
    const size_t rows = 4096, tiles = 64;
    std::vector<float> values(rows * ROW);
    unsigned long long spent[KERNELS][PHASES] = {};
    float *in, *out, *totals;

    for (size_t i = 0; i < values.size(); i++)
        values[i] = (float)(i % 251 + 1) / 502;
    cudaMalloc(&in, values.size() * 4);
    cudaMalloc(&out, values.size() * 4);
    cudaMalloc(&totals, tiles * 4);
    cudaMemcpy(in, values.data(), values.size() * 4, cudaMemcpyHostToDevice);
    cudaMemset(totals, 0, tiles * 4);
    cholesky<<<128, 256>>>(in, out);
    softmax<<<rows, 256>>>(in, out);
    chained_scan<<<tiles, 256>>>(in, out, totals);
    solve<<<128, 256>>>(in, out);
    if (cudaMemcpyFromSymbol(spent, cycles, sizeof spent) != cudaSuccess)
        return 1;
    for (const auto &kernel : spent)
        printf("%llu %llu %llu %llu\n", kernel[0], kernel[1], kernel[2], kernel[3]);
}
