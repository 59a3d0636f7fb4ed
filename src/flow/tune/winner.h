#ifndef PC_FLOW_TUNE_WINNER_H
#define PC_FLOW_TUNE_WINNER_H

#include "flow/tune/tuner.h"

/* After the search: finds the fastest variant that passes, and whether it beats the original. */
int pc_tuner_choose_winner(struct pc_tuner *tuner, struct pc_error *err);

#endif
