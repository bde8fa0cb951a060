/* The machine that a recording was made on. Strings are NULL where the file does not say. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TD_SMT_UNKNOWN,
    TD_SMT_OFF,
    TD_SMT_ON,
} TdSmt;

typedef struct {
    char *arch;     /* as uname prints it */
    char *cpuid;    /* as in perf's map files: GenuineIntel-6-8F-8, 0x00000000410fd490 */
    char *cpu_name; /* the marketing name */
    char *kernel_release;
    char *perf_version;
    uint32_t cpus;
    uint32_t pipeline_slots; /* Arm's `slots` PMU capability; 0 if unknown */
    TdSmt smt;
    bool system_wide;   /* counters followed CPUs and not tasks (-a, -C) */
    bool simulated;     /* the perf version begins with TD_SIMULATED_VERSION */
    bool attached;      /* to tasks that perf did not start: -p, -t, -u */
    bool branch_stacks; /* call stacks come from Intel's LBR; not saved */
} TdMachine;

#define TD_SIMULATED_VERSION "simulated"

TdMachine td_machine_copy(const TdMachine *machine);
void td_machine_clear(TdMachine *machine);
