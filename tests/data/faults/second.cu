// Other forms of each fault, written and labelled after the rules, and held out from their tuning.
#include <cuda_bf16.h>
#include <mma.h>

#include "bench.cuh"

struct Particle { float x, y, z, mass, vx, vy, vz, charge; };

__global__ void b01(const Particle *in, float *out) { out[TID] = in[TID].mass * 9.8f; }
__global__ void b02(const double *in, double *out) { out[TID * 4] = in[TID]; }

__global__ void b03(const float *in, float *out) {
    size_t first = TID * 64;
    float running = 0;
    for (int k = 0; k < 64; k++) out[first + k] = running += in[first + k];
}

__global__ void b04(const float *in, float *out) {
    __shared__ double cells[256 * 8];
    for (int k = 0; k < 8; k++) cells[k * 256 + threadIdx.x] = in[k * 256 + threadIdx.x];
    __syncthreads();
    double sum = 0;
    for (int k = 0; k < 128; k++) sum += ((volatile double *)cells)[threadIdx.x * 8 + k % 8];
    out[TID] = sum;
}

__global__ void b05(const float *in, float *out, int n) {
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int t = 0; t < n; t += 32) {
        left[y][x] = in[(blockIdx.y * 32 + y) * n + t + x];
        right[y][x] = in[(n + blockIdx.x * 32 + y) * n + t + x];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += left[y][k] * right[x][k];
        __syncthreads();
    }
    out[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + x] = sum;
}

__global__ void b06(const float *in, float *out) {
    int counts[48] = {};
    for (int k = 0; k < 32; k++) counts[(int)(in[k * THREADS + TID] * 48)]++;
    int best = 0;
    for (int k = 0; k < 48; k++) best = max(best, counts[k]);
    out[TID] = best;
}

__global__ void b07(const float *in, float *out, int turn) {
    float ring[16], sum = 0;
    for (int k = 0; k < 16; k++) ring[k] = in[threadIdx.x] + k;
    for (int k = 0; k < 512; k++) ring[(k + turn) & 15] = sum += ring[(k * turn) & 15];
    out[TID] = sum;
}

__global__ void b08(const float *in, int *best) { atomicMax(best + threadIdx.x % 4, __float_as_int(in[TID])); }

__global__ void b09(const float *in, float *out, unsigned *cursor) {
    if (in[TID] > 0.5f) out[atomicAdd(cursor, 1) % N] = in[TID];
}

__global__ void b10(const float *in, double *sums) { atomicAdd(sums + TID % 256, (double)in[TID]); }

__global__ void b11(const float *in, float *out) {
    float x = in[TID], sum = 0;
    int trips = x > 0.9f ? 2000 : 20;
    for (int k = 0; k < trips; k++) sum = sum * x + k;
    out[TID] = sum;
}

__global__ void b12(float *out, float m) {
    float a = threadIdx.x;
    if (threadIdx.x & 1) for (int k = 0; k < 256; k++) a = __expf(a * m) - 1;
    else for (int k = 0; k < 256; k++) a = __log2f(a + 2) * m;
    out[TID] = a;
}

__global__ void b13(const float *in, float *out) {
    __shared__ float cells[512], total;
    float a = in[TID];
    for (int round = 0; round < 8; round++) {
        cells[threadIdx.x] = a;
        __syncthreads();
        if (threadIdx.x == 0) { float sum = 0; for (int k = 0; k < 512; k++) sum += cells[k]; total = sum; }
        __syncthreads();
        a /= total;
    }
    out[TID] = a;
}

__global__ void b14(const float *in, float *out) {
    float a = in[TID];
    for (int turn = 0; turn < 64; turn++) {
        if (threadIdx.x / 32 == turn % 16) for (int k = 0; k < 64; k++) a = sqrtf(a + 1);
        __syncthreads();
    }
    out[TID] = a;
}

