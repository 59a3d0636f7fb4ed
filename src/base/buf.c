#include "base/buf.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int pc_array_reserve(void *items, size_t *capacity, size_t needed, size_t element_size,
                     struct pc_error *err)
{
    size_t grown = *capacity + *capacity / 2 + 8;
    void *block;

    if (needed <= *capacity)
        return 0;
    if (grown < needed)
        grown = needed;
    if (grown > SIZE_MAX / 2 / element_size)
        return pc_fail_memory(err);
    memcpy(&block, items, sizeof block);
    block = realloc(block, grown * element_size);
    if (!block)
        return pc_fail_memory(err);
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return 0;
}

static bool make_room(struct pc_buf *buf, size_t more)
{
    struct pc_error ignored;

    if (buf->state != PC_BUF_OK)
        return false;
    if (more > buf->limit - buf->size)
        buf->state = PC_BUF_FULL;
    else if (pc_array_reserve(&buf->data, &buf->capacity, buf->size + more + 1, 1, &ignored) < 0)
        buf->state = PC_BUF_NO_MEMORY;
    return buf->state == PC_BUF_OK && buf->data;
}

void pc_buf_add(struct pc_buf *buf, const void *data, size_t size)
{
    if (!make_room(buf, size))
        return;
    if (size > 0)
        memcpy(buf->data + buf->size, data, size);
    buf->size += size;
    buf->data[buf->size] = '\0';
}

void pc_buf_add_char(struct pc_buf *buf, char c)
{
    pc_buf_add(buf, &c, 1);
}

void pc_buf_add_text(struct pc_buf *buf, const char *text)
{
    pc_buf_add(buf, text, strlen(text));
}

void pc_buf_vprintf(struct pc_buf *buf, const char *format, va_list args)
{
    va_list again;

    va_copy(again, args);
    int size = vsnprintf(NULL, 0, format, args);
    if (size < 0) {
        buf->state = PC_BUF_FULL;
    } else if (make_room(buf, (size_t)size)) {
        vsnprintf(buf->data + buf->size, (size_t)size + 1, format, again);
        buf->size += (size_t)size;
    }
    va_end(again);
}

void pc_buf_printf(struct pc_buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    pc_buf_vprintf(buf, format, args);
    va_end(args);
}

const char *pc_buf_text(const struct pc_buf *buf)
{
    return buf->data ? buf->data : "";
}

void pc_buf_truncate(struct pc_buf *buf, size_t size)
{
    if (size >= buf->size)
        return;
    buf->size = size;
    buf->data[size] = '\0';
}

void pc_buf_clear(struct pc_buf *buf)
{
    pc_buf_truncate(buf, 0);
    buf->state = PC_BUF_OK;
}

int pc_buf_check(const struct pc_buf *buf, enum pc_status status, const char *what,
                 struct pc_error *err)
{
    if (buf->state == PC_BUF_OK)
        return 0;
    if (buf->state == PC_BUF_NO_MEMORY)
        return pc_fail_memory(err);
    if (buf->limit % PC_MIB == 0)
        return pc_fail(err, status, "%s is larger than %zu MiB", what, buf->limit / PC_MIB);
    return pc_fail(err, status, "%s is larger than %zu bytes", what, buf->limit);
}

void pc_buf_release(struct pc_buf *buf)
{
    free(buf->data);
    *buf = PC_BUF(buf->limit);
}
