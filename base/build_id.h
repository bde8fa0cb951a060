/* The identity of a binary, as recordings and ELF notes give it. */
#pragma once

#include <stdint.h>

typedef struct {
    uint8_t bytes[20]; /* zero beyond `size`; an old perf pads short ids and says 20 */
    uint8_t size;      /* 0 if there is none */
} TdBuildId;
