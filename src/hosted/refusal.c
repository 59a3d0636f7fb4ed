#include "hosted/refusal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buf.h"
#include "base/text.h"

enum { WORDS_SIZE = 1500, PAGE_WORDS_SIZE = 200 };

static const char register_hint[] = "run 'popcorn register github' (or discord), or 'popcorn "
                                    "reregister' if the service already knows your account";
static const char check_hint[] = "'popcorn check FILE' shows where";

static const struct {
    const char *words;
    enum pc_status status;
    const char *hint;
} known_refusals[] = {
    {"Rate limit exceeded", PC_ERATE_LIMIT, NULL},
    {"KernelGuard pre-check (", PC_EREFUSED, "change the code that the rule names"},
    {"admin token", PC_EAUTH, "check POPCORN_ADMIN_TOKEN"},
    {"Authorization header", PC_EAUTH, "check POPCORN_ADMIN_TOKEN"},
    {"do not have access", PC_EAUTH,
     "the leaderboard is closed; run 'popcorn join CODE' with an invite"},
    {"Not authorized to", PC_EAUTH, "that submission is someone else's"},
    {"X-Popcorn-Cli-Id", PC_EAUTH, register_hint},
    {"work on another stream", PC_EINPUT,
     "the ban is a text match that includes comments; 'popcorn check FILE' shows where"},
    {"Empty file", PC_EINPUT, NULL},
    {"file is too large", PC_EINPUT, NULL},
    {"as UTF-8", PC_EINPUT, check_hint},
    {"POPCORN directive", PC_EINPUT, check_hint},
    {"list index out of range", PC_EINPUT,
     "a #!POPCORN line may have no key; 'popcorn check FILE' shows where"},
    {"submission script header", PC_EINPUT, check_hint},
    {"Please provide a Python", PC_EINPUT, NULL},
    {"ncu_kernel_name_base must", PC_EUSAGE, NULL},
    {"` does not exist", PC_EREFUSED, "'popcorn leaderboards' lists them"},
    {"GPU type '", PC_EREFUSED, "'popcorn leaderboards' lists each one's GPUs"},
    {"supported single NVIDIA GPU", PC_EREFUSED,
     "the service profiles on T4, L4, A100, H100 and B200"},
    {"benchmark_index must", PC_EREFUSED, "'popcorn shapes LEADERBOARD' lists the indices"},
    {"deadline to submit", PC_EREFUSED, "'popcorn leaderboards' lists the open ones"},
};

static enum pc_status kind_of(long status, bool from_the_service)
{
    if (status == 401 || (status == 403 && from_the_service))
        return PC_EAUTH;
    if (status == 429)
        return PC_ERATE_LIMIT;
    if (status == 413)
        return PC_EINPUT;
    if (status == 422)
        return PC_EUSAGE;
    return status / 100 == 4 && status != 408 && from_the_service ? PC_EREFUSED : PC_ESERVICE;
}

static void read_rate_limit(struct pc_error *err, const char *words)
{
    static const char lead[] = "Try again in ";
    const char *wait = strstr(words, lead);

    if (strstr(words, "/0 ")) {
        pc_error_set_hint(err, "the limit is 0, so waiting will not help");
        return;
    }
    if (wait && isdigit((unsigned char)wait[sizeof lead - 1]))
        err->retry_after_s = (double)strtol(wait + sizeof lead - 1, NULL, 10);
    pc_error_set_hint(err, "--wait-for-quota waits and then submits; --local has no quota");
}

