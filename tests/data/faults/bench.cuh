// What the planted-fault programs share: two large buffers of values in [0, 1), and the SM count.
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>

#define TID ((size_t)blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS ((size_t)gridDim.x * blockDim.x)

constexpr size_t N = 1 << 26;

__device__ inline unsigned mix(unsigned x) { x *= 2654435761u; return (x ^ x >> 15) * 2246822519u; }
__global__ void fill(float *p) { p[TID] = (mix(TID) >> 8) / 16777216.f; }

template <class Kernel> void allow_shared(Kernel kernel, int bytes) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

void launch_all(float *a, float *b, int sms);

int main() {
    float *a, *b;
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&a, N * 4); cudaMalloc(&b, N * 4);
    fill<<<N / 256, 256>>>(a);
    cudaProfilerStart();
    launch_all(a, b, sms);
    cudaError_t status = cudaDeviceSynchronize();
    cudaProfilerStop();
    printf("%s\n", cudaGetErrorString(status ? status : cudaGetLastError()));
    return status != cudaSuccess;
}
