#include "submission/input_file.h"

#include <string.h>
#include <strings.h>

#include "base/os/file.h"
#include "base/text.h"

/* Any bytes convert from UTF-16 somehow, so only the way back shows whether they were text. */
static void convert(struct pc_input_file *file, struct pc_arena *arena, const char *bytes,
                    size_t size)
{
    struct pc_buf text = PC_BUF(2 * size + 1), back = PC_BUF(2 * size + 1);

    pc_utf16_convert(&text, bytes, size, file->encoding);
    pc_text_encode(&back, pc_buf_text(&text), text.size, file->encoding);
    arena->failed |= text.state != PC_BUF_OK || back.state == PC_BUF_NO_MEMORY;
    file->is_garbled = back.size != size || memcmp(pc_buf_text(&back), bytes, size) != 0;
    file->text = pc_arena_copy_span(arena, pc_buf_text(&text), text.size);
    file->size = text.size;
    pc_buf_release(&text);
    pc_buf_release(&back);
}

int pc_input_file_read(struct pc_input_file *file, struct pc_arena *arena, struct pc_error *err)
{
    struct pc_buf bytes = PC_BUF(PC_LARGEST_INPUT_FILE);
    int result = pc_read_file(&bytes, file->path, err);
    size_t mark_size;

    if (result == 0) {
        file->encoding = pc_encoding_detect(pc_buf_text(&bytes), bytes.size, &mark_size);
        file->has_mark = mark_size > 0;
        file->size = bytes.size - mark_size;
        if (file->encoding == PC_UTF8)
            file->text = pc_arena_copy_span(arena, pc_buf_text(&bytes) + mark_size, file->size);
        else
            convert(file, arena, pc_buf_text(&bytes) + mark_size, file->size);
        result = pc_arena_check(arena, err);
    } else if (bytes.state == PC_BUF_FULL) {
        pc_error_set_hint(err, "the service takes at most 1,000,000 bytes");
    }
    pc_buf_release(&bytes);
    return result;
}

bool pc_input_file_is_text(const struct pc_input_file *file)
{
    return !file->is_garbled && strlen(file->text) == file->size &&
           pc_utf8_valid_prefix(file->text, file->size) == file->size;
}

size_t pc_input_file_line(const struct pc_input_file *file, const char *at)
{
    size_t line = 1;

    for (const char *c = file->text; c < at; c++)
        line += *c == '\n' || (*c == '\r' && c[1] != '\n');
    return line;
}

bool pc_has_ending(const char *name, const char *const *endings)
{
    size_t length = strlen(name);

    for (; *endings; endings++)
        if (length >= strlen(*endings) &&
            strcasecmp(name + length - strlen(*endings), *endings) == 0)
            return true;
    return false;
}

bool pc_is_cuda_file(const char *name)
{
    static const char *const endings[] = {".cu", ".cuh", ".cpp", ".cc",  ".cxx", ".c",
                                          ".h",  ".hpp", ".hh",  ".hxx", ".inl", NULL};

    return pc_has_ending(name, endings);
}

bool pc_is_python_file(const char *name)
{
    return pc_has_ending(name, (const char *const[]){".py", ".pyw", NULL});
}
