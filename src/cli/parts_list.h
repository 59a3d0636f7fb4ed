/* Tells the user what the folders of --with give, before any of it leaves the machine. */
#ifndef PC_CLI_PARTS_LIST_H
#define PC_CLI_PARTS_LIST_H

#include "cli/command.h"
#include "submission/sources.h"

/* On stderr. It prints nothing if each part was named. */
void pc_cli_list_parts(struct pc_cli *cli, const struct pc_sources *sources);

#endif
