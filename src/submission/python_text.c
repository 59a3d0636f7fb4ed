#include "submission/python_text.h"
#include "submission/python_tokens.h"

#include <string.h>

bool pc_python_next_string(const char **cursor, struct pc_python_string *out)
{
    struct pc_python_lexer lexer = {.at = *cursor};
    struct pc_python_token token = pc_python_next(&lexer);

    while (token.kind != PC_PYTHON_STRING && token.kind != PC_PYTHON_END)
        token = pc_python_next(&lexer);
    if (token.kind == PC_PYTHON_END)
        return false;
    *out = (struct pc_python_string){.opening = strpbrk(token.start, "'\""),
                                     .text = token.body,
                                     .size = (size_t)(token.body_end - token.body)};
    *cursor = token.end;
    return true;
}

bool pc_python_string_is(const struct pc_python_string *string, const char *text)
{
    return string->size == strlen(text) && memcmp(string->text, text, string->size) == 0;
}

bool pc_python_has_string(const char *source, const char *text)
{
    struct pc_python_string string;

    while (pc_python_next_string(&source, &string))
        if (pc_python_string_is(&string, text))
            return true;
    return false;
}
