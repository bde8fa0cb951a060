#include "symbols/clones.h"

#include "symbols/hash.h"

#include <string.h>

typedef enum {
    OF_CLONE,
    OF_HOMONYM,
    OF_REGION,
    OF_REGION_BODY,
} Meaning;

typedef struct {
    const char *text;
    bool needs_number;
    Meaning meaning;
} Suffix;

static const Suffix SUFFIXES[] = {
    {".cold", false, OF_CLONE},
    {".isra", true, OF_CLONE},
    {".constprop", true, OF_CLONE},
    {".part", true, OF_CLONE},
    {".clone", true, OF_CLONE},
    {".localalias", false, OF_CLONE},
    {".specialized", true, OF_CLONE},
    {".simdclone", true, OF_CLONE},
    {"._omp_fn", true, OF_REGION},
    {"._omp_cpyfn", true, OF_CLONE},
    {"._loopfn", true, OF_CLONE},
    {".omp_outlined", false, OF_REGION},
    {".omp_outlined_debug__", false, OF_REGION_BODY},
    {"..omp_par", false, OF_REGION},
    {".extracted", false, OF_REGION},
    {".lto_priv", true, OF_HOMONYM},
    {".llvm", true, OF_HOMONYM},
    {".__uniq", true, OF_HOMONYM},
};

/* The length without a final ".123". */
static size_t without_number(const char *name, size_t length) {
    size_t at = length;
    while (at > 0 && g_ascii_isdigit(name[at - 1]))
        at--;
    return at < length && at > 1 && name[at - 1] == '.' ? at - 1 : length;
}

/* NULL if there was none to strip. */
static const Suffix *strip_suffix(const char *name, TdCloneName *clone) {
    size_t stem = without_number(name, clone->length);
    bool numbered = stem < clone->length;
    uint64_t homonym = numbered ? td_hash_bytes(name + stem, clone->length - stem) | 1 : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++) {
        const Suffix *suffix = &SUFFIXES[i];
        size_t size = strlen(suffix->text);
        if (stem <= size || (suffix->needs_number && !numbered) ||
            memcmp(name + stem - size, suffix->text, size) != 0)
            continue;
        clone->length = stem - size;
        /* A number after a clone's suffix tells apart clones, and not their originals. */
        clone->homonym = suffix->meaning == OF_HOMONYM ? homonym : 0;
        return suffix;
    }
    /* A nested function, or a static one after linking. Go's `pkg.init.0` is neither. */
    if (numbered && !memchr(name, '.', stem))
        *clone = (TdCloneName){stem, homonym};
    return NULL;
}

/* Assemblers take no others unquoted. A JIT's and many of Go's names have them. */
static size_t count_symbol_characters(const char *name) {
    const char *at = name;
    while (g_ascii_isalnum(*at) || *at == '_' || *at == '.' || *at == '$' || *at & 0x80)
        at++;
    return (size_t)(at - name);
}

size_t td_unversioned_length(const char *name) {
    size_t length = count_symbol_characters(name);
    if (length == 0 || name[length] != '@')
        return strlen(name);
    const char *version = name + length + (name[length + 1] == '@' ? 2 : 1);
    bool is_version = (g_ascii_isalpha(*version) || *version == '_') && !strchr(version, '@') &&
                      !g_str_equal(version, "plt");
    return is_version ? length : strlen(name);
}

TdCloneName td_clone_name(const char *name) {
    TdCloneName clone = {.length = strcspn(name, ".@")};
    if (!name[clone.length])
        return clone;
    clone.length = td_unversioned_length(name);
    const char *version = name + clone.length;
    if (version[0] && version[1] != '@')
        clone.homonym = td_hash_string(version) | 1;
    if (version[0] || name[0] == '.' || count_symbol_characters(name) < clone.length)
        return clone;
    const char *intel_region = strstr(name, ".DIR.OMP.");
    if (intel_region)
        clone.length = (size_t)(intel_region - name);
    while (strip_suffix(name, &clone))
        continue;
    return clone;
}

const char *td_source_symbol(const char *name, GStringChunk *strings) {
    size_t length = td_clone_name(name).length;
    if (!name[length])
        return name;
    g_autofree char *source = g_strndup(name, length);
    return g_string_chunk_insert_const(strings, source);
}

static uint64_t final_number(const char *name, size_t length) {
    size_t stem = without_number(name, length);
    return stem < length ? g_ascii_strtoull(name + stem + 1, NULL, 10) : 0;
}

bool td_outlined_name(const char *name, TdOutlinedName *outlined) {
    if (!strchr(name, '.') || name[count_symbol_characters(name)])
        return false;
    const char *intel_region = strstr(name, ".DIR.OMP.");
    bool is_marked = intel_region || td_is_nameless_region(name);
    for (TdCloneName clone = {strlen(name), 0};;) {
        *outlined = (TdOutlinedName){clone.length, clone.homonym, final_number(name, clone.length),
                                     g_str_has_prefix(name, ".omp_outlined._debug__")};
        const Suffix *suffix = strip_suffix(name, &clone);
        if (!suffix)
            return is_marked;
        if (suffix->meaning >= OF_REGION) {
            outlined->is_body = suffix->meaning == OF_REGION_BODY;
            return true;
        }
    }
}

bool td_is_nameless_region(const char *name) {
    return g_str_has_prefix(name, ".omp_outlined.") || g_str_has_prefix(name, ".omp_task_entry.");
}
