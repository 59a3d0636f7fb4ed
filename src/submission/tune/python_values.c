#include "submission/tune/python_values.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "submission/python_tokens.h"

/* A longer tuple is data. */
enum { DEEPEST = 100, MOST_ITEMS = 64 };

static const struct pc_slot no_slot = {0};

/* Between the quotes of a short string with no prefix; or empty. */
static struct pc_stretch quoted_word(struct pc_tokens tokens)
{
    if (pc_tokens_count(tokens) != 1 || tokens.first->kind != PC_TOKEN_STRING)
        return (struct pc_stretch){0};

    struct pc_stretch word = {tokens.first->text.start + 1, tokens.first->text.end - 1};
    for (const char *at = word.start; at < word.end; at++)
        if (!pc_is_name_byte(*at))
            return (struct pc_stretch){0};
    return word.start < word.end ? word : (struct pc_stretch){0};
}

/* Of a key such as "BLOCK_M"; or empty. */
static struct pc_stretch key_name(struct pc_tokens key)
{
    struct pc_stretch word = quoted_word(key);

    return word.start && !isdigit((unsigned char)*word.start) ? word : (struct pc_stretch){0};
}

/* Of `tile`, `self.tile` or `config["tile"]`; or empty. */
static struct pc_stretch target_name(struct pc_tokens target)
{
    size_t count = pc_tokens_count(target);

    if (count >= 4 && pc_token_equals(target.end - 3, "[") && pc_token_equals(target.end - 1, "]"))
        return key_name((struct pc_tokens){target.end - 2, target.end - 1});
    if (count > 0 && target.end[-1].kind == PC_TOKEN_NAME &&
        (count == 1 || pc_token_equals(target.end - 2, ".")))
        return target.end[-1].text;
    return (struct pc_stretch){0};
}

/* Turns "a, b", "(a, b)" or "[a, b]" into its items. False for anything else. */
static bool open_tuple(struct pc_tokens *tokens)
{
    struct pc_tokens items = *tokens;

    if (pc_tokens_are_bracketed(items, "(["))
        items = pc_token_inside(items.first);

    bool is_list_of_one = pc_tokens_are_bracketed(*tokens, "[") && pc_tokens_count(items) == 1;
    if ((pc_tokens_find(items, ",") == items.end && !is_list_of_one) ||
        pc_tokens_find(items, "for") < items.end)
        return false;
    *tokens = items;
    return true;
}

/* 0 if they are too many, or if one is starred and the others have no fixed position. */
static size_t count_items(struct pc_tokens list)
{
    size_t count = 0;

    for (struct pc_tokens item; pc_tokens_next_item(&item, &list); count++)
        if (count == MOST_ITEMS || pc_token_equals(item.first, "*"))
            return 0;
    return count;
}

static bool are_rows(struct pc_tokens list)
{
    for (struct pc_tokens item; pc_tokens_next_item(&item, &list);)
        if (!pc_tokens_are_bracketed(item, "(["))
            return false;
    return true;
}

/* What takes a value: a target of an assignment, or else just a name. */
struct target {
    struct pc_tokens items; /* of a tuple of targets */
    struct pc_stretch name;
};

static size_t take_value(struct pc_python_context context, struct target target,
                         struct pc_tokens value);

static size_t add(struct pc_python_context context, struct pc_stretch value, struct pc_stretch name,
                  struct pc_slot slot)
{
    context.literal.value = value;
    pc_scan_add(context.scan, context.literal, name, slot);
    return 1;
}

static void add_computed(struct pc_python_context context, struct pc_tokens value,
                         struct pc_stretch name, const char *obstacle)
{
    if (!name.start || pc_tokens_count(value) == 0)
        return;
    context.literal.is_computed = true;
    context.literal.obstacle = obstacle;
    add(context, pc_tokens_text(value), name, no_slot);
}

/* For a tuple that one name takes. */
static void add_items(struct pc_python_context context, struct pc_stretch name,
                      struct pc_tokens values)
{
    struct pc_slot slot = {PC_SLOT_RESULT, name, 0};
    char suffix[32];

    if (!name.start || count_items(values) == 0)
        return;
    context.literal.is_item = true;
    for (struct pc_tokens value; pc_tokens_next_item(&value, &values); slot.position++) {
        if (!pc_tokens_are_literal(value))
            continue;
        pc_format(suffix, sizeof suffix, ".%zu", slot.position);
        add(context, pc_tokens_text(value), pc_scan_join(context.scan, name, suffix), slot);
    }
}

static size_t pair_up(struct pc_python_context context, struct pc_tokens targets,
                      struct pc_tokens values)
{
    size_t count = count_items(values);
    struct pc_tokens target, value;

