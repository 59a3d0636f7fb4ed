/* Why a reader failed, for the callers that have another way to try. */
#ifndef PC_CAPTURE_READ_FAILURE_H
#define PC_CAPTURE_READ_FAILURE_H

enum pc_read_failure {
    PC_READ_FAILED,
    PC_READ_NO_CAPTURE,  /* nothing in the file is a profiler's, and the builder is untouched */
    PC_READ_NO_READER,   /* a report that this build cannot read; ncu itself may */
    PC_READ_NSYS_REPORT, /* an .nsys-rep, which only nsys can read */
};

#endif
