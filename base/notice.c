#include "base/notice.h"

static void notice_free(void *data) {
    TdNotice *notice = data;
    g_free(notice->text);
    g_free(notice->command);
    g_free(notice);
}

GPtrArray *td_notices_new(void) {
    return g_ptr_array_new_with_free_func(notice_free);
}

TdNotice *td_notices_add(GPtrArray *notices, const char *code, const char *format, ...) {
    TdNotice *notice = g_new0(TdNotice, 1);
    va_list arguments;
    va_start(arguments, format);
    notice->code = code;
    notice->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(notices, notice);
    return notice;
}

bool td_notices_have(const GPtrArray *notices, const char *code) {
    for (size_t i = 0; i < notices->len; i++)
        if (g_str_equal(((const TdNotice *)notices->pdata[i])->code, code))
            return true;
    return false;
}
