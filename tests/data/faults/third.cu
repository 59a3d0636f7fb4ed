// Faults that are milder, or that sit inside ordinary algorithms. Held out like second.cu.
#include <mma.h>

#include "bench.cuh"

__global__ void c01(const float *in, float *out) {
    __shared__ float part[1024];
    float a = in[TID];
    for (int round = 0; round < 32; round++) {
        part[threadIdx.x] = a;
        __syncthreads();
        for (int step = 512; step > 0; step /= 2) {
            if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
            __syncthreads();
        }
        a = a * 0.5f + part[0] * 1e-4f;
        __syncthreads();
    }
    out[TID] = a;
}

__global__ void c02(const float *in, unsigned *bins) { atomicAdd(bins + (int)(in[TID] * 2048), 1); }

__global__ void c03(const float *in, unsigned *bins) {
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = TID; i < N; i += THREADS) atomicMax(local + (in[i] > 0.99f), __float_as_uint(in[i]) ^ i);
    __syncthreads();
    bins[TID] = local[threadIdx.x];
}

__global__ void c04(const unsigned *next, unsigned *out) {
    unsigned at = mix(TID);
    if (threadIdx.x % 32 == 0)
        for (int k = 0; k < 256; k++) at = mix(at + k + (next[at % N] & 1));
    out[TID] = at;
}

__global__ void c05(const unsigned *next, unsigned *out) {
    unsigned line = mix(TID / 32);
    for (int k = 0; k < 512; k++) line = mix(line + k + (__ldcg(next + line % 32768 * 32) & 1));
    out[TID] = line;
}

__global__ void c06(const half *in, half *out) { out[TID] = in[TID * 4]; }
__global__ void c07(const float *in, float *out) { out[TID * 3] = in[TID]; }

__global__ void c08(const float *in, float *out) {
    size_t x = blockIdx.x * 16 + threadIdx.y, y = blockIdx.y * 16 + threadIdx.x + 1;
    out[y * 4096 + x] = in[(y - 1) * 4096 + x] + in[y * 4096 + x] + in[(y + 1) * 4096 + x];
}

__global__ void c09(const float *in, float *out) {
    float a = in[TID];
    for (int k = 0; k < 256; k++) {
        if ((threadIdx.x + k) % 2) a = sinf(a) + 1;
        else a = expf(-a) * 2;
    }
    out[TID] = a;
}

__global__ void c10(float *out) {
    float cx = (mix(TID) % 3000) / 1000.f - 2, cy = (mix(TID + 7) % 2000) / 1000.f - 1, x = 0, y = 0;
    int k = 0;
    for (; k < 1000 && x * x + y * y < 4; k++) { float t = x * x - y * y + cx; y = 2 * x * y + cy; x = t; }
    out[TID] = k;
}

__global__ void c11(const float *in, float *out) {
    float v[24];
    for (int k = 0; k < 24; k++) v[k] = in[k * THREADS + TID];
#pragma unroll 1
    for (int i = 1; i < 24; i++)
#pragma unroll 1
        for (int k = i; k > 0; k--) { float low = fminf(v[k - 1], v[k]); v[k] = fmaxf(v[k - 1], v[k]); v[k - 1] = low; }
    out[TID] = v[12];
}

__global__ void c12(const float *in, float *out) {
    __shared__ float part[512];
    float a = in[TID];
    for (int round = 0; round < 16; round++) {
        part[threadIdx.x] = a;
        __syncthreads();
        for (int k = 0; k < 16; k++) a += ((volatile float *)part)[(threadIdx.x * 4 + k) % 512];
        __syncthreads();
    }
    out[TID] = a;
}

__global__ void c13(const half *in, float *out) {
    using namespace nvcuda::wmma;
    __shared__ half tile[128][64];
    for (int i = threadIdx.x; i < 128 * 64; i += blockDim.x) tile[i / 64][i % 64] = in[i];
    __syncthreads();
    fragment<matrix_a, 16, 16, 16, half, row_major> a;
    fragment<matrix_b, 16, 16, 16, half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0);
