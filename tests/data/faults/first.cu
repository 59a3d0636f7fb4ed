// The kernels that the rules were drafted on. expected.json says what is planted in each.
#include "bench.cuh"

__device__ inline float spin(float a, float m, int trips) {
    float b = a + 1, c = a + 2, d = a + 3;
#pragma unroll 16
    for (int k = 0; k < trips; k++) { a = a * m + 1; b = b * m + 1; c = c * m + 1; d = d * m + 1; }
    return a + b + c + d;
}

__global__ void a01(float *out, float m) { out[TID] = spin(threadIdx.x, m, 8192); }

__global__ void a02(const float *in, float *out) {
    extern __shared__ float scratch[];
    float sum = 0;
    for (int k = 0; k < 256; k++) sum += __sinf(in[(blockIdx.x * 256 + k) * 1024 + threadIdx.x]);
    scratch[threadIdx.x] = sum;
    out[TID] = scratch[threadIdx.x];
}

__global__ void a03(float *out) { out[TID] += 1; }
__global__ void a04(const float *in, float *out) { out[TID] = 2 * in[TID]; }

__global__ void a05(const float *in, float *out) {
    __shared__ float tile[32][32];
    float sum = in[TID * 16];
    tile[threadIdx.x % 32][threadIdx.x / 32] = sum;
    __syncthreads();
    volatile float *row = tile[threadIdx.x % 32];
    for (int k = 0; k < 4; k++) sum += row[k];
    out[TID] = sum;
}

__global__ void a06(float *out, float m) { out[TID] = spin(threadIdx.x, m, threadIdx.x % 8 ? 4 : 8192); }
__global__ void a07(const float *in, float *out) { out[TID % 4096 * 4096 + TID / 4096] = in[TID]; }
__global__ void a08(const float *in, float *out) { out[TID] = in[TID * 2]; }
__global__ void a09(const float *in, float *out) { out[TID] = in[mix(TID) % N]; }

__global__ void a10(const float *in, float *out) {
    __shared__ float tile[32][32];
    int x = threadIdx.x % 32, bx = blockIdx.x % 256 * 32, by = blockIdx.x / 256 * 32;
    for (int y = threadIdx.x / 32; y < 32; y += 8) tile[y][x] = in[(by + y) * 8192 + bx + x];
    __syncthreads();
    for (int y = threadIdx.x / 32; y < 32; y += 8) out[(bx + y) * 8192 + by + x] = tile[x][y];
}

__global__ void a11(float *out) {
    __shared__ volatile float cells[1024];
    float sum = 0;
    for (int k = 0; k < 512; k++) { cells[threadIdx.x * 2] = sum; sum += cells[threadIdx.x * 2 + 1]; }
    out[TID] = sum;
}

template <int LIVE> __device__ inline float churn(const float *in, int rounds) {
    float v[LIVE], sum = 0;
#pragma unroll
    for (int k = 0; k < LIVE; k++) v[k] = in[k * 256 + threadIdx.x];
#pragma unroll 1
    for (int r = 0; r < rounds; r++) {
        float x = rounds > 32 ? in[(mix(blockIdx.x * 64 + r + (int)v[0]) % (N / 256)) * 256 + threadIdx.x] : 0.5f;
#pragma unroll
        for (int k = 0; k < LIVE; k++) v[k] = v[k] * x + v[(k + 7) % LIVE];
    }
#pragma unroll
    for (int k = 0; k < LIVE; k++) sum += v[k];
    return sum;
}

__global__ void __launch_bounds__(256, 8) a12(const float *in, float *out, int n) { out[TID] = churn<64>(in, n); }

__global__ void a13(const float *in, float *out) {
    __shared__ float bins[2];
    if (threadIdx.x < 2) bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[TID] > 0.5f], in[TID]);
    __syncthreads();
    if (threadIdx.x < 2) out[blockIdx.x * 2 + threadIdx.x] = bins[threadIdx.x];
}

__global__ void a14(const float *in, unsigned *bins) { atomicAdd(&bins[(int)(in[TID] * 64)], 1); }