    if (count == 0 || count != count_items(targets))
        return 0;
    while (pc_tokens_next_item(&target, &targets) && pc_tokens_next_item(&value, &values))
        pc_python_scan_assignment(context, target, value);
    return count;
}

/* A dict, or a list of tuples. An entry such as "BLOCK": 64 has a name of its own. */
static size_t take_table(struct pc_python_context context, struct target target,
                         const struct pc_token *bracket)
{
    struct pc_tokens rows = pc_token_inside(bracket), row;
    size_t found = 0;

    if (pc_tokens_find(rows, "for") < rows.end)
        return 0;
    context.literal.kind = PC_LITERAL_ENTRY;
    while (pc_tokens_next_item(&row, &rows)) {
        struct pc_tokens key = {row.first, pc_tokens_find(row, ":")};

        if (pc_token_equals(bracket, "{") && key.first < key.end && key.end < row.end) {
            row.first = key.end + 1;
            context.literal.row = pc_tokens_text(key);
            if (!key_name(key).start || pc_tokens_are_bracketed(row, "(["))
                found += take_value(context, target, row);
        } else if (pc_tokens_are_bracketed(row, "([")) {
            found += take_value(context, target, row);
        }
    }
    return found;
}

/* The literal in tl.constexpr(64), min(n, 1024), table.get(n, 64) or int(os.getenv("N", "64")). */
static size_t take_wrapped(struct pc_python_context context, struct target target,
                           struct pc_tokens value)
{
    static const char *const wrappers[] = {"constexpr", "int", "min", "max", NULL};
    static const char *const getters[] = {"get", "getenv", NULL};
    const struct pc_token *open = pc_tokens_find(value, "(");
    struct pc_tokens argument;
    size_t found = 0;

    if (open == value.first || open == value.end || pc_token_after(open) != value.end)
        return 0;
    for (const struct pc_token *token = value.first; token < open; token = pc_token_after(token))
        if (token->kind != PC_TOKEN_NAME && !pc_token_is_sign(token, ".{"))
            return 0;

    struct pc_tokens arguments = pc_token_inside(open);
    bool has_default = pc_token_is_any(open - 1, getters);
    if (has_default)
        pc_tokens_next_item(&argument, &arguments);
    else if (!pc_token_is_any(open - 1, wrappers))
        return 0;
    while (pc_tokens_next_item(&argument, &arguments)) {
        struct pc_stretch digits = quoted_word(argument);

        if (has_default && digits.start && isdigit((unsigned char)*digits.start))
            found += add(context, digits, target.name, no_slot);
        else
            found += take_value(context, target, argument);
    }
    return found;
}

/* Returns how many literals, or items of a tuple, the target takes from the value. */
static size_t take_value(struct pc_python_context context, struct target target,
                         struct pc_tokens value)
{
    struct pc_tokens items = value;
    size_t found = 0;

    if (pc_tokens_count(value) == 0 || ++context.depth > DEEPEST ||
        pc_token_equals(value.first, "lambda"))
        return 0;

    bool is_tuple = open_tuple(&items);
    if (is_tuple && target.items.first)
        return pair_up(context, target.items, items);

    bool is_list_of_rows = is_tuple && are_rows(items);
    if (is_tuple && !is_list_of_rows)
        add_items(context, target.name, items);
    if (!target.items.first && !is_list_of_rows && pc_tokens_are_literal(value))
        return add(context, pc_tokens_text(value), target.name, no_slot);

    const struct pc_token *condition = pc_tokens_find(value, "if");
    if (condition < value.end && !is_tuple) {
        const struct pc_token *otherwise = pc_tokens_find(value, "else");

        return take_value(context, target, (struct pc_tokens){value.first, condition}) +
               take_value(context, target, (struct pc_tokens){otherwise + 1, value.end});
    }
    if (!is_tuple && pc_tokens_are_bracketed(value, "("))
        return take_value(context, target, pc_token_inside(value.first));
    if (pc_token_is_sign(value.first, "{[") || pc_tokens_are_bracketed(value, "("))
        found = take_table(context, target, value.first);
    return found + take_wrapped(context, target, value);
}

/* The name in "table", "self.table[n]", "table.get(n)" or "pick(n)"; or empty. */
static struct pc_stretch source_name(struct pc_tokens source)
{
    const struct pc_token *name = source.first;

    while (name + 2 < source.end && pc_token_equals(name + 1, ".") &&
           !pc_token_equals(name + 2, "get"))
        name += 2;
    return name < source.end && name->kind == PC_TOKEN_NAME ? name->text : (struct pc_stretch){0};
}

