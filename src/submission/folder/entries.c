#include "submission/folder/entries.h"

const char *pc_entry_reason(enum pc_entry_verdict verdict)
{
    static const char *const reasons[PC_VERDICTS] = {
        [PC_LEFT_SECRET] = "may hold a key or a password",
        [PC_LEFT_IGNORED] = "ignored by git",
        [PC_LEFT_OUTSIDE] = "a link to something that the folder does not give",
        [PC_LEFT_ENVIRONMENT] = "installed packages or a build",
        [PC_LEFT_RESULT] = "a capture, a result or a bundle",
        [PC_LEFT_TASKS] = "the task's own",
        [PC_LEFT_SHADOWED] = "named like one of the task's modules",
        [PC_LEFT_OTHER_KERNEL] = "another submission",
        [PC_LEFT_NOT_TEXT] = "not UTF-8 text, or over 16 MiB",
        [PC_LEFT_UNFIT] = "too large or unfit for a bundle, and not named by the kernel",
        [PC_LEFT_UNUSED] = "not used by the kernel",
    };

    return reasons[verdict];
}