#pragma unroll 1
    for (int k = 0; k < 128; k++) {
        load_matrix_sync(a, &tile[threadIdx.x / 32 * 16][k % 4 * 16], 64);
        load_matrix_sync(b, &tile[k % 8 * 16][k % 4 * 16], 64);
        mma_sync(c, a, b, c);
    }
    store_matrix_sync(out + TID / 32 * 256, c, 16, mem_row_major);
}

__device__ inline float chain(float a, int trips) {
    for (int k = 0; k < trips; k++) a = a * a + 0.1f;
    return a;
}

__global__ void c14(const float *in, float *out) { out[TID] = chain(in[TID], 20000); }

__global__ void c15(const float *in, float *out) {
    extern __shared__ float scratch[];
    scratch[threadIdx.x] = chain(in[TID], 20000);
    out[TID] = scratch[threadIdx.x];
}

__global__ void c16(const float *in, float *out) { out[TID] = chain(in[TID], 20000); }
__global__ void c17(const float *in, float *out) { out[TID] = chain(in[TID], 64); }

__global__ void c18(const float4 *in, float4 *out) {
    extern __shared__ float4 staged[];
    for (size_t i = TID; i < N / 4; i += THREADS) { staged[threadIdx.x] = in[i]; out[i] = staged[threadIdx.x]; }
}

__global__ void c19(const float *in, float *out) { out[TID] = 2 * in[TID]; }

__global__ void c20(const float *in, float *out) {
    size_t i = TID + 4096;
    out[i] = in[i - 1] + in[i] + in[i + 1] + in[i - 4096] + in[i + 4096];
}

__global__ void c21(const float *in, float *out) {
    float v[64], sum = 0;
    for (int k = 0; k < 64; k++) v[k] = in[TID * 64 + k];
    for (int k = 0; k < 64; k++) sum += v[(k * 5 + (int)v[0]) % 64];
    out[TID] = sum;
}

__global__ void c22(const float *in, float *out) {
    float a = in[TID];
    for (int round = 0; round < 16; round++) {
        a = chain(a, 16 << (mix(threadIdx.x / 32 + round) % 16 ? 0 : 7));
        __syncthreads();
    }
    out[TID] = a;
}

void launch_all(float *a, float *b, int sms) {
    allow_shared(c15, 100 << 10); allow_shared(c18, 200 << 10);
    c01<<<1056, 1024>>>(a, b);
    c02<<<65536, 256>>>(a, (unsigned *)b);
    c03<<<sms * 8, 256>>>(a, (unsigned *)b);
    c04<<<sms * 8, 256>>>((unsigned *)a, (unsigned *)b);
    c05<<<sms * 8, 256>>>((unsigned *)a, (unsigned *)b);
    c06<<<N / 2 / 256, 256>>>((half *)a, (half *)b);
    c07<<<N / 4 / 256, 256>>>(a, b);
    c08<<<dim3(256, 256), dim3(16, 16)>>>(a, b);
    c09<<<4224, 256>>>(a, b);
    c10<<<8448, 256>>>(b);
    c11<<<2112, 256>>>(a, b);
    c12<<<4224, 512>>>(a, b);
    c13<<<2112, 256>>>((half *)a, b);
    c14<<<sms * 8 + 16, 256>>>(a, b);
    c15<<<sms * 4 + 4, 512, 100 << 10>>>(a, b);
    c16<<<100, 128>>>(a, b);
    c17<<<8, 128>>>(a, b);
    c18<<<sms, 128, 200 << 10>>>((float4 *)a, (float4 *)b);
    c19<<<1 << 18, 16>>>(a, b);
    c20<<<N / 2 / 512, 512>>>(a, b);
    c21<<<2048, 256>>>(a, b);
    c22<<<1056, 1024>>>(a, b);
}
