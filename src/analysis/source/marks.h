/* Finds the instructions that are worth a pc_mark. */
#ifndef PC_ANALYSIS_SOURCE_MARKS_H
#define PC_ANALYSIS_SOURCE_MARKS_H

#include "analysis/source/attribution.h"

/* What is notable about an instruction. */
enum pc_mark {
    PC_MARK_NARROW = 1,     /* a coalesced global access of under 16 bytes a thread */
    PC_MARK_DEPENDENT = 2,  /* a load whose address was itself loaded */
    PC_MARK_REPEATED = 4,   /* a load that an earlier line has made already */
    PC_MARK_DIVIDES = 8,    /* on a line that divides integers by a variable */
    PC_MARK_TILE_LOAD = 16, /* a load on its way to shared memory */
    PC_MARK_EPILOGUE = 32,  /* after the last tensor instruction's loop */
    PC_MARK_SLOW_MATH = 64, /* on a line with an exact division, root or transcendental function */
};

/*
 * Sets pc_mark bits in `marks`, which starts zeroed and has an element for each site.
 * `original_bytes` gets what the first of the repeated lines loads, or 0.
 */
int pc_mark_sites(uint8_t *marks, double *original_bytes, const struct pc_attribution *code,
                  struct pc_error *err);

#endif
