/*
 * A growable byte buffer with a ceiling. It remembers its first failure and ignores later writes,
 * so a caller appends freely and calls pc_buf_check once. The bytes are always followed by a NUL.
 */
#ifndef PC_BASE_BUF_H
#define PC_BASE_BUF_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

#define PC_KIB ((size_t)1 << 10)
#define PC_MIB ((size_t)1 << 20)

struct pc_buf {
    char *data; /* NULL until the first write */
    size_t size, capacity, limit;
    enum { PC_BUF_OK, PC_BUF_FULL, PC_BUF_NO_MEMORY } state;
};

#define PC_BUF(ceiling) ((struct pc_buf){.limit = (ceiling)})

void pc_buf_add(struct pc_buf *buf, const void *data, size_t size);
void pc_buf_add_char(struct pc_buf *buf, char c);
void pc_buf_add_text(struct pc_buf *buf, const char *text);
void pc_buf_printf(struct pc_buf *buf, const char *format, ...) PC_PRINTF(2, 3);
void pc_buf_vprintf(struct pc_buf *buf, const char *format, va_list args) PC_PRINTF(2, 0);

/* Never NULL. Borrowed until the next write. */
const char *pc_buf_text(const struct pc_buf *buf);
void pc_buf_truncate(struct pc_buf *buf, size_t size);
/* Empties the buffer and forgets its failure. */
void pc_buf_clear(struct pc_buf *buf);
/* Fails with `status` and "<what> is larger than ..." if the ceiling was hit. */
int pc_buf_check(const struct pc_buf *buf, enum pc_status status, const char *what,
                 struct pc_error *err);
void pc_buf_release(struct pc_buf *buf);

/*
 * Makes room for `needed` elements in a malloc'ed array; `items` is the address of its pointer.
 * On failure the array is unchanged.
 */
int pc_array_reserve(void *items, size_t *capacity, size_t needed, size_t element_size,
                     struct pc_error *err);

#endif
