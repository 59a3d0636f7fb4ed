#include "task.h"

// A warp for each row: neighbouring threads read neighbouring addresses.
__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    float sum = 0;

    if (row >= rows)
        return;
#pragma unroll 8
    for (int col = threadIdx.x; col < cols; col += 32)
        sum += matrix[(size_t)row * cols + col];
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance);
    if (threadIdx.x == 0)
        sums[row] = sum;
}

void custom_kernel(const float *matrix, float *sums, int rows, int cols)
{
    sum_rows<<<(rows + 7) / 8, dim3(32, 8)>>>(matrix, sums, rows, cols);
}
