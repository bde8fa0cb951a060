/* The bytes of a file, a FIFO or standard input, by offset. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TdInput TdInput;

/* "-" is standard input. */
TdInput *td_input_open(const char *path, GError **error);
void td_input_free(TdInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TdInput, td_input_free)

/* Sets `error` for the errno value `cause`, with the remedy if root recorded it. Gives false. */
bool td_explain_refusal(const char *path, int cause, GError **error);

/* A file can be read anywhere, and by several threads. A stream cannot, and its size is 0. */
bool td_input_is_file(const TdInput *input);
uint64_t td_input_size(const TdInput *input);

/* The number of bytes read, which is below `size` only at the end, or -1. */
gssize td_input_read(TdInput *input, uint64_t offset, void *buffer, size_t size, GError **error);

/* A stream keeps what it has read until this call. After it, reads must not go backwards. */
void td_input_stop_keeping(TdInput *input);

/* Turns a stream that still keeps its bytes into a nameless temporary file. */
bool td_input_make_file(TdInput *input, GError **error);
