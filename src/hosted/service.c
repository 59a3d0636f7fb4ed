#include "hosted/service.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/os/clock.h"
#include "hosted/redact.h"
#include "hosted/refusal.h"
#include "job/origin.h"

#define FIRST_BACKOFF_S 0.25
#define SHORTEST_PAUSE_S 1.0
/* With the request itself, the end of a job is still noticed within five seconds. */
#define LONGEST_PAUSE_S 4.5

enum { BRIEF_ATTEMPTS = 4, DEFAULT_TIMEOUT_S = 3600, DEFAULT_IDLE_TIMEOUT_S = 60 };
enum { LONGEST_BACKOFF_S = 15 };

int pc_service_open(struct pc_service *service, const char *url, const char *source,
                    struct pc_error *err)
{
    char origin[PC_URL_MAX];

    *service = (struct pc_service){
        .http = {.timeout_s = DEFAULT_TIMEOUT_S, .idle_timeout_s = DEFAULT_IDLE_TIMEOUT_S}};
    pc_copy(origin, sizeof origin, url);
    pc_copy(service->base, sizeof service->base, pc_trim(origin));
    for (size_t size = strlen(service->base); size > 0 && service->base[size - 1] == '/'; size--)
        service->base[size - 1] = '\0';
    if (!pc_url_origin(origin, service->base) || !strstr(service->base, "://") ||
        strpbrk(service->base, "?#")) {
        pc_error_set(err, PC_EUSAGE, "%s is not a usable address: '%s'", source, url);
        return pc_hint(err, "write it as https://host[:port][/path]");
    }

    const char *path = strchr(strstr(service->base, "://") + 3, '/');
    pc_format(service->name, sizeof service->name, "%s%s", origin, path ? path : "");
    return pc_http_open(&service->http, err);
}

int pc_service_open_hosted(struct pc_service *service, struct pc_error *err)
{
    const char *url = pc_env("POPCORN_API_URL");

    return pc_service_open(service, url ? url : PC_HOSTED_URL, "POPCORN_API_URL", err);
}

static int use_secret(struct pc_service *service, const char *header, const char *secret,
                      struct pc_error *err)
{
    char trimmed[PC_SECRET_MAX];
    bool whole = pc_copy(trimmed, sizeof trimmed, secret ? secret : "");

    pc_copy(service->secret, sizeof service->secret, pc_trim(trimmed));
    service->credential[0] = '\0';
    for (const char *c = service->secret; *c; c++)
        whole &= isprint((unsigned char)*c) != 0;
    if (!whole)
        return pc_fail(err, PC_EINPUT,
                       "it is too long, or has characters that a header cannot hold");
    if (secret)
        pc_format(service->credential, sizeof service->credential, "%s%s", header, service->secret);
    return 0;
}

int pc_service_use_id(struct pc_service *service, const char *id, struct pc_error *err)
{
    if (use_secret(service, "X-Popcorn-Cli-Id: ", id, err) < 0)
        return pc_context(err, "the id cannot be used");
    return 0;
}

int pc_service_use_token(struct pc_service *service, const char *token, struct pc_error *err)
{
    if (use_secret(service, "Authorization: Bearer ", token, err) < 0)
        return pc_context(err, "the token cannot be used");
    return 0;
}

struct pc_observer *pc_service_observe(struct pc_service *service, struct pc_observer *observer)
{
    struct pc_observer *earlier = service->http.observer;

    service->http.observer = observer;
    return earlier;
}

void pc_service_close(struct pc_service *service)
{
    pc_http_close(&service->http);
    pc_arena_release(&service->arena);
}

const char *pc_service_path(struct pc_service *service, const char *format, ...)
{
    const char *path = "";
    va_list args;

    va_start(args, format);
    for (const char *slot; (slot = strstr(format, "%s")); format = slot + 2)
        path = pc_arena_printf(&service->arena, "%s%.*s%s", path, (int)(slot - format), format,
                               pc_url_escape(&service->arena, va_arg(args, const char *)));
    va_end(args);
    return pc_arena_printf(&service->arena, "%s%s", path, format);
}

