/* The names and classes of opcodes, which are the low nine bits of an instruction. */
#ifndef PC_CAPTURE_CODE_OPCODES_H
#define PC_CAPTURE_CODE_OPCODES_H

#include <stdint.h>

enum pc_op {
    PC_OP_OTHER,      /* also any opcode that is not known */
    PC_OP_INTEGER,    /* IMAD, IADD3, LOP3, SHF, LEA, ISETP, PRMT, ... */
    PC_OP_MOVE,       /* MOV, SEL, S2R, predicate moves, constant loads */
    PC_OP_UNIFORM,    /* arithmetic that runs once for a warp */
    PC_OP_FP32,       /* FFMA, FADD, FMUL and their paired forms */
    PC_OP_FP32_OTHER, /* comparisons, FMNMX, FSEL, FCHK */
    PC_OP_FP16,
    PC_OP_FP64,
    PC_OP_CONVERT, /* F2F, F2I, I2F, FRND, and the fast F2FP and I2FP */
    PC_OP_MUFU,
    PC_OP_SHUFFLE, /* SHFL, REDUX, MATCH */
    PC_OP_MMA,     /* HMMA, IMMA, DMMA, QMMA: a warp's own multiply */
    PC_OP_WGMMA,
    PC_OP_TCGEN05_MMA,
    /* From here on, blame depends on knowing each instruction. */
    PC_OP_GLOBAL_LOAD,
    PC_OP_GLOBAL_STORE,
    PC_OP_GLOBAL_ATOMIC,
    PC_OP_GENERIC_LOAD, /* the address decides the space; see pc_counts.spaces */
    PC_OP_GENERIC_STORE,
    PC_OP_LOCAL_LOAD,
    PC_OP_LOCAL_STORE,
    PC_OP_SHARED_LOAD,  /* LDS, LDSM */
    PC_OP_SHARED_STORE, /* STS, STSM */
    PC_OP_SHARED_ATOMIC,
    PC_OP_TEXTURE,
    PC_OP_ASYNC_COPY,   /* LDGSTS: cp.async */
    PC_OP_ASYNC_COMMIT, /* LDGDEPBAR */
    PC_OP_TMA_LOAD,     /* with bulk copies */
    PC_OP_TMA_STORE,    /* with reductions, and their commit */
    PC_OP_TMEM_COPY,    /* tcgen05.cp */
    PC_OP_TMEM_LOAD,
    PC_OP_TMEM_STORE,
    PC_OP_BARRIER,   /* of a block or a cluster */
    PC_OP_MBARRIER,  /* SYNCS */
    PC_OP_WARPGROUP, /* wgmma's fence and wait */
    PC_OP_DEPBAR,
    PC_OP_FENCE,
    PC_OP_BRANCH,
    PC_OP_CALL,
    PC_OP_RETURN,
    PC_OP_EXIT,
    PC_OP_COUNT
};

/* Those whose fields differ from the rest of their class. */
enum {
    PC_OPCODE_LDSM = 0x03b,
    PC_OPCODE_STSM = 0x044,
    PC_OPCODE_CALL_RELATIVE = 0x144,
    PC_OPCODE_BRA = 0x147,
    PC_OPCODE_LDG_256 = 0x17e,
    PC_OPCODE_STG_256 = 0x17f,
    PC_OPCODE_SYNCS = 0x1a7,
};

/* Zeroed for one that is not known. */
struct pc_opcode {
    const char *name;
    enum pc_op op;
    const char *modifier; /* that the opcode alone implies, or NULL */
};

struct pc_opcode pc_opcode_of(uint16_t opcode, int compute_capability);
struct pc_opcode pc_opcode_named(const char *name);

#endif
