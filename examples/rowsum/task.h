#pragma once

// Sums each row of a row-major matrix. Both pointers are to device memory.
void custom_kernel(const float *matrix, float *sums, int rows, int cols);
