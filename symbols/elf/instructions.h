/* The few instruction fields that tell what address a piece of code refers to. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Code is little-endian on x86-64 and arm64 alike. */
static inline uint32_t td_code_word(const uint8_t *code) {
    uint32_t word;
    memcpy(&word, code, sizeof word);
    return GUINT32_FROM_LE(word);
}

/* Where a displacement points that lies at `address` and ends its instruction. */
static inline uint64_t td_x86_64_relative(const uint8_t *displacement, uint64_t address) {
    return address + 4 + (uint64_t)(int32_t)td_code_word(displacement);
}

static inline bool td_arm64_is_adrp(uint32_t instruction) {
    return (instruction & 0x9f000000) == 0x90000000;
}

/* The signed operand of adr or adrp. */
static inline uint64_t td_arm64_displacement(uint32_t instruction) {
    const uint64_t sign = 1 << 20;
    return (((instruction >> 5 & 0x7ffff) << 2 | (instruction >> 29 & 3)) ^ sign) - sign;
}

static inline uint64_t td_arm64_page(uint32_t adrp, uint64_t address) {
    return ((address >> 12) + td_arm64_displacement(adrp)) << 12;
}

/* The twelve-bit operand of an add or a load. */
static inline uint64_t td_arm64_immediate(uint32_t instruction) {
    return instruction >> 10 & 0xfff;
}
