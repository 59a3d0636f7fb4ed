#include "runner/remote/facts.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct fact {
    const char *key, *value;
};

/* Keys point into one text, so their addresses give the order of the lines. */
static int compare(const void *left, const void *right)
{
    const struct fact *a = left, *b = right;
    int order = strcmp(a->key, b->key);

    return order ? order : (a->key > b->key) - (a->key < b->key);
}

static int split(struct fact **facts, size_t *count, char *text, struct pc_error *err)
{
    size_t capacity = 0;
    char *rest;

    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *colon = strchr(line, ':');

        if (!colon)
            continue;
        if (pc_array_reserve(facts, &capacity, *count + 1, sizeof **facts, err) < 0)
            return -1;
        *colon = '\0';
        (*facts)[(*count)++] = (struct fact){pc_trim(line), pc_trim(colon + 1)};
    }
    return 0;
}

int pc_facts_parse(cJSON **out, struct pc_buf *text, struct pc_error *err)
{
    struct fact *facts = NULL;
    size_t count = 0;
    int result = (*out = cJSON_CreateObject()) ? 0 : pc_fail_memory(err);

    if (result == 0 && text->data)
        result = split(&facts, &count, text->data, err);
    /* Sorted, because looking each key up in the object would take quadratic time. */
    if (count > 0)
        qsort(facts, count, sizeof *facts, compare);
    for (size_t i = 0; result == 0 && i < count; i++)
        if ((i + 1 == count || !pc_equal(facts[i].key, facts[i + 1].key)) &&
            !cJSON_AddStringToObject(*out, facts[i].key, facts[i].value))
            result = pc_fail_memory(err);
    free(facts);
    return result;
}
