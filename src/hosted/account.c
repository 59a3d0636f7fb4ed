#include "hosted/account.h"

#include <string.h>

#include "base/base64.h"
#include "base/os/clock.h"
#include "base/os/outfile.h"
#include "hosted/background.h"
#include "hosted/config.h"

#define CALLBACK "https%3A%2F%2Fsite--bot--dxfjds728w5v.code.run%2Fauth%2Fcli%2F"

/* The service forgets an id that is not linked within 20 minutes. */
enum { LOGIN_LIFETIME_S = 30 * 60, PENDING_SIZE = PC_SECRET_MAX };

static const char id_key[] = "cli_id";
static const char pending_key[] = "pending_cli_id";
static const char pending_since_key[] = "pending_since";

static int newest_submission(struct pc_service *hosted, enum pc_persistence persistence,
                             long long *id, struct pc_error *err)
{
    struct pc_api_call call = {
        .path = "/user/submissions?limit=1", .persistence = persistence, .reply_type = cJSON_Array};
    cJSON *list;

    if (pc_service_call(hosted, &call, &list, err) < 0)
        return -1;
    *id = pc_json_integer(list->child, "id", -1);
    cJSON_Delete(list);
    return 0;
}

int pc_account_verify(struct pc_service *hosted, struct pc_error *err)
{
    long long ignored;

    return newest_submission(hosted, PC_TRY_BRIEFLY, &ignored, err);
}

int pc_account_user_id(struct pc_service *hosted, char *out, size_t size, struct pc_error *err)
{
    cJSON *detail = NULL;
    long long id;

    if (newest_submission(hosted, PC_TRY_ONCE, &id, err) < 0 ||
        (id >= 0 && pc_background_fetch(hosted, id, PC_TRY_ONCE, &detail, err) < 0))
        return -1;
    pc_copy(out, size, pc_json_text(detail, "user_id", ""));
    cJSON_Delete(detail);
    return 0;
}

static int try_id(struct pc_service *hosted, const char *id, enum pc_persistence persistence,
                  struct pc_error *err)
{
    long long ignored;

    if (pc_service_use_id(hosted, id, err) < 0)
        return -1;
    return newest_submission(hosted, persistence, &ignored, err);
}

/* Ends the pending login, in favour of `id` unless that is NULL. */
static int keep_id(struct pc_config *config, const char *id, struct pc_error *err)
{
    if ((id && pc_config_set(config, id_key, id, err) < 0) ||
        pc_config_set(config, pending_key, NULL, err) < 0 ||
        pc_config_set(config, pending_since_key, NULL, err) < 0)
        return -1;
    return pc_config_save(config, err);
}

/*
 * Tries the pending ids, newest first. A finished login has made the old id worthless, so it is a
 * failure if the service cannot say.
 */
static int take_up_login(struct pc_service *hosted, struct pc_config *config, struct pc_error *err)
{
    const char *pending = pc_config_get(config, pending_key);
    const char *since_text = pc_config_get(config, pending_since_key);
    struct pc_error unsaved; /* the id is used all the same, and found again next time */
    char ids[PENDING_SIZE], *rest;
    time_t since = 0;

    if (!pending)
        return 0;
    pc_copy(ids, sizeof ids, pending);
    for (const char *id = strtok_r(ids, " ", &rest); id; id = strtok_r(NULL, " ", &rest)) {
        if (try_id(hosted, id, PC_TRY_BRIEFLY, err) == 0) {
            keep_id(config, id, &unsaved);
            return 0;
        }
        if (err->status == PC_ESERVICE || err->status == PC_ERATE_LIMIT)
            return pc_context(err, "cannot learn whether your last login was finished");
    }
    if (!since_text || !pc_parse_time(since_text, &since) ||
        difftime(time(NULL), since) > LOGIN_LIFETIME_S)
        keep_id(config, NULL, &unsaved);
    return 0;
}

static int read_configured_id(struct pc_service *hosted, struct pc_identity *identity,
                              struct pc_error *err)
{
    struct pc_config config;
    int result = pc_config_load(&config, err);

    if (result == 0)
        result = take_up_login(hosted, &config, err);
    if (result == 0 && pc_config_get(&config, id_key))
        pc_copy(identity->id, sizeof identity->id, pc_config_get(&config, id_key));
    pc_copy(identity->source, sizeof identity->source, config.path);
    pc_config_release(&config);
    return result;
}

int pc_account_identify(struct pc_service *hosted, struct pc_identity *identity,
                        struct pc_error *err)
{
    const char *variable = pc_env("POPCORN_CLI_ID")         ? "POPCORN_CLI_ID"
                           : pc_env("POPCORN_SUBMITTER_ID") ? "POPCORN_SUBMITTER_ID"
                                                            : NULL;

