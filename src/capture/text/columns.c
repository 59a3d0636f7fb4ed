#include "capture/text/columns.h"

#include "base/text.h"
#include "capture/text/headings.h"

static const struct pc_spelling spellings[] = {
    {"id", PC_CSV_ID},
    {"processid", PC_CSV_PROCESS},
    {"threaddomainpushpop*", PC_CSV_NVTX_STACK},
    {"iddomainstartstop*", PC_CSV_NVTX_RANGES},
    {"cc", PC_CSV_CC},
    {"sectionname", PC_CSV_SECTION},
    {"bodyitemlabel", PC_CSV_BODY_ITEM},
    {"metricname", PC_CSV_METRIC},
    {"metricunit", PC_CSV_UNIT},
    {"metricvalue", PC_CSV_VALUE},
    {"rulename", PC_CSV_RULE},
    {"ruletype", PC_CSV_RULE_TYPE},
    {"ruledescription", PC_CSV_RULE_TEXT},
    {"estimatedspeeduptype", PC_CSV_SPEEDUP_TYPE},
    {"estimatedspeedup", PC_CSV_SPEEDUP},
    {"kernelname", PC_CSV_KERNEL},
    {"functionname", PC_CSV_KERNEL},
    {"demangledname", PC_CSV_KERNEL},
    {"operation", PC_CSV_KERNEL},
    {"direction", PC_CSV_KERNEL},
    {"name", PC_CSV_KERNEL},
    {"device", PC_CSV_DEVICE},
    {"devicename", PC_CSV_DEVICE_NAME},
    {"gridsize", PC_CSV_GRID},
    {"gridxyz", PC_CSV_GRID},
    {"blocksize", PC_CSV_BLOCK},
    {"blockxyz", PC_CSV_BLOCK},
    {"grdx", PC_CSV_GRID_X},
    {"grdy", PC_CSV_GRID_Y},
    {"grdz", PC_CSV_GRID_Z},
    {"blkx", PC_CSV_BLOCK_X},
    {"blky", PC_CSV_BLOCK_Y},
    {"blkz", PC_CSV_BLOCK_Z},
    {"gridsizex", PC_CSV_GRID_X},
    {"gridsizey", PC_CSV_GRID_Y},
    {"gridsizez", PC_CSV_GRID_Z},
    {"workgroupsizex", PC_CSV_BLOCK_X},
    {"workgroupsizey", PC_CSV_BLOCK_Y},
    {"workgroupsizez", PC_CSV_BLOCK_Z},
    {"kind", PC_CSV_BOOKKEEPING},
    {"category", PC_CSV_CATEGORY},
    {"threadid", PC_CSV_BOOKKEEPING},
    {"corrid", PC_CSV_BOOKKEEPING},
    {"correlationid", PC_CSV_BOOKKEEPING},
    {"runtimeimprovement", PC_CSV_BOOKKEEPING},
    {"issuesdetected", PC_CSV_BOOKKEEPING},
    {"invocations", PC_CSV_COUNT},
    {"instances", PC_CSV_COUNT},
    {"count", PC_CSV_COUNT},
    {"operations", PC_CSV_COUNT},
    {"avg", PC_CSV_AVERAGE},
    {"average", PC_CSV_AVERAGE},
    {"totaltime", PC_CSV_TOTAL_TIME},
    {"total", PC_CSV_TOTAL_SIZE},
    {"duration", PC_CSV_DURATION},
    {"bytes", PC_CSV_BYTES},
    {"starttimestamp", PC_CSV_START},
    {"start", PC_CSV_START},
    {"endtimestamp", PC_CSV_END},
    {"throughput", PC_CSV_RATE},
    {"thru", PC_CSV_RATE},
    {"strm", PC_CSV_STREAM},
    {"streamid", PC_CSV_STREAM},
    {"queueid", PC_CSV_STREAM},
    {"agentid", PC_CSV_AGENT},
    {"countername", PC_CSV_COUNTER},
};

_Static_assert((int)PC_CSV_UNKNOWN <= PC_MOST_KNOWN_COLUMNS, "too many columns for pc_headings");

static const struct pc_headings headings = {
    .spellings = spellings,
    .spelling_count = PC_COUNT(spellings),
    .column_count = PC_CSV_UNKNOWN,
    .ignores_unit = true,
};

enum pc_csv_column pc_column_named(struct pc_cell heading)
{
    return (enum pc_csv_column)pc_headings_match(&headings, heading);
}

void pc_columns_find(struct pc_columns *columns, const struct pc_row *header)
{
    columns->count = header->count;
    columns->known = pc_headings_locate(&headings, header, columns->at);
}

bool pc_columns_have(const struct pc_columns *columns, enum pc_csv_column column)
{
    return columns->at[column] >= 0;
}
