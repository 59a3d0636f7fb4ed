/*
 * Decodes the 128-bit instructions of compute capability 7.0 to 12.x, as far as blame needs:
 * opcodes, access widths, branches and scoreboards. The layout and most opcodes are those that
 * Mesa's NAK compiler (MIT licence) documents; the rest were seen in our own kernels.
 */
#ifndef PC_CAPTURE_CODE_SASS_H
#define PC_CAPTURE_CODE_SASS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "capture/code/opcodes.h"

enum pc_eviction {
    PC_EVICT_NORMAL,
    PC_EVICT_FIRST,
    PC_EVICT_LAST,
    PC_EVICT_LAST_USE,
    PC_EVICT_UNCHANGED,
    PC_EVICT_NO_ALLOCATE,
};

enum { PC_SASS_BYTES = 16, PC_SCOREBOARDS = 6, PC_NO_TARGET = -1, PC_ZERO_REGISTER = 255 };

struct pc_sass {
    const char *name; /* "LDG", as ncu's opcode totals have it; NULL when it is not known */
    /* "U8", "128", MUFU's "RCP", IMAD's "HI" or "WIDE", a conversion's "F64"; else "". */
    const char *modifier;
    enum pc_op op;
    int32_t target; /* the position that a branch or a call goes to, or PC_NO_TARGET */
    uint16_t opcode;
    uint8_t bytes; /* that one thread loads or stores; else 0 */
    /* Register numbers. A source that the opcode does not use can be any register. */
    uint8_t result, sources[3];
    uint8_t eviction; /* a pc_eviction, for a global load or store */
    /* Masks of scoreboards. */
    uint8_t holds_result;   /* held until its result is written */
    uint8_t holds_operands; /* held until its operands are read */
    uint8_t awaits;         /* waited for before it issues */
    uint8_t drains;         /* those of `awaits` on which it leaves nothing outstanding */
    bool falls_through;     /* the next instruction can follow it */
};

/* `compute_capability` is 90 for 9.0. */
bool pc_sass_is_decodable(int compute_capability);
/* Decodes the instruction at `position` of `count`. Any bytes give some result. */
struct pc_sass pc_sass_decode(const unsigned char bytes[PC_SASS_BYTES], uint32_t position,
                              uint32_t count, int compute_capability);
/* The opcode and width in a disassembled line, "@P0 LDG.E.U8 R2, [R4]". It has no scoreboards. */
struct pc_sass pc_sass_parse(const char *text);
/* The class of an opcode's name; PC_OP_OTHER for one that is not known. */
enum pc_op pc_op_named(const char *name);
/* "LDG.E.U8". Modifiers that are not decoded are left out. */
struct pc_short_text pc_sass_text(const struct pc_sass *sass);

#endif
