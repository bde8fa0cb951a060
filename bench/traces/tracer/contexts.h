/* Numbers functions and call stacks as they first occur. */
#pragma once

#include "pub_tool_basics.h"

/* Between them, these write the files `names` and `contexts`. */
void contexts_start(void);
void contexts_finish(void);

UInt function_at(Addr address);
/* `function`, called from the context `caller`. */
UInt context_of(UInt caller, UInt function);

/* Creates a file of the trace, in the working folder. */
Int create_file(const HChar *name);
