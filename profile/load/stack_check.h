/* Tells whether a user stack reaches back to where its thread began.
 *
 * Nothing in a sample says so. A chain of frame pointers ends, often with a few wild addresses, at
 * the first function that uses that register for something else. In a whole stack this is the
 * runtime's function that started the thread. A stack is called broken only on evidence. */
#pragma once

#include "profile/profile.h"
#include "reader/record.h"

typedef struct TdStackCheck TdStackCheck;

typedef struct {
    TdAddressSpace *space;
    const TdUnaligned64 *addresses; /* the instruction pointer, then return addresses */
    size_t length;
    size_t depth;         /* with the kernel's frames */
    bool unwound;         /* from a copy of the stack */
    bool leaf_has_caller; /* arm64's link register has given it */
    bool main_thread;
} TdUserStack;

TdStackCheck *td_stack_check_new(const TdMachine *machine);
void td_stack_check_free(TdStackCheck *check);

/* Learns from mappings which programs are linked dynamically. */
void td_stack_check_observe(TdStackCheck *check, const TdRecord *record);

/* Whether it is broken. Mostly costs a look-up or two. */
bool td_stack_check_add(TdStackCheck *check, const TdUserStack *stack);

/* Writes the sums about the stacks that were added. */
void td_stack_check_finish(const TdStackCheck *check, TdProfile *profile);