void pc_service_redact(const struct pc_service *service, char *text)
{
    pc_redact(text, strlen(text), service->secret);
}

void pc_service_explain(const struct pc_service *service, const struct pc_http_transfer *transfer,
                        struct pc_error *err)
{
    /* Before anything is clipped, and again for what came in a header or between tags. */
    pc_redact(transfer->body.data, transfer->body.size, service->secret);
    if (transfer->fault.status != PC_OK && transfer->status < 400)
        *err = transfer->fault;
    else
        pc_refusal_from_body(err, transfer->status, pc_buf_text(&transfer->body),
                             transfer->body.size);
    if (err->status == PC_ERATE_LIMIT && err->retry_after_s < 0)
        err->retry_after_s = transfer->retry_after_s;
    pc_service_redact(service, err->message);
}

bool pc_service_may_recover(const struct pc_http_transfer *transfer, const struct pc_error *cause)
{
    if (transfer->status >= 400)
        return transfer->status == 408 || transfer->status == 429 ||
               (transfer->status >= 500 && cause->status == PC_ESERVICE);
    return transfer->is_transient;
}

/* Sleeps after failed attempt number `attempt`, whose cause is in `err`, or gives up. */
static int back_off(struct pc_service *service, const struct pc_api_call *call, int attempt,
                    double asked_s, struct pc_error *err)
{
    struct pc_http *http = &service->http;
    bool patient = call->persistence == PC_TRY_UNTIL_TIMEOUT;
    double delay =
        fmin(ldexp(patient ? SHORTEST_PAUSE_S : FIRST_BACKOFF_S, attempt - 1), LONGEST_PAUSE_S);
    struct pc_error stop;

    if (call->persistence == PC_TRY_ONCE ||
        (!patient && (attempt == BRIEF_ATTEMPTS || asked_s > LONGEST_PAUSE_S)))
        return -1;
    if (attempt == 1)
        pc_observe_notice(http->observer, "No usable answer from %s; trying again.", service->name);
    if (pc_observe_sleep(
            http->observer,
            fmin(fmax(delay, fmin(asked_s, LONGEST_BACKOFF_S)), http->deadline - pc_now()),
            err) < 0)
        return -1;
    if (pc_http_check_deadline(http, &stop) == 0)
        return 0;
    return pc_fail(err, PC_ESERVICE, "%s; the last attempt: %s", stop.message, err->message);
}

/* Behind a proxy, a 200 can be a maintenance page or a body that stops short. */
static int parse_reply(const struct pc_service *service, const struct pc_api_call *call,
                       struct pc_http_transfer *transfer, cJSON **reply, struct pc_error *err)
{
    struct pc_error cause;

    pc_redact(transfer->body.data, transfer->body.size, service->secret);
    if (pc_json_parse(reply, pc_buf_text(&transfer->body), transfer->body.size, &cause) < 0) {
        transfer->is_transient = call->persistence == PC_TRY_UNTIL_TIMEOUT;
        pc_error_set(err, cause.status == PC_EIO ? PC_EIO : PC_ESERVICE,
                     "cannot read the reply from %s (HTTP %ld): %s", service->name,
                     transfer->status, cause.message);
        return pc_hint(err, "check the service's address, and any proxy in between");
    }
    if (!call->reply_type || (*reply)->type == call->reply_type)
        return 0;
    cJSON_Delete(*reply);
    *reply = NULL;
    return pc_service_odd_reply(service, call->reply_type == cJSON_Array ? "a list" : "an object",
                                err);
}

static int attempt_call(struct pc_service *service, const struct pc_api_call *call,
                        struct pc_http_transfer *transfer, cJSON **reply, struct pc_error *err)
{
    pc_http_run(&service->http, &transfer, 1);
    if (pc_http_transfer_succeeded(transfer))
        return reply ? parse_reply(service, call, transfer, reply, err) : 0;
    pc_service_explain(service, transfer, err);
    return -1;
}

