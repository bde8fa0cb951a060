#include "base/error.h"
#include "profile/store/merge_parts.h"

#include <string.h>

/* The variant and revision fields of Arm's MIDR register. */
#define MIDR_REVISION_BITS 0x00f0000fU

/* What steppings of one CPU model have in common. The caller frees it. */
static char *cpu_model(const TdMachine *machine) {
    if (!machine->cpuid)
        return g_strdup(machine->cpu_name ? machine->cpu_name : machine->arch);
    if (g_str_has_prefix(machine->cpuid, "0x")) {
        uint64_t midr = g_ascii_strtoull(machine->cpuid, NULL, 16);
        return g_strdup_printf("%" G_GINT64_MODIFIER "x", midr & ~(uint64_t)MIDR_REVISION_BITS);
    }
    /* Vendor, family, model and stepping. */
    g_auto(GStrv) fields = g_strsplit(machine->cpuid, "-", 4);
    if (g_strv_length(fields) == 4)
        g_clear_pointer(&fields[3], g_free);
    return g_strjoinv("-", fields);
}

static const char *describe(const TdMachine *machine) {
    const char *known[] = {machine->cpuid, machine->cpu_name, machine->arch};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (known[i])
            return known[i];
    return "an unknown CPU";
}

/* 0 is unknown, and agrees with anything. */
static bool conflict(uint32_t a, uint32_t b) {
    return a && b && a != b;
}

bool td_machines_check(const TdMachine *a, const TdMachine *b, GError **error) {
    g_autofree char *model_a = cpu_model(a), *model_b = cpu_model(b);
    if (g_strcmp0(model_a, model_b) != 0 || conflict(a->pipeline_slots, b->pipeline_slots))
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "the recordings come from different CPU models (%s and %s)", describe(a),
                       describe(b));
    if (a->simulated != b->simulated)
        return td_fail(error, TD_ERROR_UNSUPPORTED,
                       "one recording is simulated and another is real");
    if (conflict(a->smt, b->smt))
        return td_fail(
            error, TD_ERROR_UNSUPPORTED,
            "SMT was on for one recording and off for another, so their formulas differ");
    return true;
}

void td_text_merge(char **into, const char *from) {
    if (from && (!*into || strcmp(from, *into) < 0)) {
        g_free(*into);
        *into = g_strdup(from);
    }
}

void td_machine_merge(TdMachine *into, const TdMachine *from) {
    td_text_merge(&into->arch, from->arch);
    td_text_merge(&into->cpuid, from->cpuid);
    td_text_merge(&into->cpu_name, from->cpu_name);
    td_text_merge(&into->kernel_release, from->kernel_release);
    td_text_merge(&into->perf_version, from->perf_version);
    into->cpus = MAX(into->cpus, from->cpus);
    into->pipeline_slots = MAX(into->pipeline_slots, from->pipeline_slots);
    into->smt = MAX(into->smt, from->smt);
    into->attached |= from->attached;
    into->system_wide = into->system_wide && from->system_wide;
}
