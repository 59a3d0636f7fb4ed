/* A problem for popcorn/eval.h that needs no GPU, and says on stdout what it is asked to do. */
#include <popcorn/eval.h>

struct shape {
    long long n, sum, runs, wrong_from;
};

static void *set_up(const struct pc_eval_spec *spec)
{
    static struct shape shape;

    shape.n = pc_eval_integer(spec, "n");
    shape.runs = 0;
    shape.wrong_from = pc_eval_has(spec, "wrong_from") ? pc_eval_integer(spec, "wrong_from") : -1;
    printf("set_up %s %llu\n", pc_eval_has(spec, "case") ? pc_eval_word(spec, "case") : "-",
           pc_eval_seed(spec));
    return &shape;
}

static void run(void *data)
{
    struct shape *shape = (struct shape *)data;

    puts("run");
    shape->sum = shape->n * (shape->n - 1) / 2;
    if (shape->wrong_from >= 0 && shape->runs++ >= shape->wrong_from)
        shape->sum++;
}

static const char *check(void *data)
{
    struct shape *shape = (struct shape *)data;

    puts("check");
    return 2 * shape->sum == shape->n * (shape->n - 1) ? NULL : "off by one\ncheck: pass";
}

int main(int argc, char **argv)
{
    const struct pc_eval_problem problem = {set_up, run, check, NULL, NULL};

    return pc_eval_main(argc, argv, &problem);
}