/* `status` is 0 for an event that names none. */
static void refuse(struct pc_error *err, long status, const char *words, bool from_the_service)
{
    /* FastAPI's own words for a path or a method that it does not serve. */
    bool no_route = strcmp(words, "Not Found") == 0 || status == 405;
    enum pc_status kind = kind_of(status, from_the_service && !no_route);
    const char *hint = kind == PC_EAUTH ? register_hint : NULL;
    char code[32] = "";

    for (size_t i = 0; i < PC_COUNT(known_refusals) && status > 0 && status <= 500; i++) {
        if (strstr(words, known_refusals[i].words) && status != 422) {
            kind = known_refusals[i].status;
            hint = known_refusals[i].hint;
            break;
        }
    }
    if (kind == PC_ESERVICE)
        hint = status / 100 == 4 ? "check the service's address, and any proxy in between"
                                 : "this is not the kernel's fault; try again in a few minutes";
    if (status > 0)
        pc_format(code, sizeof code, " (HTTP %ld)", status);
    pc_error_set(err, kind, "the service %s%s%s%s", kind == PC_ESERVICE ? "had a fault" : "refused",
                 code, *words ? ": " : "", words);
    if (kind == PC_ERATE_LIMIT)
        read_rate_limit(err, words);
    else if (hint)
        pc_error_set_hint(err, "%s", hint);
}

static void append(char *words, size_t size, const char *separator, const char *text)
{
    size_t used = strlen(words);

    if (*text)
        pc_format(words + used, size - used, "%s%s", used ? separator : "", text);
}

static void describe_fields(char words[WORDS_SIZE], const cJSON *list)
{
    const cJSON *item;

    cJSON_ArrayForEach (item, list) {
        const char *field = "the request";
        const cJSON *place;

        cJSON_ArrayForEach (place, pc_json_array(item, "loc"))
            field = cJSON_IsString(place) ? place->valuestring : field;
        append(words, WORDS_SIZE, "; ", field);
        append(words, WORDS_SIZE, ": ", pc_json_text(item, "msg", "not valid"));
    }
}

static void describe_json(char words[WORDS_SIZE], const cJSON *body)
{
    static const char *const keys[] = {"detail", "message", "error", "raw_error"};

    words[0] = '\0';
    describe_fields(words, pc_json_array(body, "detail"));
    for (size_t i = 0; i < PC_COUNT(keys); i++)
        append(words, WORDS_SIZE, ": ", pc_json_text(body, keys[i], ""));
}

/* A page's title, or else the start of its text, on one line and without tags. */
static void describe_page(char words[PAGE_WORDS_SIZE], const char *page, size_t size)
{
    const char *title = pc_find_any_case(page, size, "<title"), *end = page + size;
    size_t used = 0;
    bool in_tag = false;

    for (const char *at = title ? title : page; at < end && used + 1 < PAGE_WORDS_SIZE; at++) {
        bool blank = in_tag || *at == '<' || *at == '\0' || isspace((unsigned char)*at);

        if (*at == '<' && title && used > 0)
            break;
        in_tag = *at == '<' || (in_tag && *at != '>');
        if (!blank)
            words[used++] = *at;
        else if (used > 0 && words[used - 1] != ' ')
            words[used++] = ' ';
    }
    words[used] = '\0';
    pc_trim(words);
}

void pc_refusal_from_body(struct pc_error *err, long status, const char *body, size_t size)
{
    char words[WORDS_SIZE] = "";
    cJSON *json;

    if (pc_json_parse(&json, body, size, err) == 0)
        describe_json(words, json);
    cJSON_Delete(json);

    bool from_the_service = words[0] != '\0';
    if (!from_the_service)
        describe_page(words, body, size);
    refuse(err, status, words, from_the_service);
}

void pc_refusal_from_event(struct pc_error *err, const cJSON *event)
{
    long long status = pc_json_integer(event, "status_code", 0);
    char words[WORDS_SIZE];

    describe_json(words, event);
    refuse(err, status > 0 && status < 1000 ? (long)status : 0, words, true);
}

/* "Rate limit exceeded: 6/6 test submissions per hour." */
long long pc_refusal_hourly_limit(const struct pc_error *err)
{
    const char *words = strstr(err->message, "Rate limit exceeded");
    const char *slash = words ? strchr(words, '/') : NULL;
    char *rest;

    if (err->status != PC_ERATE_LIMIT || !slash)
        return 0;

    long long limit = strtoll(slash + 1, &rest, 10);
    return pc_starts_with(rest, " test ") ? limit : 0;
}
