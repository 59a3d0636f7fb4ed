/* How popcorn's functions report failure: they return -1 and fill the caller's pc_error. */
#ifndef POPCORN_ERROR_H
#define POPCORN_ERROR_H

#ifdef __cplusplus
extern "C" {
#endif

enum pc_status {
    PC_OK,
    PC_EKERNEL,     /* wrong result, crash, compile error, time limit, not ranked */
    PC_EUSAGE,      /* bad options */
    PC_EINPUT,      /* a file that is unreadable, too large or not what was expected */
    PC_EAUTH,       /* not registered, or no access */
    PC_EREFUSED,    /* the service said no */
    PC_ERATE_LIMIT, /* the hourly quota is used up */
    PC_ESERVICE,    /* network, server or runner fault */
    PC_EPROFILER,   /* empty capture, counters denied, profiler or GPU missing */
    PC_EREGRESSION, /* a gate tripped */
    PC_EIO          /* cannot write, or out of memory */
};

struct pc_error {
    enum pc_status status;
    char message[2048];   /* what happened; may quote other people's text unescaped */
    char hint[512];       /* what to do next, or empty */
    double retry_after_s; /* with PC_ERATE_LIMIT; negative when unknown or never */
};

/* "input", "rate_limit" and so on: the `error.kind` of popcorn's JSON output. */
const char *pc_status_kind(enum pc_status status);

#ifdef __cplusplus
}
#endif

#endif
