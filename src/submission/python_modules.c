#include "submission/python_modules.h"

#include <string.h>

#include "base/os/file.h"
#include "base/text.h"
#include "submission/python_tokens.h"

#define KERNEL "custom_kernel"

enum { LONGEST_MODULE = 512 };

/* One statement, and its next token. */
struct reader {
    struct pc_python_lexer lexer;
    struct pc_python_token token;
};

static bool take(struct reader *reader, const char *text)
{
    if (!pc_python_token_is(&reader->token, text))
        return false;
    reader->token = pc_python_next(&reader->lexer);
    return true;
}

/* Appends "a.b" as "a/b/". */
static void add_dotted_name(char module[LONGEST_MODULE], struct reader *reader)
{
    while (reader->token.kind == PC_PYTHON_WORD && !pc_python_token_is(&reader->token, "import")) {
        size_t used = strlen(module);

        pc_format(module + used, LONGEST_MODULE - used, "%.*s/",
                  (int)(reader->token.end - reader->token.start), reader->token.start);
        reader->token = pc_python_next(&reader->lexer);
        if (!take(reader, "."))
            return;
    }
}

/* Importing "a/b/" loads what there is of a, a.py, a/__init__.py, a/b and so on. */
static bool loads(const char *module, const char *name)
{
    size_t size = strlen(name);

    if (pc_ends_with(name, "/__init__.py"))
        size -= strlen("/__init__.py");
    else if (pc_ends_with(name, ".py"))
        size -= strlen(".py");
    return strncmp(module, name, size) == 0 && module[size] == '/';
}

/* The reader is past "import", and `package` is what "from" named. */
static bool list_loads(struct reader *reader, const char *package, const char *name)
{
    take(reader, "(");
    do {
        char module[LONGEST_MODULE];

        pc_copy(module, sizeof module, package);
        add_dotted_name(module, reader);
        if (loads(module, name))
            return true;
        if (take(reader, "as"))
            reader->token = pc_python_next(&reader->lexer);
    } while (take(reader, ","));
    return false;
}

/* The reader is past "from". Each leading dot takes one component off the importing file's name. */
static void read_package(char package[LONGEST_MODULE], struct reader *reader, const char *importer)
{
    size_t size = 0;

    for (size_t end = strlen(importer); take(reader, "."); end = size - (size > 0))
        for (size = end; size > 0 && importer[size - 1] != '/';)
            size--;
    pc_format(package, LONGEST_MODULE, "%.*s", (int)size, importer);
    add_dotted_name(package, reader);
}

/* A quick test. A relative import loads a package without naming it. */
static bool may_import(const struct pc_input_file *file, const char *name)
{
    const char *base = pc_path_base(name);
    char stem[LONGEST_MODULE];

    pc_format(stem, sizeof stem, "%.*s", (int)strcspn(base, "."), base);
    return pc_equal(stem, "__init__") || strstr(file->text, stem);
}

const char *pc_python_import_of(const struct pc_input_file *file, const char *name)
{
    struct reader reader = {.lexer = {.at = file->text}};

    if (!may_import(file, name))
        return NULL;
    reader.token = pc_python_next(&reader.lexer);
    while (reader.token.kind != PC_PYTHON_END) {
        const char *statement = reader.token.start;
        char package[LONGEST_MODULE] = "";

        if (take(&reader, "from"))
            read_package(package, &reader, file->name);
        if (!take(&reader, "import"))
            reader.token = pc_python_next(&reader.lexer);
        else if (list_loads(&reader, package, name))
            return statement;
    }
    return NULL;
}

const char *pc_python_kernel_definition(const char *text)
{
    static const char blanks[] = " \t\f";

    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \t\f\r\n");
        if (!pc_starts_with(line, "def"))
            continue;

        const char *gap = line + strlen("def"), *name = gap + strspn(gap, blanks);
        if (name > gap && pc_starts_with(name, KERNEL) &&
            name[strlen(KERNEL) + strspn(name + strlen(KERNEL), blanks)] == '(')
            return line;
    }
    return NULL;
}

bool pc_python_assigns_kernel(const char *text)
{
    return pc_starts_with(text, KERNEL) || strstr(text, "\n" KERNEL) ||
           strstr(text, "class " KERNEL);
}
