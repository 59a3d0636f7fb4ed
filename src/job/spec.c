#include "job/spec.h"

#include "base/buf.h"
#include "base/text.h"

const char *pc_spec_text(struct pc_arena *arena, const cJSON *shape)
{
    struct pc_buf text = PC_BUF(PC_MIB);

    for (const cJSON *member = cJSON_IsObject(shape) ? shape->child : NULL; member;
         member = member->next) {
        pc_buf_printf(&text, "%s%s: ", text.size ? "; " : "", member->string);
        if (member->valuestring)
            pc_buf_add_text(&text, member->valuestring);
        else if (cJSON_IsNumber(member))
            pc_buf_add_text(&text, pc_exact(member->valuedouble).text);
        else /* as the service's Python prints them */
            pc_buf_add_text(&text, cJSON_IsTrue(member)    ? "True"
                                   : cJSON_IsFalse(member) ? "False"
                                                           : "None");
    }
    if (text.state != PC_BUF_OK)
        arena->failed = true;

    const char *copy = pc_arena_copy(arena, pc_buf_text(&text));
    pc_buf_release(&text);
    return copy;
}
