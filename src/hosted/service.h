/* A server that speaks JSON: its address, the credential that only it may see, and retries. */
#ifndef PC_HOSTED_SERVICE_H
#define PC_HOSTED_SERVICE_H

#include "base/json.h"
#include "base/url.h"
#include "hosted/http.h"

enum { PC_SECRET_MAX = 512 };

struct pc_service {
    struct pc_http http;
    char base[PC_URL_MAX]; /* without a trailing slash */
    char name[PC_URL_MAX]; /* its origin and path, with no password: for messages and the history */
    char secret[PC_SECRET_MAX], credential[PC_SECRET_MAX + 32]; /* empty when anonymous */
    struct pc_arena arena;                                      /* for the parts of paths */
    /* Sit out a rate limit that clears within this many seconds, and then submit once more. */
    double quota_patience_s;
    bool has_waited_for_quota; /* for this job */
    /* Hears the runs an hour that a refusal says are allowed. May be NULL. */
    void (*on_limit)(void *context, long long limit);
    void *limit_context;
    bool may_have_acted; /* on the last pc_service_call, even if that failed */
};

/* `source` names the setting that `url` came from. Close the service whether or not this succeeds.
 */
int pc_service_open(struct pc_service *service, const char *url, const char *source,
                    struct pc_error *err);
/* The hosted API, at POPCORN_API_URL or its usual address. */
int pc_service_open_hosted(struct pc_service *service, struct pc_error *err);
/* NULL makes the service anonymous. */
int pc_service_use_id(struct pc_service *service, const char *id, struct pc_error *err);
int pc_service_use_token(struct pc_service *service, const char *token, struct pc_error *err);
/* Returns the observer that it had. */
struct pc_observer *pc_service_observe(struct pc_service *service, struct pc_observer *observer);
void pc_service_close(struct pc_service *service);

/* A path from a format whose every conversion is %s; the arguments are escaped. */
const char *pc_service_path(struct pc_service *service, const char *format, ...) PC_PRINTF(2, 3);

enum pc_persistence {
    PC_TRY_BRIEFLY, /* a few times, over two seconds */
    PC_TRY_ONCE,
    PC_TRY_UNTIL_TIMEOUT,
};

/* A POST is sent again only if its connection never opened, unless it is `repeatable`. */
struct pc_api_call {
    const char *method; /* NULL for GET */
    const char *path;
    const struct pc_form_field *form;
    const char *json;
    bool repeatable;
    enum pc_persistence persistence;
    int reply_type; /* cJSON_Object or cJSON_Array, if it matters */
};

/*
 * Runs the call as `transfer`, whose request may already hold a sink. Any reply but a whole 2xx is
 * an error. The caller releases the transfer.
 */
int pc_service_send(struct pc_service *service, const struct pc_api_call *call,
                    struct pc_http_transfer *transfer, struct pc_error *err);
/* The same for a reply of JSON, which the caller frees. */
int pc_service_call(struct pc_service *service, const struct pc_api_call *call, cJSON **reply,
                    struct pc_error *err);
/* Fills `err` with why a transfer did not succeed. The credential is blanked out of its body. */
void pc_service_explain(const struct pc_service *service, const struct pc_http_transfer *transfer,
                        struct pc_error *err);
/* Whether a request that is safe to repeat might do better next time. */
bool pc_service_may_recover(const struct pc_http_transfer *transfer, const struct pc_error *cause);
/* Blanks the credential out of a server's words. */
void pc_service_redact(const struct pc_service *service, char *text);
/* Fails, saying that the reply lacks `what`. */
int pc_service_odd_reply(const struct pc_service *service, const char *what, struct pc_error *err);
/* If `err` is a rate limit that is to be sat out, sleeps through it and succeeds. Once a job. */
int pc_service_wait_for_quota(struct pc_service *service, struct pc_error *err);
/* Sleeps between the polls of a job that began at `started`. Fails at the time limit. */
int pc_service_pause(struct pc_service *service, double started, double last_poll,
                     struct pc_error *err);

#endif