__global__ void b15(const float4 *in, float *out, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) { float4 v = in[(size_t)blockIdx.x * n + i]; sum += v.x + v.y + v.z + v.w; }
    out[TID] = sum;
}

__global__ void b16(double *out, double m) {
    double a = threadIdx.x;
    for (int k = 0; k < 20000; k++) a = a * m + 1;
    out[TID] = a;
}

__global__ void b17(float *out, float m) {
    extern __shared__ float scratch[];
    float a = threadIdx.x, b = a + 1;
    for (int k = 0; k < 20000; k++) { a = a * m + 1; b = b * m + 1; }
    scratch[threadIdx.x] = a + b;
    out[TID] = scratch[threadIdx.x];
}

__device__ inline unsigned chase(const unsigned *next, int hops) {
    unsigned line = mix(TID / 32);
    for (int k = 0; k < hops; k++) line = mix(line + k + (__ldcg(next + line % (N / 32) * 32) & 1));
    return line;
}

__global__ void b18(const unsigned *next, unsigned *out, int hops) { out[TID] = chase(next, hops); }

__global__ void b19(const float *in, float *out) { if (TID < 1000) out[TID] = fmaxf(in[TID], 0); }
__global__ void b20(const float *in, float *out) { out[TID] = in[TID] + in[TID + 1] * 2; }

__global__ void b21(const float *in, float *out) {
    extern __shared__ float scratch[];
    float sum = 0;
#pragma unroll 2
    for (int k = 0; k < 16; k++) sum += in[(blockIdx.x * 16 + k) * 128 + threadIdx.x];
    scratch[threadIdx.x] = sum;
    __syncthreads();
    out[TID] = scratch[127 - threadIdx.x];
}

__global__ void b22(const float *in, float *out) {
    float v[150], sum = 0;
#pragma unroll
    for (int k = 0; k < 150; k++) v[k] = threadIdx.x + k;
#pragma unroll 1
    for (int r = 0; r < 32; r++) {
        float x = in[(mix(blockIdx.x * 32 + r) % (N / 128)) * 128 + threadIdx.x];
#pragma unroll
        for (int k = 0; k < 150; k++) v[k] = v[k] * x + 1;
    }
#pragma unroll
    for (int k = 0; k < 150; k++) sum += v[k];
    out[TID] = sum;
}

__global__ void b23(const float *x, float *y, float a) { y[TID] += a * x[TID]; }

__global__ void b24(const double2 *in, double2 *out) {
    for (size_t i = TID; i < N / 8; i += THREADS) out[i] = make_double2(in[i].x + in[i + N / 8].x, in[i].y * in[i + N / 8].y);
}

__global__ void b25(unsigned *out, unsigned m) {
    unsigned a = threadIdx.x, b = a + 1, c = a + 2;
#pragma unroll 16
    for (int k = 0; k < 1024; k++) { a = a * b + m; b = b * c + m; c = c * a + m; }
    out[TID] = a + b + c;
}

__global__ void b26(float *out) {
    float a = threadIdx.x + 1, b = a + 1;
    for (int k = 0; k < 256; k++) { a = rsqrtf(a + 1); b = __fdividef(1, b + 2); }
    out[TID] = a + b;
}

__global__ void b27(__nv_bfloat162 *out, float scale) {
    __nv_bfloat162 m = __float2bfloat162_rn(scale), a = out[threadIdx.x], b = a + m, c = b + m;
#pragma unroll 32
    for (int k = 0; k < 2048; k++) { a = __hfma2(a, m, m); b = __hfma2(b, m, m); c = __hfma2(c, m, m); }
    out[TID] = a + b + c;
}

__global__ void b28(const signed char *in, int *out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, signed char, row_major> a;
    fragment<matrix_b, 16, 16, 16, signed char, col_major> b;
    fragment<accumulator, 16, 16, 16, int> c;
    load_matrix_sync(a, in, 16); load_matrix_sync(b, in + 256, 16);
    fill_fragment(c, 0);
    for (int k = 0; k < 1024; k++) mma_sync(c, a, b, c);
    store_matrix_sync(out + TID / 32 * 256, c, 16, mem_row_major);
}