    identity->id[0] = '\0';
    if (variable) {
        pc_copy(identity->id, sizeof identity->id, pc_env(variable));
        pc_copy(identity->source, sizeof identity->source, variable);
    } else if (read_configured_id(hosted, identity, err) < 0) {
        return -1;
    }
    if (pc_service_use_id(hosted, identity->id[0] ? identity->id : NULL, err) < 0)
        return pc_context(err, "%s", identity->source);
    return 0;
}

int pc_account_require(const struct pc_identity *identity, struct pc_error *err)
{
    if (identity->id[0])
        return 0;
    pc_error_set(err, PC_EAUTH,
                 "unauthorized: you are not registered; there is no id in POPCORN_CLI_ID or '%s'",
                 identity->source);
    return pc_hint(err, "run 'popcorn register github' or 'popcorn register discord'");
}

static int fetch_new_id(struct pc_service *hosted, const char *provider, struct pc_login *login,
                        struct pc_error *err)
{
    static const char plain[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
    struct pc_api_call call = {.path = pc_service_path(hosted, "/auth/init?provider=%s", provider)};
    cJSON *reply;

    if (pc_service_call(hosted, &call, &reply, err) < 0)
        return -1;

    bool whole = pc_copy(login->id, sizeof login->id, pc_json_text(reply, "state", ""));
    cJSON_Delete(reply);
    if (!whole || !login->id[0] || login->id[strspn(login->id, plain)])
        return pc_service_odd_reply(hosted, "a new id as its 'state'", err);
    return 0;
}

/* Each provider leads back to the public service, whatever POPCORN_API_URL says. */
static int compose_url(struct pc_login *login, const char *provider, bool reset,
                       struct pc_error *err)
{
    struct pc_buf state = PC_BUF(PC_URL_MAX / 2);
    char json[PC_SECRET_MAX + 64];

    pc_format(json, sizeof json, "{\"cli_id\":\"%s\",\"is_reset\":%s}", login->id,
              reset ? "true" : "false");
    pc_base64_encode_url(&state, json, strlen(json));
    if (pc_equal(provider, "discord"))
        pc_format(login->url, sizeof login->url,
                  "https://discord.com/oauth2/authorize?client_id=1361364685491802243"
                  "&response_type=code&redirect_uri=%s&scope=identify&state=%s",
                  CALLBACK "discord", pc_buf_text(&state));
    else
        pc_format(login->url, sizeof login->url,
                  "https://github.com/login/oauth/authorize?client_id=Ov23lieFd2onYk4OnKIR"
                  "&state=%s&redirect_uri=%s",
                  pc_buf_text(&state), CALLBACK "github");

    int result = pc_buf_check(&state, PC_ESERVICE, "the new id", err);
    pc_buf_release(&state);
    return result;
}

static int remember_login(struct pc_config *config, const char *id, struct pc_error *err)
{
    const char *earlier = pc_config_get(config, pending_key);
    char ids[PENDING_SIZE];

    if (!pc_config_get(config, id_key))
        return keep_id(config, id, err);
    /* The address of an earlier attempt may still be the one that gets opened. */
    pc_format(ids, sizeof ids, "%s %s", id, earlier ? earlier : "");
    if (pc_config_set(config, pending_key, pc_trim(ids), err) < 0 ||
        pc_config_set(config, pending_since_key, pc_utc_text(time(NULL)).text, err) < 0)
        return -1;
    return pc_config_save(config, err);
}

int pc_login_begin(struct pc_service *hosted, const char *provider, bool reset,
                   struct pc_login *login, struct pc_error *err)
{
    struct pc_config config;
    int result = pc_config_load(&config, err);

    /* An earlier login may have been finished since, and then holds the only id that works. */
    if (result == 0)
        result = take_up_login(hosted, &config, err);
    if (result < 0 || pc_outfile_probe(config.path, err) < 0 ||
        pc_service_use_id(hosted, NULL, err) < 0 ||
        fetch_new_id(hosted, provider, login, err) < 0 ||
        compose_url(login, provider, reset, err) < 0 || remember_login(&config, login->id, err) < 0)
        result = -1;
    pc_config_release(&config);
    return result;
}

int pc_login_wait(struct pc_service *hosted, const struct pc_login *login, struct pc_error *err)
{
    double started = pc_now();
    struct pc_config config;

    while (try_id(hosted, login->id, PC_TRY_UNTIL_TIMEOUT, err) < 0)
        if (err->status != PC_EAUTH || pc_service_pause(hosted, started, pc_now(), err) < 0)
            return -1;

    int result = pc_config_load(&config, err) < 0 ? -1 : keep_id(&config, login->id, err);
    pc_config_release(&config);
    return result;
}
