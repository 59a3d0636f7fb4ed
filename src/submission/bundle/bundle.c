#include "submission/bundle/bundle.h"

#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "base/unicode.h"
#include "submission/bundle/cuda.h"
#include "submission/bundle/places.h"
#include "submission/bundle/python.h"
#include "submission/directives.h"

enum { LARGEST_BUNDLE_MIB = 16 };

static int check_file(const struct pc_input_file *file, struct pc_error *err)
{
    size_t length = strlen(file->name);
    bool is_plain = length < PC_PART_NAME_MAX && pc_utf8_valid_prefix(file->name, length) == length;

    for (const char *c = file->name; *c; c++)
        is_plain &= (unsigned char)*c >= ' ' && *c != '"' && *c != '\\';
    if (!is_plain) {
        pc_error_set(err, PC_EINPUT, "the name of '%s' cannot go into a bundle", file->path);
        return pc_hint(err, "rename it: UTF-8 under %d bytes, with no quote, backslash or control",
                       PC_PART_NAME_MAX);
    }
    if (!pc_input_file_is_text(file)) {
        pc_error_set(err, PC_EINPUT, "'%s' is not UTF-8 text, so it cannot be bundled", file->path);
        return pc_hint(err, "save it as UTF-8; the service's checks must be able to read it");
    }
    if (pc_is_bundle(file->text) || pc_has_bundle_mark(file->text)) {
        pc_error_set(err, PC_EINPUT, "'%s' is a bundle already, or a piece of one", file->path);
        return pc_hint(err, "name the files that it was made from");
    }
    return 0;
}

/*
 * The service reads directives only in the comments at the top, so the main file's are repeated
 * there, on their own lines. Its other comments are not: one may name an encoding.
 */
static void add_header(struct pc_buf *out, const struct pc_input_file *main_file)
{
    const char *comment = pc_is_cuda_file(main_file->name) ? "//" : "#";
    const struct pc_buf text = {.data = (char *)main_file->text, .size = main_file->size};
    struct pc_directive_reader reader = {.text = &text};
    struct pc_directive directive;
    size_t line = 1;

    for (; pc_directive_next(&reader, &directive) && directive.leading; line++) {
        const char *start = main_file->text + directive.offset;

        for (; line < directive.line; line++)
            pc_buf_printf(out, "%s\n", comment);
        pc_buf_printf(out, "%.*s\n", (int)strcspn(start, "\r\n"), start);
    }
    pc_buf_printf(out, "%s" PC_BUNDLE_BANNER "\n", comment);
    pc_bundle_mark(out, main_file->name, line);
}

static int join(struct pc_buf *out, const struct pc_input_file *files, size_t count,
                struct pc_error *err)
{
    if (count == 1) {
        pc_buf_add(out, files->text, files->size);
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        if (check_file(&files[i], err) < 0)
            return -1;
    add_header(out, files);
    if (pc_is_cuda_file(files->name))
        return pc_bundle_cuda(out, files, count, err);
    return pc_bundle_python(out, files, count, err);
}

int pc_bundle(struct pc_submission *out, const struct pc_input_file *files, size_t count,
              struct pc_error *err)
{
    *out = (struct pc_submission){.path = files->path,
                                  .name = pc_path_base(files->path),
                                  .text = PC_BUF(LARGEST_BUNDLE_MIB * PC_MIB),
                                  .was_utf16 = files->encoding != PC_UTF8};
    if (join(&out->text, files, count, err) < 0 ||
        pc_buf_check(&out->text, PC_EINPUT, "the bundle", err) < 0)
        return -1;
    return pc_sha256_hex(out->sha256, pc_buf_text(&out->text), out->text.size, err);
}
