/* Asks a person to choose from a list, which they can narrow by typing. */
#ifndef PC_CLI_PICKER_H
#define PC_CLI_PICKER_H

#include "cli/command.h"

struct pc_choice {
    const char *name;
    const char *detail; /* or NULL */
};

/* Needs pc_cli_can_prompt. Escape and end of input are PC_EUSAGE. */
int pc_pick(struct pc_cli *cli, const char *question, const struct pc_choice *choices, size_t count,
            size_t *chosen, struct pc_error *err);

#endif
