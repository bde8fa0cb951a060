#include "profile/store/texts.h"

#include <string.h>

void td_texts_init(TdTexts *texts) {
    *texts = (TdTexts){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(texts->all, NULL);
}

void td_texts_deinit(TdTexts *texts) {
    g_ptr_array_unref(texts->all);
    g_hash_table_unref(texts->numbers);
}

void td_texts_save(const TdTexts *texts, GString *section) {
    for (size_t i = 1; i < texts->all->len; i++)
        g_string_append_len(section, texts->all->pdata[i],
                            (gssize)strlen(texts->all->pdata[i]) + 1);
}

void td_texts_load(TdTexts *texts, TdFields *section) {
    while (td_fields_remain(section))
        g_ptr_array_add(texts->all, td_get_text(section));
}

uint64_t td_text_number(TdTexts *texts, const char *text) {
    size_t number = text ? GPOINTER_TO_SIZE(g_hash_table_lookup(texts->numbers, text)) : 0;
    if (text && number == 0) {
        number = texts->all->len;
        g_ptr_array_add(texts->all, (char *)text);
        g_hash_table_insert(texts->numbers, (char *)text, GSIZE_TO_POINTER(number));
    }
    return number;
}
