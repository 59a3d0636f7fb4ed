/* Hands an input's shapes to the diagnosis, which may not know about inputs. */
#ifndef PC_CLI_DIAGNOSE_H
#define PC_CLI_DIAGNOSE_H

#include "analysis/diagnosis.h"
#include "load/input.h"

/*
 * Adds one shape, and copies the input's origin on the way, so the input need not outlive the
 * diagnosis. With no capture, `problem` says why.
 */
int pc_diagnose_shape(struct pc_diagnosis *diagnosis, const struct pc_input *input,
                      const struct pc_input_shape *shape, const struct pc_capture *capture,
                      const struct pc_error *problem, struct pc_error *err);

#endif
