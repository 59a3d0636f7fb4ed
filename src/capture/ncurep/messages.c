/* The messages of ncu's own rules. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "capture/ncurep/reader.h"

enum { RULE_ID = 1, RULE_BODY = 3, RULE_SECTION = 4, BODY_ITEM = 1 };
enum { ITEM_MESSAGE = 1, ITEM_SPEEDUP = 10, MESSAGE_TEXT = 1, MESSAGE_TYPE = 2 };
enum { SPEEDUP_KIND = 1, SPEEDUP_PERCENT = 2, SPEEDUP_GLOBAL = 2 };

static void copy_field(char *out, size_t out_size, struct pc_span span, uint64_t number)
{
    size_t size;
    const char *bytes = pc_span_peek(pc_span_field(span, number).bytes, &size);

    pc_format(out, out_size, "%.*s", (int)size, bytes);
}

/*
 * "@section:ID:text@" and "@source:address:text@" become "text"; "@url:text:address@" becomes
 * "text (address)". Either is shorter than its markup, so this works in place.
 */
static void remove_markup(char *text)
{
    char *out = text;

    for (const char *at = text; *at;) {
        bool is_url = pc_starts_with(at, "@url:");
        bool is_link = is_url || pc_starts_with(at, "@section:") || pc_starts_with(at, "@source:");
        const char *end = is_link ? strchr(at + 1, '@') : NULL;
        const char *first = end ? strchr(at, ':') + 1 : NULL;
        const char *colon = end ? memchr(first, ':', (size_t)(end - first)) : NULL;

        if (!colon) {
            *out++ = *at++;
            continue;
        }
        if (is_url) {
            memmove(out, first, (size_t)(colon - first));
            out += colon - first;
            *out++ = ' ';
            *out++ = '(';
        }
        memmove(out, colon + 1, (size_t)(end - colon - 1));
        out += end - colon - 1;
        if (is_url)
            *out++ = ')';
        at = end + 1;
    }
    *out = '\0';
}

void pc_ncurep_read_rule(struct pc_ncurep_reader *reader, struct pc_launch *launch,
                         struct pc_span rule)
{
    struct pc_span body = pc_span_field(rule, RULE_BODY).bytes;
    char id[128], section[128], text[4096];

    copy_field(id, sizeof id, rule, RULE_ID);
    copy_field(section, sizeof section, rule, RULE_SECTION);
    for (struct pc_field item; pc_span_next_of(&body, BODY_ITEM, &item);) {
        struct pc_span message = pc_span_field(item.bytes, ITEM_MESSAGE).bytes;
        struct pc_span speedup = pc_span_field(item.bytes, ITEM_SPEEDUP).bytes;
        struct pc_field percent = pc_span_field(speedup, SPEEDUP_PERCENT);
        uint64_t type = pc_span_field(message, MESSAGE_TYPE).value;
        bool is_known = type >= PC_MESSAGE_INFO && type <= PC_MESSAGE_OPT;

        copy_field(text, sizeof text, message, MESSAGE_TEXT);
        if (!*text)
            continue;
        remove_markup(text);
        pc_builder_add_message(
            reader->builder, launch,
            (struct pc_message){
                .rule = id,
                .section = section,
                .text = text,
                .type = is_known ? (enum pc_message_type)type : PC_MESSAGE_INFO,
                .speedup_pct = isfinite(pc_field_real(&percent)) ? pc_field_real(&percent) : NAN,
                .speedup_is_global = pc_span_field(speedup, SPEEDUP_KIND).value == SPEEDUP_GLOBAL});
        if (pc_builder_is_full(reader->builder))
            return;
    }
}
