/* Asking other programs. */
#pragma once

/* What the command prints, for the caller to free; NULL if it fails. Its errors are not shown. */
char *td_tool_output(const char *const *words);
