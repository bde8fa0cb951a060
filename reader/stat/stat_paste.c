#include "reader/stat/stat_paste.h"

#include "reader/stat/stat_line.h"

#include <string.h>

static const struct {
    const char *text;
    char plain;
} STAND_INS[] = {
    {"\t", ' '},      {"\u00a0", ' '},  {"\u2007", ' '}, {"\u2009", ' '},
    {"\u202f", ' '},  {"&nbsp;", ' '},  {"&lt;", '<'},   {"&gt;", '>'},
    {"\u2019", '\''}, {"\u066c", '\''}, {"\xa0", ' '}, /* the no-break space of ISO 8859 */
};

/* Appends the plain form of the character at `text`, and gives the next. */
static const char *append_plain(GString *plain, const char *text) {
    if (g_str_has_prefix(text, "\033[")) {
        text += 2 + strspn(text + 2, TD_DIGITS ";?");
        return text + (*text != '\0');
    }
    for (size_t i = 0; i < G_N_ELEMENTS(STAND_INS); i++) {
        if (*text == *STAND_INS[i].text && g_str_has_prefix(text, STAND_INS[i].text)) {
            g_string_append_c(plain, STAND_INS[i].plain);
            return text + strlen(STAND_INS[i].text);
        }
    }
    const char *next =
        g_unichar_validate(g_utf8_get_char_validated(text, -1)) ? g_utf8_next_char(text) : text + 1;
    g_string_append_len(plain, text, next - text);
    return next;
}

char *td_plain_line(const char *line) {
    GString *plain = g_string_new(NULL);
    while (*line)
        line = append_plain(plain, line);
    return g_strchomp(g_string_free(plain, false));
}

static const char *skip_quotes(const char *text) {
    return text + strspn(text, " >|*`\"");
}

const char *td_skip_margin(const char *line, const char *margin) {
    const char *at = line = skip_quotes(line);
    for (margin = skip_quotes(margin); *(margin += strspn(margin, " "));) {
        at += strspn(at, " ");
        if (g_ascii_isdigit(*margin) && g_ascii_isdigit(*at)) {
            margin += strspn(margin, TD_DIGITS);
            at += strspn(at, TD_DIGITS);
        } else if (*margin++ != *at++) {
            return line;
        }
    }
    return skip_quotes(at);
}
