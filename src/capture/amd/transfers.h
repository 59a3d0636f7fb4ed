/* The directions of copies, which each of AMD's tools names in its own way. */
#ifndef PC_CAPTURE_AMD_TRANSFERS_H
#define PC_CAPTURE_AMD_TRANSFERS_H

#include "capture/builder.h"

/* The model's name for the direction, or NULL. */
const char *pc_amd_direction_named(const char *name, size_t size);
/* The kind of transfer that `direction` names, or NULL. */
struct pc_transfer *pc_amd_transfer_kind(struct pc_builder *builder, const char *direction,
                                         size_t size);

#endif
