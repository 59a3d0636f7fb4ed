#include "base/unicode.h"

#include <string.h>

size_t pc_utf8_decode(const char *text, size_t size, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;

    *code = size > 0 ? bytes[0] : 0;
    if (*code < 0x80)
        return size > 0;

    size_t length = *code >= 0xf0 ? 4 : *code >= 0xe0 ? 3 : 2;
    if (*code < 0xc2 || *code > 0xf4 || length > size)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
        return 0;
    return length;
}

size_t pc_utf8_encode(char out[4], uint32_t code)
{
    static const unsigned char lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3f));
    out[0] = (char)(lead[length] | code);
    return length;
}

size_t pc_utf8_valid_prefix(const char *text, size_t size)
{
    size_t at = 0, length;
    uint32_t code;

    while ((length = pc_utf8_decode(text + at, size - at, &code)) > 0)
        at += length;
    return at;
}

static size_t columns_of(uint32_t code)
{
    static const struct {
        uint32_t first, last;
        size_t columns;
    } ranges[] = {
        {0x300, 0x36f, 0},     {0x1100, 0x115f, 2}, {0x200b, 0x200d, 0}, {0x26a1, 0x26a1, 2},
        {0x2705, 0x2705, 2},   {0x274c, 0x274c, 2}, {0x2e80, 0xa4cf, 2}, {0xac00, 0xd7a3, 2},
        {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0}, {0xff00, 0xff60, 2}, {0x1f300, 0x1faff, 2},
        {0x20000, 0x3fffd, 2},
    };

    for (size_t i = 0; i < PC_COUNT(ranges) && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return ranges[i].columns;
    return 1;
}

size_t pc_utf8_columns(const char *text)
{
    size_t size = strlen(text), columns = 0;

    for (size_t at = 0; at < size;) {
        uint32_t code;
        size_t length = pc_utf8_decode(text + at, size - at, &code);

        columns += length ? columns_of(code) : 1;
        at += length ? length : 1;
    }
    return columns;
}

bool pc_is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

enum pc_encoding pc_encoding_detect(const char *data, size_t size, size_t *mark_size)
{
    *mark_size = 0;
    if (size >= 3 && memcmp(data, "\xef\xbb\xbf", 3) == 0) {
        *mark_size = 3;
        return PC_UTF8;
    }
    if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0)) {
        *mark_size = 2;
        return data[0] == '\xff' ? PC_UTF16_LE : PC_UTF16_BE;
    }
    if (size >= 6 && data[0] && !data[1] && data[2] && !data[3] && data[4] && !data[5])
        return PC_UTF16_LE;
    if (size >= 6 && !data[0] && data[1] && !data[2] && data[3] && !data[4] && data[5])
        return PC_UTF16_BE;
    return PC_UTF8;
}

static uint32_t unit_at(const char *data, enum pc_encoding encoding)
{
    uint32_t first = (unsigned char)data[0], second = (unsigned char)data[1];

    return encoding == PC_UTF16_LE ? second << 8 | first : first << 8 | second;
}

size_t pc_utf16_convert(struct pc_buf *out, const char *data, size_t size,
                        enum pc_encoding encoding)
{
    size_t at = 0;

    for (; size - at >= 2; at += 2) {
        uint32_t code = unit_at(data + at, encoding);
        char bytes[4];

        if (code >= 0xd800 && code < 0xdc00) {
            if (size - at < 4)
                break;

            uint32_t low = unit_at(data + at + 2, encoding);
            if (low >= 0xdc00 && low < 0xe000) {
                code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
                at += 2;
            }
        }
        if (code >= 0xd800 && code < 0xe000)
            code = 0xfffd;
        pc_buf_add(out, bytes, pc_utf8_encode(bytes, code));
    }
    return at;
}

enum pc_encoding pc_text_decode(struct pc_buf *text)
{
    size_t mark;
    enum pc_encoding encoding = pc_encoding_detect(pc_buf_text(text), text->size, &mark);

    if (encoding != PC_UTF8) {
        struct pc_buf converted = PC_BUF(text->limit);

        pc_utf16_convert(&converted, text->data + mark, text->size - mark, encoding);
        pc_buf_release(text);
        *text = converted;
    } else if (mark > 0) {
        memmove(text->data, text->data + mark, text->size - mark);
        pc_buf_truncate(text, text->size - mark);
    }
    return encoding;
}
