/*
 * A floor for a whole call: moving its inputs and outputs once, or doing its kernels' arithmetic if
 * that takes longer.
 */
#ifndef PC_ANALYSIS_CALL_TRAFFIC_H
#define PC_ANALYSIS_CALL_TRAFFIC_H

#include "analysis/diagnosis.h"

enum { PC_MOST_READERS = 3 };

struct pc_traffic_account {
    struct pc_call_traffic traffic;
    double kernels_ratio; /* of the bytes that they move, without the copies', to the needed ones */
    double extra_ns;      /* that the kernels would save with only the needed bytes */
    bool may_update_output; /* one reading of the output would explain all the extra bytes */
    struct pc_reader {
        const struct pc_kernel_diagnosis *kernel;
        double bytes;
    } readers[PC_MOST_READERS]; /* the heaviest first */
    size_t reader_count;
};

/* Zeroed if the tensors' sizes or too many counters are missing, or the counters belie them. */
struct pc_traffic_account pc_account_traffic(const struct pc_shape_diagnosis *shape,
                                             const struct pc_capture *capture);
/* For a kernel whose one launch is the call's first: the bytes of the call's tensors. Else 0. */
double pc_given_bytes(const struct pc_capture *capture, const struct pc_kernel *kernel);
/*
 * A time that was measured is possible, whatever the peaks say; 0 stands for none. A lone kernel
 * then gets its call's floor.
 */
void pc_settle_floors(struct pc_shape_diagnosis *shape, double measured_ns);
/* Tells the kernels that are as good as the best to stop, if the call has no more to gain. */
void pc_say_when_to_stop(struct pc_shape_diagnosis *shape, struct pc_arena *arena);

#endif
