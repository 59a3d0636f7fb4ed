/* A task as the service defines it, and the report that its evaluator writes. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "base/os/file.h"
#include "base/yaml.h"
#include "job/task.h"
#include "runner/remote/facts.h"

static void read_as_task(const char *text, size_t size)
{
    struct pc_error err;
    struct pc_task task;
    cJSON *definition = NULL;

    if (pc_yaml_parse(&definition, text, size, &err) < 0)
        return;
    if (pc_task_from_service(&task, definition, &err) == 0) {
        for (size_t i = 0; i < task.file_count; i++)
            if (!pc_path_is_inside(task.files[i].name))
                abort();
        for (size_t i = 0; i < task.tests.count; i++)
            if (strchr(task.tests.specs[i], '\n'))
                abort();
    }
    pc_task_release(&task);
    cJSON_Delete(definition);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pc_buf text = PC_BUF(PC_MIB);
    struct pc_error err;
    cJSON *facts = NULL;

    read_as_task((const char *)data, size);
    pc_buf_add(&text, data, size);
    pc_facts_parse(&facts, &text, &err);
    cJSON_Delete(facts);
    pc_buf_release(&text);
    return 0;
}
