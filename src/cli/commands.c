#include "cli/command.h"

#define COMMAND(name) extern const struct pc_command pc_cmd_##name;
#include "commands.inc"
#undef COMMAND

const struct pc_command *const pc_commands[] = {
#define COMMAND(name) &pc_cmd_##name,
#include "commands.inc"
    NULL,
};
