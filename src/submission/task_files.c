#include "submission/task_files.h"

#include <string.h>

#include "base/os/file.h"
#include "base/os/system.h"
#include "base/text.h"
#include "base/yaml.h"

bool pc_is_task_module(const char *name)
{
    static const char *const modules[] = {"task", "utils", "reference", "eval", "submission"};

    for (size_t i = 0; i < PC_COUNT(modules); i++) {
        if (!pc_starts_with(name, modules[i]))
            continue;

        const char *rest = name + strlen(modules[i]);
        if (pc_equal(rest, ".py") || (*rest == '/' && pc_ends_with(rest, ".py")))
            return true;
    }
    return false;
}

bool pc_task_has_file(const char *task, const char *path)
{
    char definition[PC_PATH_MAX], folder[PC_PATH_MAX], listed[PC_PATH_MAX];
    struct pc_error ignored;
    const cJSON *item;
    cJSON *tree;
    bool found = false;

    if (!pc_format(definition, sizeof definition, "%s%s", task,
                   pc_is_directory(task) ? "/task.yml" : ""))
        return false;
    if (pc_is_same_file(definition, path))
        return true;
    if (pc_yaml_load(&tree, definition, &ignored) < 0)
        return false;
    pc_path_parent(folder, definition);

    const cJSON *files = pc_json_array(tree, "files");
    cJSON_ArrayForEach (item, files) {
        const char *source = pc_json_text(item, "source", "");

        if (pc_path_root(source) == 0 && pc_format(listed, sizeof listed, "%s/%s", folder, source))
            source = listed;
        found |= pc_is_same_file(source, path);
    }
    cJSON_Delete(tree);
    return found;
}