/* "row = TABLE[n]" hands the rows on, and "tile = TABLE[n][2]" or "row[2]" names one item. */
static void hand_on(struct pc_python_context context, struct pc_stretch heir,
                    struct pc_tokens source)
{
    const struct pc_stretch owner = source_name(source);

    if (!heir.start || !owner.start)
        return;

    const struct pc_token *index = source.end - 2;
    bool is_indexed = index->kind == PC_TOKEN_NUMBER && pc_stretch_size(index->text) == 1 &&
                      pc_token_equals(index - 1, "[") && index[-1].span == 2;
    bool is_direct = is_indexed && index[-2].kind == PC_TOKEN_NAME;
    if (is_indexed)
        pc_scan_name_slot(context.scan,
                          (struct pc_slot){is_direct ? PC_SLOT_ITEM : PC_SLOT_RESULT, owner,
                                           (size_t)(*index->text.start - '0')},
                          heir);
    if (!is_indexed || is_direct)
        pc_scan_hand_on(context.scan, owner, heir, context.literal.function);
}

/* "a, b = TABLE[n]", "... = pick(n)" or "... in TABLE" names the items of its rows or results. */
static void name_results(struct pc_scan *scan, struct pc_tokens targets, struct pc_tokens source)
{
    const struct pc_stretch owner = source_name(source);
    struct pc_tokens target;

    if (!owner.start || count_items(targets) == 0)
        return;
    for (size_t position = 0; pc_tokens_next_item(&target, &targets); position++) {
        struct pc_stretch name = target_name(target);

        if (name.start && !pc_stretch_is(name, "_"))
            pc_scan_name_slot(scan, (struct pc_slot){PC_SLOT_RESULT, owner, position}, name);
    }
}

/* Any value of a top-level constant can be replaced, be it a literal or not. */
static void take_named(struct pc_python_context context, struct pc_stretch name,
                       struct pc_tokens value)
{
    bool is_constant = context.literal.kind == PC_LITERAL_CONSTANT;

    if (is_constant && pc_tokens_find(value, "if") < value.end) {
        add_computed(context, value, name, NULL);
        return;
    }
    if (take_value(context, (struct target){.name = name}, value) == 0)
        add_computed(context, value, name, is_constant ? NULL : "is computed from other values");
}

void pc_python_scan_assignment(struct pc_python_context context, struct pc_tokens target,
                               struct pc_tokens value)
{
    struct pc_tokens item;

    if (!open_tuple(&target)) {
        struct pc_stretch name = target_name(target);

        hand_on(context, name, value);
        if (name.start)
            take_named(context, name, value);
        return;
    }

    size_t found = take_value(context, (struct target){.items = target}, value);
    name_results(context.scan, target, value);
    while (found == 0 && pc_tokens_next_item(&item, &target))
        add_computed(context, value, target_name(item), "is unpacked from another value");
}

void pc_python_scan_result(struct pc_python_context context, struct pc_tokens value)
{
    context.literal.kind = PC_LITERAL_RESULT;
    take_value(context, (struct target){.name = context.literal.function}, value);
    hand_on(context, context.literal.function, value);
}

static bool is_keyword(struct pc_tokens argument)
{
    return pc_tokens_count(argument) > 2 && argument.first->kind == PC_TOKEN_NAME &&
           pc_token_equals(argument.first + 1, "=");
}

/* Those of Triton's options that a launch or a Config does not give. */
static void add_absent_keywords(struct pc_python_context context, const struct pc_token *open,
                                struct pc_slot slot)
{
    static const char *const keywords[] = {"num_warps", "num_stages", "num_ctas", "maxnreg"};
    static const char *const amd_keywords[] = {"waves_per_eu", "matrix_instr_nonkdim", "kpack"};
    const struct pc_tokens arguments = pc_token_inside(open);
    size_t count = PC_COUNT(keywords) + (context.literal.is_in_config ? 0 : PC_COUNT(amd_keywords));

    if (pc_tokens_count(arguments) == 0)
        return;

    const struct pc_token *last = arguments.end - (pc_token_equals(arguments.end - 1, ",") ? 2 : 1);
    context.literal.kind = PC_LITERAL_ABSENT;
    for (struct pc_tokens rest = arguments, argument; pc_tokens_next_item(&argument, &rest);)
        if (pc_token_equals(argument.first, "**"))
            context.literal.obstacle = "may be among the keywords that ** gives this call";
    for (size_t i = 0; i < count; i++) {
        const char *name =
            i < PC_COUNT(keywords) ? keywords[i] : amd_keywords[i - PC_COUNT(keywords)];
        bool is_given = false;

        for (struct pc_tokens rest = arguments, argument; pc_tokens_next_item(&argument, &rest);)
            is_given |= is_keyword(argument) && pc_token_equals(argument.first, name);
        if (!is_given)
            add(context, (struct pc_stretch){last->text.end, last->text.end},
                (struct pc_stretch){name, name + strlen(name)}, slot);
    }
}

