#include "hosted/feed.h"

#include <string.h>

static bool field_is(const struct pc_feed *feed, const char *name)
{
    return feed->field_size == strlen(name) && memcmp(feed->field, name, feed->field_size) == 0;
}

/* `next` is the character after the field's name. An empty name starts a comment. */
static int end_field(struct pc_feed *feed, char next, struct pc_error *err)
{
    bool whole = next == ':' || next == '\r' || next == '\n';

    if (whole && field_is(feed, "data"))
        feed->state = next == ':' ? PC_FEED_DATA_START : PC_FEED_IGNORED;
    else if (whole && (field_is(feed, "") || field_is(feed, "event") || field_is(feed, "id") ||
                       field_is(feed, "retry")))
        feed->state = PC_FEED_IGNORED;
    else
        feed->state = PC_FEED_STRAY;

    size_t size = feed->field_size;
    feed->field_size = 0;
    return feed->state == PC_FEED_STRAY ? pc_scanner_stray(feed->scanner, feed->field, size, err)
                                        : 0;
}

static int take_field_character(struct pc_feed *feed, char c, size_t *used, struct pc_error *err)
{
    bool line_end = c == '\r' || c == '\n', second_half = c == '\n' && feed->after_cr;

    *used = 1;
    feed->after_cr = false;
    if (second_half)
        return 0;
    if (line_end && feed->field_size == 0) {
        feed->after_cr = c == '\r';
        return pc_scanner_finish(feed->scanner, false, err);
    }
    if (!line_end && c != ':' && feed->field_size < sizeof feed->field) {
        feed->field[feed->field_size++] = c;
        return 0;
    }

    int result = end_field(feed, c, err);
    *used = feed->state == PC_FEED_DATA_START;
    return result;
}

static size_t line_length(const char *data, size_t size)
{
    /* Bounded, or a feed of bare CRs would search its whole rest for an LF on each line. */
    size_t length = size < PC_SCANNER_PIECE / 8 ? size : PC_SCANNER_PIECE / 8;
    const char *end = memchr(data, '\n', length);

    length = end ? (size_t)(end - data) : length;
    end = memchr(data, '\r', length);
    return end ? (size_t)(end - data) : length;
}

/* The lines of one event's data are joined with nothing: between JSON tokens a break means none. */
static int take_line(struct pc_feed *feed, const char *data, size_t size, size_t *used,
                     struct pc_error *err)
{
    size_t length = 0, more;
    int result = 0;

    while ((more = line_length(data + length, size - length)) > 0)
        length += more;
    *used = length + (length < size);
    if (feed->state == PC_FEED_DATA)
        result = pc_scanner_feed(feed->scanner, data, length, err);
    else if (feed->state == PC_FEED_STRAY)
        result = pc_scanner_stray(feed->scanner, data, *used, err);
    if (length < size) {
        feed->state = PC_FEED_FIELD;
        feed->after_cr = data[length] == '\r';
    }
    return result;
}

static int step(struct pc_feed *feed, const char *data, size_t size, size_t *used,
                struct pc_error *err)
{
    switch (feed->state) {
    case PC_FEED_START:
        *used = *data && strchr("\xef\xbb\xbf \t\r\n", *data);
        if (!*used)
            feed->state = *data == '{' ? PC_FEED_PLAIN : PC_FEED_FIELD;
        return 0;
    case PC_FEED_PLAIN:
        *used = size;
        return pc_scanner_feed(feed->scanner, data, size, err);
    case PC_FEED_FIELD:
        return take_field_character(feed, *data, used, err);
    case PC_FEED_DATA_START:
        *used = *data == ' ';
        feed->state = PC_FEED_DATA;
        return 0;
    default:
        return take_line(feed, data, size, used, err);
    }
}

int pc_feed_push(struct pc_feed *feed, const char *data, size_t size, struct pc_error *err)
{
    for (size_t used; size > 0; data += used, size -= used)
        if (step(feed, data, size, &used, err) < 0)
            return -1;
    return 0;
}

int pc_feed_finish(struct pc_feed *feed, struct pc_error *err)
{
    return pc_scanner_finish(feed->scanner, true, err);
}