static int perform(struct pc_service *service, const struct pc_api_call *call,
                   struct pc_http_transfer *transfer, cJSON **reply, struct pc_error *err)
{
    struct pc_http_request *request = &transfer->request;

    request->method = call->method ? call->method : "GET";
    request->url = pc_arena_printf(&service->arena, "%s%s", service->base, call->path);
    request->credential = service->credential[0] ? service->credential : NULL;
    request->credential_origin = service->base;
    request->form = call->form;
    request->json = call->json;
    if (pc_arena_check(&service->arena, err) < 0)
        return -1;
    for (int attempt = 1; attempt_call(service, call, transfer, reply, err) < 0; attempt++) {
        bool harmless = !call->method || call->repeatable || !transfer->was_sent;

        if (!harmless || !pc_service_may_recover(transfer, err) ||
            back_off(service, call, attempt, transfer->retry_after_s, err) < 0)
            return -1;
    }
    return 0;
}

int pc_service_send(struct pc_service *service, const struct pc_api_call *call,
                    struct pc_http_transfer *transfer, struct pc_error *err)
{
    return perform(service, call, transfer, NULL, err);
}

int pc_service_call(struct pc_service *service, const struct pc_api_call *call, cJSON **reply,
                    struct pc_error *err)
{
    struct pc_http_transfer transfer = {0};

    *reply = NULL;

    int result = perform(service, call, &transfer, reply, err);
    service->may_have_acted = transfer.was_sent && (result == 0 || err->status == PC_ESERVICE);
    pc_http_transfer_release(&transfer);
    return result;
}

int pc_service_odd_reply(const struct pc_service *service, const char *what, struct pc_error *err)
{
    pc_error_set(err, PC_ESERVICE, "the reply from %s is not as expected: it should have %s",
                 service->name, what);
    return pc_hint(err, "check the service's address, or look for a newer popcorn");
}

int pc_service_wait_for_quota(struct pc_service *service, struct pc_error *err)
{
    double patience = service->quota_patience_s;

    if (service->on_limit && pc_refusal_hourly_limit(err) > 0)
        service->on_limit(service->limit_context, pc_refusal_hourly_limit(err));
    if (err->status != PC_ERATE_LIMIT || err->retry_after_s < 0 || patience == 0)
        return -1;
    if (service->has_waited_for_quota)
        return pc_hint(err, "popcorn waited once already; something else is using the same quota");
    if (err->retry_after_s > patience)
        return pc_hint(err, "that is longer than --timeout allows");

    /* The service rounds the wait down to whole seconds. */
    double wait = err->retry_after_s + 1;
    pc_observe_notice(service->http.observer, "The hourly quota is used up; submitting at %s.",
                      pc_utc_text(time(NULL) + (time_t)wait).text);
    pc_observe_stage(service->http.observer, "waiting for quota");

    /* Nothing is at stake yet, and whoever closes the terminal does not expect a late upload. */
    enum pc_stakes stakes = pc_observe_stakes(service->http.observer, PC_NOTHING_AT_STAKE);
    int result = pc_observe_sleep(service->http.observer, wait, err);
    pc_observe_stakes(service->http.observer, stakes);
    pc_http_restart_clock(&service->http);
    service->has_waited_for_quota = true;
    return result;
}

int pc_service_pause(struct pc_service *service, double started, double last_poll,
                     struct pc_error *err)
{
    /* A twelfth, so that the end is noticed within a tenth of the job's duration. */
    double interval = fmin(fmax((last_poll - started) / 12, SHORTEST_PAUSE_S), LONGEST_PAUSE_S);
    double until = fmin(last_poll + interval, service->http.deadline);

    if (pc_observe_sleep(service->http.observer, until - pc_now(), err) < 0)
        return -1;
    return pc_http_check_deadline(&service->http, err);
}