__global__ void a15(const float *in, unsigned *cell) {
    unsigned seen = *cell, expected;
    do {
        expected = seen;
        seen = atomicCAS(cell, expected, __float_as_uint(__uint_as_float(expected) + in[TID]));
    } while (seen != expected);
}

__global__ void a16(float *out, float m) {
    float a = threadIdx.x;
    switch (threadIdx.x % 4) {
    case 0: for (int k = 0; k < 512; k++) a = a * m + 1; break;
    case 1: for (int k = 0; k < 512; k++) a = a * a + m; break;
    case 2: for (int k = 0; k < 512; k++) a = (a + m) * m; break;
    default: for (int k = 0; k < 512; k++) a = fmaxf(a * m, 2) + 1;
    }
    out[TID] = a;
}

__global__ void a17(const float *in, float *out) {
    __shared__ float part[1024];
    part[threadIdx.x] = in[TID];
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step) part[threadIdx.x] += part[threadIdx.x + step];
    }
    if (threadIdx.x == 0) out[blockIdx.x] = part[0];
}

__global__ void a18(const float *in, float *out, int n) { out[TID] = churn<180>(in, n); }
__global__ void a19(const float *in, float *out) { out[TID] = in[TID] + 1; }

__global__ void a20(unsigned *out, unsigned m) {
    unsigned a = threadIdx.x, b = a + 1;
#pragma unroll 16
    for (int k = 0; k < 1024; k++) { a = (a << 5 | a >> 27) ^ b; b = (b << 9 | b >> 23) ^ (a & m); }
    out[TID] = a + b;
}

__global__ void a21(half2 *out, half2 m) {
    half2 a = out[threadIdx.x], b = a + m, c = b + m, d = c + m;
#pragma unroll 32
    for (int k = 0; k < 2048; k++) { a = __hfma2(a, m, m); b = __hfma2(b, m, m); c = __hfma2(c, m, m); d = __hfma2(d, m, m); }
    out[TID] = a + b + c + d;
}

