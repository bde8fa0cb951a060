#include "bench/traces/tracer/contexts.h"

#include "bench/traces/format.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vki.h"

enum {
    POOL_BYTES = 1 << 16
};

/* Both pools number their entries from 1. */
static DedupPoolAlloc *names, *contexts;
static Int names_file;
static UChar depths[1 << CONTEXT_BITS];

Int create_file(const HChar *name) {
    Int file = VG_(fd_open)(name, VKI_O_CREAT | VKI_O_TRUNC | VKI_O_WRONLY, 0644);
    tl_assert(file >= 0);
    return file;
}

void contexts_start(void) {
    names_file = create_file("names");
    names = VG_(newDedupPA)(POOL_BYTES, 1, VG_(malloc), "names", VG_(free));
    contexts = VG_(newDedupPA)(POOL_BYTES, sizeof(UInt), VG_(malloc), "contexts", VG_(free));
}

UInt function_at(Addr address) {
    const HChar *name = NULL;
    if (!VG_(get_fnname)(VG_(current_DiEpoch)(), address, &name))
        name = "unknown";
    Bool is_new = False;
    UInt number = VG_(allocStrDedupPA)(names, name, &is_new);
    if (is_new) {
        VG_(write)(names_file, name, (Int)VG_(strlen)(name));
        VG_(write)(names_file, "\n", 1);
    }
    return number - 1;
}

UInt context_of(UInt caller, UInt function) {
    if (depths[caller] == MOST_FRAMES)
        caller = ((const Context *)VG_(indexEltNumber)(contexts, caller))->parent;
    UInt number =
        VG_(allocFixedEltDedupPA)(contexts, sizeof(Context), &(Context){caller, function});
    tl_assert(number < sizeof depths);
    depths[number] = depths[caller] + 1;
    return number;
}

void contexts_finish(void) {
    Int file = create_file("contexts");
    VG_(write)(file, &(Context){0, 0}, sizeof(Context));
    Int size = (Int)(VG_(sizeDedupPA)(contexts) * sizeof(Context));
    VG_(write)(file, VG_(indexEltNumber)(contexts, 1), size);
}
