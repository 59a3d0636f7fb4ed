#include "submission/folder/secrets.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "submission/python_tokens.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define KEY_BYTES LETTERS DIGITS "_-+/=."

enum { SHORTEST_KEY = 16, SHORTEST_PASSWORD = 4 };

/* Whether the name has these words, with no letter next to them. "_" stands for any separator. */
static bool has_words(const char *name, size_t size, const char *words)
{
    for (size_t start = 0; start < size; start++) {
        size_t at = start;
        const char *word = words;

        if (start > 0 && isalpha((unsigned char)name[start - 1]) &&
            !(islower((unsigned char)name[start - 1]) && isupper((unsigned char)name[start])))
            continue;
        for (; *word; word++) {
            if (*word == '_')
                at += at < size && strchr("_-. ", name[at]);
            else if (at < size && tolower((unsigned char)name[at]) == *word)
                at++;
            else
                break;
        }
        if (!*word && (at == size || !isalpha((unsigned char)name[at])))
            return true;
    }
    return false;
}

static bool has_any_words(const char *name, size_t size, const char *const *list)
{
    for (; *list; list++)
        if (has_words(name, size, *list))
            return true;
    return false;
}

bool pc_is_secret_name(const char *name)
{
    static const char *const endings[] = {
        ".pem", ".key", ".p12", ".pfx",  ".p8",     ".ppk",    ".jks",     ".keystore", ".kdbx",
        ".gpg", ".asc", ".env", ".ovpn", ".keytab", ".tfvars", ".tfstate", NULL};
    static const char *const words[] = {
        "id_rsa",      "id_dsa",          "id_ecdsa",    "id_ed25519",
        "secret",      "secrets",         "credential",  "credentials",
        "creds",       "password",        "passwords",   "passwd",
        "api_key",     "api_keys",        "private_key", "access_key",
        "access_keys", "service_account", "netrc",       "kubeconfig",
        "kaggle_json", "authorized_keys", NULL};
    /* A kernel's own source and folders are often named after a language model's tokens. */
    static const char *const data_words[] = {"token", "key", "auth", "cookies", NULL};
    static const char *const data[] = {".txt", ".json", ".yaml", ".yml", ".toml", ".ini", NULL};

    return pc_has_ending(name, endings) || has_any_words(name, strlen(name), words) ||
           (pc_has_ending(name, data) && has_any_words(name, strcspn(name, "."), data_words) &&
            !has_words(name, strlen(name), "per_token") && !has_words(name, strlen(name), "value"));
}

static bool looks_random(const char *text, size_t size)
{
    bool has_digit = false, has_letter = false;

    for (size_t i = 0; i < size; i++) {
        has_digit |= isdigit((unsigned char)text[i]) != 0;
        has_letter |= isalpha((unsigned char)text[i]) != 0;
    }
    return has_digit && has_letter;
}

/* The keys that services issue: a prefix, and then a long run of letters and digits. */
static bool is_issued_key(const char *word)
{
    static const struct {
        const char *prefix, *bytes;
        size_t shortest;
    } forms[] = {
        {"ghp_", LETTERS DIGITS, 30},      {"gho_", LETTERS DIGITS, 30},
        {"ghs_", LETTERS DIGITS, 30},      {"ghu_", LETTERS DIGITS, 30},
        {"github_pat_", KEY_BYTES, 30},    {"glpat-", KEY_BYTES, 20},
        {"hf_", LETTERS DIGITS, 30},       {"sk-", LETTERS DIGITS "_-", 32},
        {"sk_live_", LETTERS DIGITS, 20},  {"nvapi-", KEY_BYTES, 32},
        {"AKIA", LETTERS DIGITS, 16},      {"ASIA", LETTERS DIGITS, 16},
        {"AIza", LETTERS DIGITS "_-", 35}, {"xoxb-", KEY_BYTES, 20},
        {"xoxp-", KEY_BYTES, 20},          {"pypi-AgE", KEY_BYTES, 32},
        {"npm_", LETTERS DIGITS, 36},      {"rpa_", LETTERS DIGITS, 32},
        {"eyJhbGci", KEY_BYTES, 40},       {"AGE-SECRET-KEY-", LETTERS DIGITS, 32},
        {"LS0tLS1CRUdJTi", KEY_BYTES, 40}, /* "-----BEGIN" in base64 */
    };

    for (size_t i = 0; i < PC_COUNT(forms); i++)
        if (pc_starts_with(word, forms[i].prefix) &&
            strspn(word + strlen(forms[i].prefix), forms[i].bytes) >= forms[i].shortest)
            return true;
    return false;
}

/* `API_KEY = "..."` in source, where only a string counts; in data also `api_key: ...`. */
static bool is_assigned_secret(const char *name, size_t size, bool is_source)
{
    static const char *const keys[] = {"secret",       "api_key",       "access_key",
                                       "private_key",  "token",         "cli_id",
                                       "submitter_id", "authorization", NULL};
    static const char *const passwords[] = {"password", "passwd", "passphrase", NULL};
    const char *value = name + size + strspn(name + size, "\"'] \t");

    if (*value != '=' && *value != ':')
        return false;
    value += 1 + strspn(value + 1, " \t");

    bool is_quoted = *value == '"' || *value == '\'';
    if (is_source && !is_quoted)
        return false;
    value += is_quoted;
    if (has_any_words(name, size, passwords))
        return strcspn(value, "\"' \t\r\n") >= SHORTEST_PASSWORD;
    if (pc_starts_with(value, "Bearer "))
        value += strlen("Bearer ");

    size_t length = strspn(value, KEY_BYTES);
    return length >= SHORTEST_KEY && looks_random(value, length) && has_any_words(name, size, keys);
}

/* "://user:password@" */
static bool is_login(const char *after_scheme)
{
    size_t size = strcspn(after_scheme, "@/ \t\r\n\"'{$");

    return after_scheme[size] == '@' && memchr(after_scheme, ':', size);
}

const char *pc_find_secret(const struct pc_input_file *file)
{
    static const char *const marks[] = {"PRIVATE KEY-----", "PRIVATE KEY BLOCK", "PRIVATE KEY ----",
                                        "PuTTY-User-Key-File", "BEGIN OpenVPN Static key"};
    bool is_source = pc_is_python_file(file->name) || pc_is_cuda_file(file->name);

    for (size_t i = 0; i < PC_COUNT(marks); i++)
        if (strstr(file->text, marks[i]))
            return strstr(file->text, marks[i]);
    for (const char *at = file->text; *at;) {
        size_t size = 0;

        while (pc_is_name_byte(at[size]) || (size > 0 && at[size] == '-'))
            size++;
        if (size > 0 && (is_issued_key(at) || is_assigned_secret(at, size, is_source)))
            return at;
        if (pc_starts_with(at, "://") && is_login(at + strlen("://")))
            return at;
        at += size > 0 ? size : 1;
    }
    return NULL;
}