__global__ void a22(const float4 *in, float *out) {
    float sum = 0;
    for (size_t i = TID; i < N / 4; i += THREADS) { float4 v = in[i]; sum += v.x + v.y + v.z + v.w; }
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

__global__ void a23(float4 *out) { out[TID] = make_float4(1, 2, 3, threadIdx.x); }

__global__ void a24(const float4 *in, float *out) {
    float sum = 0;
#pragma unroll 8
    for (int k = 0; k < 64; k++) { float4 v = __ldcg(in + (TID + k * 77824) % (1 << 19)); sum += v.x + v.y + v.z + v.w; }
    out[TID] = sum;
}

__global__ void a25(const float *in, float *out, int n) {
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
    float sum = 0;
    for (int t = 0; t < n; t += 32) {
        left[y][x] = in[row * n + t + x]; right[y][x] = in[n * n + (t + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * n + column] = sum;
}

__device__ inline void dot(const float *in, float *out, int n, int row, int column) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += in[row * n + k] * in[n * n + k * n + column];
    out[row * n + column] = sum;
}

__global__ void a26(const float *in, float *out, int n) { dot(in, out, n, TID / n, TID % n); }
__global__ void a27(const float *in, float *out, int n) { dot(in, out, n, TID % n, TID / n); }
__global__ void a28(float *out, float m) { out[TID] = spin(threadIdx.x, m, 8192); }
__global__ void a29(float *out, float m) { out[TID] = spin(threadIdx.x, m, blockIdx.x % 500 ? 256 : 32768); }
__global__ void a30(const float *in, float *out) { out[TID] = in[TID]; }
__global__ void a31(const char *in, char *out) { out[TID] = in[TID] + 1; }

__global__ void a32(const float *in, float *out) {
    float a = in[TID];
    for (int k = 0; k < 16; k++) a = exp(-0.5 * a);
    out[TID] = a;
}

__global__ void a33(unsigned *out, unsigned d) {
    unsigned long long a = TID * 0x9e3779b97f4a7c15ull;
    for (int k = 0; k < 32; k++) a = a / (d + k) + a * 31;
    out[TID] = a;
}

__global__ void a34(const float *in, float *out) {
    float sum = 0;
    for (int k = 0; k < 128; k++) sum += in[TID * 128 + k];
    out[TID] = sum;
}

__global__ void a35(const float *in, float *out) {
    extern __shared__ float scratch[];
    float a = in[threadIdx.x];
    for (int k = 0; k < 2048; k++) a = a * a + 0.1f;
    scratch[threadIdx.x] = a;
    out[TID] = scratch[threadIdx.x];
}

__global__ void a36(const unsigned *in, unsigned *bins) {
    __shared__ unsigned local[32];
    if (threadIdx.x < 32) local[threadIdx.x] = 0;
    __syncthreads();
    unsigned x = in[TID];
    for (int k = 0; k < 32; k++) atomicAdd(&local[(x = mix(x + k)) >> 31], x & 7);
    __syncthreads();
    if (threadIdx.x < 32) bins[blockIdx.x * 32 + threadIdx.x] = local[threadIdx.x];
}

__global__ void a37(const float *in, float *out) { atomicAdd(out + TID, in[TID]); }

__global__ void a38(const float *in, float *out) {
    float sum = 0;
#pragma unroll 1
    for (size_t i = TID; i < N / 4; i += THREADS) sum += in[i];
    out[TID] = sum;
}

void launch_all(float *a, float *b, int sms) {
    allow_shared(a02, 200 << 10); allow_shared(a35, 120 << 10);
    a01<<<2 * sms + 8, 1024>>>(b, 0.5f);
    a02<<<sms + 12, 1024, 200 << 10>>>(a, b);
    for (int k = 0; k < 3; k++) a03<<<1, 32>>>(b);
    a04<<<256, 256>>>(a, b);
    a05<<<N / 16 / 256, 256>>>(a, b);
    a06<<<16, 256>>>(b, 0.5f);
    a07<<<65536, 256>>>(a, b);
    a08<<<N / 2 / 256, 256>>>(a, b);
    a09<<<16384, 256>>>(a, b);
    a10<<<65536, 256>>>(a, b);
    a11<<<4224, 256>>>(b);
    a12<<<4224, 256>>>(a, b, 16);
    a13<<<8192, 256>>>(a, b);
    a14<<<16384, 256>>>(a, (unsigned *)b);
    a15<<<sms * 2, 32>>>(a, (unsigned *)b);
    a16<<<8448, 256>>>(b, 0.5f);
    a17<<<16384, 1024>>>(a, b);
    a18<<<2112, 256>>>(a, b, 64);
    a19<<<1 << 18, 32>>>(a, b);
    a20<<<8448, 256>>>((unsigned *)b, 77);
    a21<<<8448, 256>>>((half2 *)b, __floats2half2_rn(0.5f, 0.25f));
    a22<<<sms * 8, 256>>>((float4 *)a, b);
    a23<<<N / 4 / 256, 256>>>((float4 *)b);
    a24<<<4224, 256>>>((float4 *)a, b);
    a25<<<dim3(64, 64), dim3(32, 32)>>>(a, b, 2048);
    a26<<<16384, 256>>>(a, b, 2048);
    a27<<<4096, 256>>>(a, b, 1024);
    a28<<<sms / 2, 1024>>>(b, 0.5f);
    a29<<<4224, 256>>>(b, 0.5f);
    a30<<<N / 256, 256>>>(a, b);
    a31<<<N / 256, 256>>>((char *)a, (char *)b);
    a32<<<16384, 256>>>(a, b);
    a33<<<8448, 256>>>((unsigned *)b, 7);
    a34<<<N / 128 / 256, 256>>>(a, b);
    a35<<<4224, 64, 120 << 10>>>(a, b);
    a36<<<8448, 256>>>((unsigned *)a, (unsigned *)b);
    a37<<<N / 256, 256>>>(a, b);
    a38<<<sms, 128>>>(a, b);
}