/* `callee` is the name before the bracket, or before a launch's "[grid]". */
static void scan_call(struct pc_python_context context, const struct pc_token *callee,
                      const struct pc_token *open)
{
    struct pc_tokens arguments = pc_token_inside(open), argument;
    struct pc_slot slot = {PC_SLOT_CALL, callee->text, 0};
    bool has_positions = true;

    if (pc_token_equals(callee, "autotune"))
        pc_scan_note_autotuner(context.scan);
    context.literal.owner = callee->text;
    /* Triton's starts with a dict. Helion's has only keywords, and is no autotuner's. */
    context.literal.is_in_config |= pc_token_equals(callee, "Config") &&
                                    (!is_keyword(arguments) || pc_token_equals(open + 1, "kwargs"));
    if (pc_token_equals(callee, "Config") && pc_token_equals(open + 1, "{"))
        add_absent_keywords(context, open, no_slot);
    else if (callee + 1 < open)
        add_absent_keywords(context, open, (struct pc_slot){PC_SLOT_KERNEL, callee->text, 0});

    for (; pc_tokens_next_item(&argument, &arguments); slot.position++) {
        has_positions &= !pc_token_equals(argument.first, "*");
        if (is_keyword(argument)) {
            context.literal.kind = PC_LITERAL_KEYWORD;
            take_named(context, argument.first->text,
                       (struct pc_tokens){argument.first + 2, argument.end});
        } else if (has_positions && pc_tokens_are_literal(argument)) {
            context.literal.kind = PC_LITERAL_ARGUMENT;
            add(context, pc_tokens_text(argument), (struct pc_stretch){0}, slot);
        }
    }
    pc_python_scan_expression(context, pc_token_inside(open));
}

static void scan_dict(struct pc_python_context context, struct pc_tokens entries)
{
    context.literal.kind = PC_LITERAL_ENTRY;
    for (struct pc_tokens entry; pc_tokens_next_item(&entry, &entries);) {
        const struct pc_tokens key = {entry.first, pc_tokens_find(entry, ":")};
        struct pc_python_context inner = context;

        if (key.first < key.end && key.end < entry.end) {
            if (key_name(key).start)
                take_named(inner, key_name(key), (struct pc_tokens){key.end + 1, entry.end});
            else
                inner.literal.row = pc_tokens_text(key);
        }
        pc_python_scan_expression(inner, entry);
    }
}

/* "for warps in [4, 8]" gives the list that name. */
static void scan_for(struct pc_python_context context, struct pc_tokens clause)
{
    struct pc_tokens targets = {clause.first, clause.first};

    while (targets.end < clause.end && !pc_token_equals(targets.end, "in") &&
           !pc_token_equals(targets.end, "for"))
        targets.end = pc_token_after(targets.end);
    if (targets.end + 1 >= clause.end || !pc_token_equals(targets.end, "in"))
        return;

    const struct pc_token *source = targets.end + 1;
    const struct pc_tokens list = {source, pc_token_after(source)};
    context.literal.kind = PC_LITERAL_VARIABLE;
    if (!open_tuple(&targets)) {
        if (pc_tokens_are_bracketed(list, "([") && pc_tokens_are_literal(list))
            add(context, pc_tokens_text(list), target_name(targets), no_slot);
    } else if (pc_tokens_are_bracketed(list, "([")) {
        take_table(context, (struct target){.items = targets}, source);
    } else {
        name_results(context.scan, targets, (struct pc_tokens){source, clause.end});
    }
}

void pc_python_scan_expression(struct pc_python_context context, struct pc_tokens tokens)
{
    static const char *const operators[] = {"in", "return", "if",  "else",  "elif", "and",
                                            "or", "not",    "for", "yield", "is",   NULL};
    const struct pc_token *callee = NULL;

    if (++context.depth > DEEPEST)
        return;
    for (const struct pc_token *token = tokens.first; token < tokens.end;
         token = pc_token_after(token)) {
        if (pc_token_equals(token, "for"))
            scan_for(context, (struct pc_tokens){token + 1, tokens.end});
        else if (callee && pc_token_equals(token, "("))
            scan_call(context, callee, token);
        else if (pc_token_equals(token, "{"))
            scan_dict(context, pc_token_inside(token));
        else if (token->span > 0)
            pc_python_scan_expression(context, pc_token_inside(token));

        if (token->kind == PC_TOKEN_NAME && !pc_token_is_any(token, operators))
            callee = token;
        else if (callee != token - 1 || !pc_token_equals(token, "["))
            callee = NULL;
    }
}
