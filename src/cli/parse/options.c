#include "cli/parse/options.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

void pc_option_set_add(struct pc_option_set *set, const struct pc_option *table, void *args)
{
    for (const struct pc_option *row = table; row && row->kind; row++) {
        void *destination = args ? (char *)args + row->offset : NULL;

        if (row->kind == PC_OPT_GROUP) {
            pc_option_set_add(set, row->group, destination);
            continue;
        }
        assert(set->count < PC_MOST_OPTIONS);
        set->rows[set->count] = row;
        set->destinations[set->count++] = destination;
    }
}

static bool names(const char *word, const struct pc_option *option)
{
    size_t length = strlen(option->name);

    if (word[1] != '-')
        return option->letter && word[1] == option->letter &&
               (word[2] == '\0' || option->kind != PC_OPT_FLAG);
    return strncmp(word + 2, option->name, length) == 0 &&
           (word[2 + length] == '\0' || word[2 + length] == '=');
}

static size_t index_of(const struct pc_option_set *set, const char *word)
{
    size_t i = 0;

    while (i < set->count && !(word[0] == '-' && names(word, set->rows[i])))
        i++;
    return i;
}

const struct pc_option *pc_option_set_find(const struct pc_option_set *set, const char *word)
{
    size_t i = index_of(set, word);

    return i < set->count ? set->rows[i] : NULL;
}

void pc_option_synopsis(char *out, size_t size, const struct pc_option *option)
{
    char letter[5] = "";

    if (option->letter)
        pc_format(letter, sizeof letter, "-%c, ", option->letter);
    pc_format(out, size, "%s--%s%s%s%s", letter, option->name, option->placeholder ? " " : "",
              option->placeholder ? option->placeholder : "",
              option->kind == PC_OPT_WORDS ? "..." : "");
}

static void list_choices(char *out, size_t size, const char *const *choices)
{
    out[0] = '\0';
    for (size_t i = 0; choices[i]; i++) {
        size_t used = strlen(out);
        const char *separator = i == 0 ? "" : choices[i + 1] ? ", " : " or ";

        pc_format(out + used, size - used, "%s%s", separator, choices[i]);
    }
}

void pc_option_description(char *out, size_t size, const struct pc_option *option)
{
    char choices[256] = "";

    if (option->choices)
        list_choices(choices, sizeof choices, option->choices);
    pc_format(out, size, "%s%s%s", option->help, *choices ? ": " : "", choices);
}

static int unknown_option(const struct pc_option_set *set, const char *word, struct pc_error *err)
{
    char name[128];
    struct pc_nearest nearest = {.typed = name};
    int length = (int)strcspn(word, "=");

    pc_format(name, sizeof name, "%.*s", length - (int)strspn(word, "-"), word + strspn(word, "-"));
    for (size_t i = 0; i < set->count; i++)
        pc_nearest_offer(&nearest, set->rows[i]->name);
    pc_error_set(err, PC_EUSAGE, "unknown option '%.*s'", length, word);
    return nearest.best ? pc_hint(err, "did you mean --%s?", nearest.best) : -1;
}

static int store_choice(const struct pc_option *option, const char **destination, const char *value,
                        struct pc_error *err)
{
    struct pc_nearest nearest = {.typed = value};
    char choices[256];

    for (const char *const *choice = option->choices; *choice; choice++) {
        if (strcasecmp(*choice, value) == 0) {
            *destination = option->keeps_spelling ? value : *choice;
            return 0;
        }
        pc_nearest_offer(&nearest, *choice);
    }
    list_choices(choices, sizeof choices, option->choices);
    pc_error_set(err, PC_EUSAGE, "--%s takes %s, not '%s'", option->name, choices, value);
    return nearest.best ? pc_hint(err, "did you mean '%s'?", nearest.best) : -1;
}

static int store_integer(const struct pc_option *option, struct pc_given_integer *destination,
                         const char *value, struct pc_error *err)
{
    destination->given = true;
    if (!pc_parse_integer(value, &destination->value) || destination->value < option->minimum)
        return pc_fail(err, PC_EUSAGE, "--%s takes a whole number of %lld or more, not '%s'",
                       option->name, option->minimum, value);
    return 0;
}

static int store_number(const struct pc_option *option, struct pc_given_number *destination,
                        const char *value, struct pc_error *err)
{
    destination->given = true;
    if (!pc_parse_double(value, &destination->value) || destination->value <= 0)
        return pc_fail(err, PC_EUSAGE, "--%s takes a number above zero, not '%s'", option->name,
                       value);
    return 0;
}

