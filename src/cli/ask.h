/* The questions that `popcorn submit` puts to a person. Without a terminal they name the option. */
#ifndef PC_CLI_ASK_H
#define PC_CLI_ASK_H

#include "cli/command.h"
#include "hosted/service.h"
#include "job/request.h"

int pc_ask_mode(struct pc_cli *cli, bool offer_ranked, enum pc_mode *mode, struct pc_error *err);
/* Fills in the request's leaderboard and, if `needs_gpu`, its GPU, where they are missing. */
int pc_ask_destination(struct pc_cli *cli, struct pc_service *service, struct pc_request *request,
                       bool needs_gpu, struct pc_error *err);
/* One of the strings in `gpus`, copied; a single one is taken without asking. */
int pc_ask_gpu(struct pc_cli *cli, const cJSON *gpus, const char **gpu, struct pc_error *err);

#endif
