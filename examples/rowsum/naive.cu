#include "task.h"

// A thread for each row: neighbouring threads read addresses that are a whole row apart.
__global__ void sum_rows(const float *matrix, float *sums, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;

    if (row >= rows)
        return;
    for (int col = 0; col < cols; col++)
        sum += matrix[(size_t)row * cols + col];
    sums[row] = sum;
}

void custom_kernel(const float *matrix, float *sums, int rows, int cols)
{
    sum_rows<<<(rows + 255) / 256, 256>>>(matrix, sums, rows, cols);
}