/* The state of one pass over the words. */
struct parser {
    struct pc_parse *parse;
    char **next;
    size_t word_count;
    const char *values[PC_MOST_OPTIONS]; /* what each row was last given */
};

static int append(struct parser *parser, struct pc_strings *list, const char *value,
                  struct pc_error *err)
{
    if (!list->items)
        list->items =
            pc_arena_array(parser->parse->arena, parser->word_count + 1, sizeof *list->items);
    if (!list->items)
        return pc_fail_memory(err);
    list->items[list->count++] = value;
    return 0;
}

static int append_integer(struct parser *parser, const struct pc_option *option,
                          struct pc_integers *list, const char *value, struct pc_error *err)
{
    struct pc_given_integer number;

    if (store_integer(option, &number, value, err) < 0)
        return -1;
    if (!list->items)
        list->items = pc_arena_array(parser->parse->arena, parser->word_count, sizeof *list->items);
    if (!list->items)
        return pc_fail_memory(err);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == number.value)
            return 0;
    list->items[list->count++] = number.value;
    return 0;
}

static int store(struct parser *parser, size_t row, const char *value, struct pc_error *err)
{
    const struct pc_option *option = parser->parse->set->rows[row];
    void *destination = parser->parse->set->destinations[row];
    const char *earlier = parser->values[row];

    if (option->kind == PC_OPT_LIST || option->kind == PC_OPT_WORDS)
        return append(parser, destination, value, err);
    if (option->kind == PC_OPT_INTEGERS)
        return append_integer(parser, option, destination, value, err);
    if (earlier && strcmp(earlier, value) != 0)
        return pc_fail(err, PC_EUSAGE, "--%s is given twice, as '%s' and as '%s'", option->name,
                       earlier, value);
    parser->values[row] = value;
    if (option->kind == PC_OPT_INTEGER)
        return store_integer(option, destination, value, err);
    if (option->kind == PC_OPT_NUMBER)
        return store_number(option, destination, value, err);
    if (option->choices)
        return store_choice(option, destination, value, err);
    *(const char **)destination =
        option->kind == PC_OPT_OUTPUT && pc_equal(value, "-") ? NULL : value;
    return 0;
}

static const char *attached_value(const char *word)
{
    const char *equals = strchr(word, '=');

    if (word[1] == '-')
        return equals ? equals + 1 : NULL;
    return word[2] ? word + 2 + (word[2] == '=') : NULL;
}

static int parse_option(struct parser *parser, size_t row, const char *word, struct pc_error *err)
{
    const struct pc_option *option = parser->parse->set->rows[row];
    const char *value = attached_value(word);

    if (option->kind == PC_OPT_FLAG) {
        *(bool *)parser->parse->set->destinations[row] = true;
        return value ? pc_fail(err, PC_EUSAGE, "--%s takes no value", option->name) : 0;
    }
    /* A forgotten value must not swallow the next option. */
    if (!value && *parser->next && !pc_starts_with(*parser->next, "--"))
        value = *parser->next++;
    if (!value || (*value == '\0' && option->kind != PC_OPT_TEXT))
        return pc_fail(err, PC_EUSAGE, "--%s needs a value (%s)", option->name,
                       option->placeholder);
    if (store(parser, row, value, err) < 0)
        return -1;
    while (option->kind == PC_OPT_WORDS && *parser->next && **parser->next != '-')
        if (store(parser, row, *parser->next++, err) < 0)
            return -1;
    return 0;
}

static int parse_word(struct parser *parser, const char *word, struct pc_error *err)
{
    struct pc_parse *parse = parser->parse;
    size_t row = index_of(parse->set, word);

    if (row < parse->set->count)
        return parse_option(parser, row, word, err);
    if (word[0] == '-' && word[1] != '\0' && !parse->dashed_operands)
        return unknown_option(parse->set, word, err);
    return append(parser, &parse->operands, word, err);
}

int pc_options_parse(struct pc_parse *parse, char **words, struct pc_error *err)
{
    struct parser parser = {.parse = parse, .next = words};

    while (words[parser.word_count])
        parser.word_count++;
    while (*parser.next && strcmp(*parser.next, "--") != 0)
        if (parse_word(&parser, *parser.next++, err) < 0)
            return -1;
    while (*parser.next && *++parser.next)
        if (append(&parser, &parse->operands, *parser.next, err) < 0)
            return -1;
    return 0;
}

size_t pc_choice_of(const char *const *choices, const char *value)
{
    for (size_t i = 0; choices[i]; i++)
        if (pc_equal(choices[i], value))
            return i;
    return 0;
}
