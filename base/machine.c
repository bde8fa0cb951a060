#include "base/machine.h"

#include <glib.h>

TdMachine td_machine_copy(const TdMachine *machine) {
    TdMachine copy = *machine;
    copy.arch = g_strdup(machine->arch);
    copy.cpuid = g_strdup(machine->cpuid);
    copy.cpu_name = g_strdup(machine->cpu_name);
    copy.kernel_release = g_strdup(machine->kernel_release);
    copy.perf_version = g_strdup(machine->perf_version);
    return copy;
}

void td_machine_clear(TdMachine *machine) {
    g_free(machine->arch);
    g_free(machine->cpuid);
    g_free(machine->cpu_name);
    g_free(machine->kernel_release);
    g_free(machine->perf_version);
    *machine = (TdMachine){0};
}
