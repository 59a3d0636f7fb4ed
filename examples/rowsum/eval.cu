#include <random>
#include <string>
#include <vector>

#include "eval.h"
#include "task.h"

struct Shape {
    int rows, cols;
    float *matrix, *sums;
    std::vector<float> expected;
    std::string error;
};

// The values are small integers, so that any order of summation gives exactly the same result.
static void *set_up(const pc_eval_spec *spec)
{
    auto *shape = new Shape{(int)pc_eval_integer(spec, "rows"), (int)pc_eval_integer(spec, "cols")};
    std::vector<float> matrix((size_t)shape->rows * shape->cols);
    std::mt19937_64 random(pc_eval_seed(spec));

    shape->expected.resize(shape->rows);
    for (size_t i = 0; i < matrix.size(); i++) {
        matrix[i] = (float)(random() % 16);
        shape->expected[i / shape->cols] += matrix[i];
    }

    size_t size = matrix.size() * sizeof(float);
    pc_eval_cuda(cudaMalloc(&shape->matrix, size));
    pc_eval_cuda(cudaMalloc(&shape->sums, shape->rows * sizeof(float)));
    pc_eval_cuda(cudaMemcpy(shape->matrix, matrix.data(), size, cudaMemcpyHostToDevice));
    return shape;
}

static void run(void *data)
{
    auto *shape = static_cast<Shape *>(data);

    custom_kernel(shape->matrix, shape->sums, shape->rows, shape->cols);
}

static const char *check(void *data)
{
    auto *shape = static_cast<Shape *>(data);
    std::vector<float> sums(shape->rows);

    pc_eval_cuda(
        cudaMemcpy(sums.data(), shape->sums, sums.size() * sizeof(float), cudaMemcpyDeviceToHost));
    for (int row = 0; row < shape->rows; row++) {
        if (sums[row] != shape->expected[row]) {
            shape->error = "row " + std::to_string(row) + " is " + std::to_string(sums[row]) +
                           ", not " + std::to_string(shape->expected[row]);
            return shape->error.c_str();
        }
    }
    return nullptr;
}

static void tear_down(void *data)
{
    auto *shape = static_cast<Shape *>(data);

    pc_eval_cuda(cudaFree(shape->matrix));
    pc_eval_cuda(cudaFree(shape->sums));
    delete shape;
}

// Fills the output with NaN, so that no launch can pass on the result of the one before.
static void reset(void *data)
{
    auto *shape = static_cast<Shape *>(data);

    pc_eval_cuda(cudaMemset(shape->sums, 0xff, shape->rows * sizeof(float)));
}

int main(int argc, char **argv)
{
    const pc_eval_problem problem = {set_up, run, check, tear_down, reset};

    return pc_eval_main(argc, argv, &problem);
}
