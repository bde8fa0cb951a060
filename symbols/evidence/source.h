/* What a binary tells of the text that it was built from. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define TD_MD5_SIZE 16

enum {
    TD_MOST_SOURCE_POSITIONS = 25
};

/* Both count from 1. The column is 0 if it is unknown. */
typedef struct {
    uint32_t line, column;
} TdLineColumn;

typedef struct {
    const uint8_t *md5; /* of the file, or NULL */
    int64_t built;      /* when the binary was last written, as td_nanoseconds(); 0 if unknown */
    size_t n_positions;
    TdLineColumn positions[TD_MOST_SOURCE_POSITIONS]; /* from which the code nearby came */
} TdSourceEvidence;

/* Since 1970. */
static inline int64_t td_nanoseconds(struct timespec time) {
    return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}
