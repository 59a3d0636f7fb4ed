#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *kind;
    int exit_code;
} statuses[] = {
    [PC_OK] = {"ok", 0},
    [PC_EKERNEL] = {"kernel", 1},
    [PC_EUSAGE] = {"usage", 2},
    [PC_EINPUT] = {"input", 2},
    [PC_EAUTH] = {"auth", 3},
    [PC_EREFUSED] = {"refused", 4},
    [PC_ERATE_LIMIT] = {"rate_limit", 5},
    [PC_ESERVICE] = {"service", 6},
    [PC_EPROFILER] = {"profiler", 7},
    [PC_EREGRESSION] = {"regression", 8},
    [PC_EIO] = {"io", 9},
};

const char *pc_status_kind(enum pc_status status)
{
    return (size_t)status < PC_COUNT(statuses) ? statuses[status].kind : "unknown";
}

int pc_status_exit_code(enum pc_status status)
{
    return statuses[status].exit_code;
}

PC_PRINTF(4, 0)
static void fill(struct pc_error *err, enum pc_status status, const char *cause, const char *format,
                 va_list args)
{
    char message[sizeof err->message];

    pc_vformat(message, sizeof message, format, args);
    pc_format(err->message, sizeof err->message, "%s%s%s", message, cause ? ": " : "",
              cause ? cause : "");
    err->status = status;
    err->hint[0] = '\0';
    err->retry_after_s = -1;
}

void pc_error_set(struct pc_error *err, enum pc_status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fill(err, status, NULL, format, args);
    va_end(args);
}

void pc_error_set_errno(struct pc_error *err, enum pc_status status, const char *format, ...)
{
    int number = errno;
    char cause[128];
    va_list args;

    if (strerror_r(number, cause, sizeof cause) != 0)
        pc_format(cause, sizeof cause, "error %d", number);
    va_start(args, format);
    fill(err, status, cause, format, args);
    va_end(args);
    errno = number;
}

void pc_error_set_hint(struct pc_error *err, const char *format, ...)
{
    char hint[sizeof err->hint];
    va_list args;

    va_start(args, format);
    pc_vformat(hint, sizeof hint, format, args);
    va_end(args);
    pc_copy(err->hint, sizeof err->hint, hint);
}

void pc_error_prefix(struct pc_error *err, const char *format, ...)
{
    char context[sizeof err->message];
    char message[sizeof err->message];
    va_list args;

    va_start(args, format);
    pc_vformat(context, sizeof context, format, args);
    va_end(args);
    pc_format(message, sizeof message, "%s: %s", context, err->message);
    pc_copy(err->message, sizeof err->message, message);
}
