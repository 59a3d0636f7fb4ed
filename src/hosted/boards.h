/* The service's leaderboards. */
#ifndef PC_HOSTED_BOARDS_H
#define PC_HOSTED_BOARDS_H

#include "hosted/service.h"

/* An array of objects that each have a `name`, and none its `secret_seed`. The caller frees it. */
int pc_boards_fetch(struct pc_service *service, cJSON **boards, struct pc_error *err);
/* Finds a board by its name in any case, or fails with PC_EREFUSED and the nearest name. */
int pc_boards_find(const cJSON **board, const cJSON *boards, const char *name,
                   struct pc_error *err);
/* Finds one of a board's GPUs in the same way, and gives the service's spelling of it. */
int pc_board_find_gpu(const char **gpu, const cJSON *board, const char *name, struct pc_error *err);
/* "B200, H100" */
void pc_board_list_gpus(char *out, size_t size, const cJSON *board);
/* Whether its deadline is still ahead. */
bool pc_board_is_open(const cJSON *board);
/* If `err` is the refusal of an unknown leaderboard or GPU, hints at the nearest valid name. */
void pc_boards_suggest(struct pc_service *service, const char *leaderboard, const char *gpu,
                       struct pc_error *err);

#endif
