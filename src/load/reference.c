#include "load/reference.h"

int pc_reference_resolve(char out[PC_PATH_MAX], const char *reference, struct pc_error *err)
{
    out[0] = '\0';
    return pc_fail(err, PC_EINPUT, "cannot find '%s': no history", reference);
}
