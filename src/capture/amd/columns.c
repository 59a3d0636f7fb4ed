#include "capture/amd/columns.h"

#include <string.h>

#include "base/text.h"
#include "capture/text/headings.h"

/* For each column: rocprofv3's, rocprof-compute's, then those of rocprof and Omniperf. */
static const struct pc_spelling spellings[] = {
    {"kernelname", PC_AMD_CSV_KERNEL},
    {"direction", PC_AMD_CSV_DIRECTION},
    {"gridsize", PC_AMD_CSV_GRID},
    {"grd", PC_AMD_CSV_GRID},
    {"workgroupsize", PC_AMD_CSV_BLOCK},
    {"wgr", PC_AMD_CSV_BLOCK},
    {"gridsizex", PC_AMD_CSV_GRID_X},
    {"gridsizey", PC_AMD_CSV_GRID_Y},
    {"gridsizez", PC_AMD_CSV_GRID_Z},
    {"workgroupsizex", PC_AMD_CSV_BLOCK_X},
    {"workgroupsizey", PC_AMD_CSV_BLOCK_Y},
    {"workgroupsizez", PC_AMD_CSV_BLOCK_Z},
    {"threadid", PC_AMD_CSV_THREAD},
    {"kind", PC_AMD_CSV_BOOKKEEPING},
    {"correlationid", PC_AMD_CSV_BOOKKEEPING},
    {"guid", PC_AMD_CSV_BOOKKEEPING},
    {"dispatchid", PC_AMD_CSV_DISPATCH},
    {"index", PC_AMD_CSV_DISPATCH},
    {"agentid", PC_AMD_CSV_AGENT},
    {"gpuid", PC_AMD_CSV_AGENT},
    {"streamid", PC_AMD_CSV_QUEUE},
    {"queueid", PC_AMD_CSV_QUEUE},
    {"starttimestamp", PC_AMD_CSV_START},
    {"beginns", PC_AMD_CSV_START},
    {"endtimestamp", PC_AMD_CSV_END},
    {"endns", PC_AMD_CSV_END},
    {"bytes", PC_AMD_CSV_BYTES},
    {"size", PC_AMD_CSV_BYTES},
    {"ldsblocksize", PC_AMD_CSV_LDS},
    {"groupsegmentsize", PC_AMD_CSV_LDS},
    {"ldsperworkgroup", PC_AMD_CSV_LDS},
    {"lds", PC_AMD_CSV_LDS},
    {"scratchsize", PC_AMD_CSV_SCRATCH},
    {"privatesegmentsize", PC_AMD_CSV_SCRATCH},
    {"scratchperworkitem", PC_AMD_CSV_SCRATCH},
    {"scr", PC_AMD_CSV_SCRATCH},
    {"vgprcount", PC_AMD_CSV_VGPRS},
    {"archvgpr", PC_AMD_CSV_VGPRS},
    {"vgpr", PC_AMD_CSV_VGPRS},
    {"accumvgprcount", PC_AMD_CSV_AGPRS},
    {"accumvgpr", PC_AMD_CSV_AGPRS},
    {"sgprcount", PC_AMD_CSV_SGPRS},
    {"sgpr", PC_AMD_CSV_SGPRS},
    {"countername", PC_AMD_CSV_COUNTER},
    {"countervalue", PC_AMD_CSV_VALUE},
    {"function", PC_AMD_CSV_FUNCTION},
    {"name", PC_AMD_CSV_NAME},
    {"calls", PC_AMD_CSV_CALLS},
    {"count", PC_AMD_CSV_CALLS},
    {"totaldurationns", PC_AMD_CSV_TOTAL_NS},
    {"durationnsec", PC_AMD_CSV_TOTAL_NS},
    {"sumns", PC_AMD_CSV_TOTAL_NS},
    {"percentage", PC_AMD_CSV_PERCENT},
    {"percentinc", PC_AMD_CSV_PERCENT},
    {"pct", PC_AMD_CSV_PERCENT},
    {"logicalnodeid", PC_AMD_CSV_NODE},
    {"nodeid", PC_AMD_CSV_NODE},
    {"agenttype", PC_AMD_CSV_NODE_TYPE},
    {"productname", PC_AMD_CSV_MODEL},
    {"gpumodel", PC_AMD_CSV_MODEL},
    {"gpuarch", PC_AMD_CSV_ARCH},
    {"gpusoc", PC_AMD_CSV_ARCH},
    {"cucount", PC_AMD_CSV_COMPUTE_UNITS},
    {"cupergpu", PC_AMD_CSV_COMPUTE_UNITS},
    {"numcu", PC_AMD_CSV_COMPUTE_UNITS},
    {"numxcc", PC_AMD_CSV_DIES},
    {"numxcd", PC_AMD_CSV_DIES},
    {"maxengineclkfcompute", PC_AMD_CSV_CLOCK},
    {"maxsclk", PC_AMD_CSV_CLOCK},
    {"sclk", PC_AMD_CSV_CLOCK},
    {"hbmbw", PC_AMD_CSV_BANDWIDTH},
    {"maxmclk", PC_AMD_CSV_MEMORY_CLOCK},
    {"numhbmchannels", PC_AMD_CSV_MEMORY_CHANNELS},
};

_Static_assert((int)PC_AMD_CSV_UNKNOWN <= PC_MOST_KNOWN_COLUMNS,
               "too many columns for pc_headings");

static const struct pc_headings headings = {
    .spellings = spellings,
    .spelling_count = PC_COUNT(spellings),
    .column_count = PC_AMD_CSV_UNKNOWN,
};

enum pc_amd_column pc_amd_column_named(struct pc_cell heading)
{
    return (enum pc_amd_column)pc_headings_match(&headings, heading);
}

bool pc_amd_is_counter(struct pc_cell heading)
{
    static const char *const starts[] = {
        "SQ_",        "SQC_",         "TA_",        "TD_",        "TCP_",     "TCC_",
        "GRBM_",      "SPI_",         "CPC_",       "CPF_",       "GL2C_",    "FETCH_SIZE",
        "WRITE_SIZE", "FetchSize",    "WriteSize",  "VALU",       "SALU",     "Mfma",
        "MemUnit",    "GPUBusy",      "L2CacheHit", "Wavefronts", "LDSInsts", "LDSBank",
        "Occupancy",  "MeanOccupancy"};

    for (size_t i = 0; i < PC_COUNT(starts); i++)
        if (heading.size >= strlen(starts[i]) &&
            !memcmp(heading.text, starts[i], strlen(starts[i])))
            return true;
    return false;
}

void pc_amd_columns_find(struct pc_amd_columns *columns, const struct pc_row *header)
{
    pc_headings_locate(&headings, header, columns->at);
    columns->has_counters = false;
    for (size_t i = 0; i < header->count && !columns->has_counters; i++)
        columns->has_counters = pc_amd_is_counter(header->cells[i]);
}
