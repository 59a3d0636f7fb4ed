/*
 * Takes the framing off a server-sent event feed, in pieces of any size, and passes each event's
 * data to a scanner. A body that is plain JSON passes as it is. Event names are not needed, since
 * the data says what it is, and a name may come after it.
 */
#ifndef PC_HOSTED_FEED_H
#define PC_HOSTED_FEED_H

#include "hosted/scanner.h"

/* Start with {.scanner = ...}. */
struct pc_feed {
    struct pc_scanner *scanner;
    enum {
        PC_FEED_START,
        PC_FEED_PLAIN,
        PC_FEED_FIELD,
        PC_FEED_DATA_START,
        PC_FEED_DATA,
        PC_FEED_IGNORED,
        PC_FEED_STRAY
    } state;
    char field[8];
    size_t field_size;
    bool after_cr;
};

int pc_feed_push(struct pc_feed *feed, const char *data, size_t size, struct pc_error *err);
/* The body is over, whether or not it was whole. */
int pc_feed_finish(struct pc_feed *feed, struct pc_error *err);

#endif