__global__ void b29(const float *in, float *out) {
    float x = in[TID], y = 0;
    for (int k = 0; k < 512; k++) y = y * x + 0.25f;
    out[TID] = y;
}

__global__ void b30(const double *in, double *out) {
    double x = in[TID] + 2;
    for (int k = 0; k < 32; k++) x = sqrt(x + 3) / (x + 1);
    out[TID] = x;
}

__global__ void b31(const float *in, float *out) {
    float a = in[TID];
    for (int k = 0; k < (blockIdx.x == gridDim.x - 1 ? 40000 : 400); k++) a = a * a + 0.1f;
    out[TID] = a;
}

__global__ void b32(const float *in, float *out, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[TID * n + k];
    out[TID] = sum;
}

__global__ void b33(const float *in, float *total) { atomicAdd(total, in[TID * 32]); }
__global__ void b34(const unsigned *next, unsigned *out, int hops) { out[TID] = chase(next, hops); }

__global__ void b35(const unsigned *next, unsigned *out) {
    unsigned at = TID;
    for (int k = 0; k < 64; k++) at = (mix(at / 32 + k + (next[at] == 7)) % (N / 32)) * 32 + threadIdx.x % 32;
    out[TID] = at;
}

void launch_all(float *a, float *b, int sms) {
    allow_shared(b17, 150 << 10); allow_shared(b21, 72 << 10);
    b01<<<N / 8 / 256, 256>>>((Particle *)a, b);
    b02<<<N / 8 / 256, 256>>>((double *)a, (double *)b);
    b03<<<N / 64 / 128, 128>>>(a, b);
    b04<<<4224, 256>>>(a, b);
    b05<<<dim3(32, 32), dim3(32, 32)>>>(a, b, 1024);
    b06<<<4096, 256>>>(a, b);
    b07<<<4224, 128>>>(a, b, 3);
    b08<<<8192, 256>>>(a, (int *)b);
    b09<<<32768, 256>>>(a, b, (unsigned *)a + N - 1);
    b10<<<16384, 256>>>(a, (double *)b);
    b11<<<8448, 256>>>(a, b);
    b12<<<8448, 256>>>(b, 0.5f);
    b13<<<4224, 512>>>(a, b);
    b14<<<2112, 512>>>(a, b);
    b15<<<16, 512>>>((float4 *)a, b, 1 << 18);
    b16<<<1, 1024>>>((double *)b, 0.5);
    b17<<<sms + 1, 256, 150 << 10>>>(b, 0.5f);
    b18<<<sms * 16, 128>>>((unsigned *)a, (unsigned *)b, 200);
    for (int k = 0; k < 3; k++) b19<<<4, 256>>>(a, b);
    b20<<<sms * 8, 256>>>(a, b);
    b21<<<16384, 128, 72 << 10>>>(a, b);
    b22<<<4224, 128>>>(a, b);
    b23<<<N / 256, 256>>>(a, b, 2);
    b24<<<sms * 16, 256>>>((double2 *)a, (double2 *)b);
    b25<<<8448, 256>>>((unsigned *)b, 77);
    b26<<<8448, 256>>>(b);
    b27<<<8448, 256>>>((__nv_bfloat162 *)b, 0.5f);
    b28<<<4224, 256>>>((signed char *)a, (int *)b);
    b29<<<65536, 256>>>(a, b);
    b30<<<16384, 256>>>((double *)a, (double *)b);
    b31<<<2112, 256>>>(a, b);
    b32<<<8, 128>>>(a, b, 8192);
    b33<<<4096, 256>>>(a, b);
    b34<<<sms * 9, 256>>>((unsigned *)a, (unsigned *)b, 200);
    b35<<<sms * 6, 256>>>((unsigned *)a, (unsigned *)b);
}
