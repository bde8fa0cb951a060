/* The texts of one saved profile, each once, numbered from 1. 0 stands for none. */
#pragma once

#include "profile/store/fields.h"

typedef struct {
    GPtrArray *all;      /* borrowed */
    GHashTable *numbers; /* only for saving */
} TdTexts;

void td_texts_init(TdTexts *texts);
void td_texts_deinit(TdTexts *texts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdTexts, td_texts_deinit)

void td_texts_save(const TdTexts *texts, GString *section);
/* They point into the section. */
void td_texts_load(TdTexts *texts, TdFields *section);

/* Adds the text if it is new. */
uint64_t td_text_number(TdTexts *texts, const char *text);

/* NULL for 0, and for a number that no text has. */
static inline const char *td_text_at(const TdTexts *texts, uint64_t number) {
    return number < texts->all->len ? texts->all->pdata[number] : NULL;
}
