#include "analysis/diagnosis.h"

void pc_diagnosis_release(struct pc_diagnosis *diagnosis)
{
    pc_arena_release(&diagnosis->arena);
    diagnosis->first = diagnosis->last = NULL;
}
