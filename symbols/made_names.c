#include "symbols/made_names.h"

#include "base/file.h"

#include <glib.h>
#include <string.h>

char *td_address_symbol(const char *binary_path, uint64_t address) {
    return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", td_base_name(binary_path), address);
}

const char *td_symbol_address(const char *symbol, const char *binary_path) {
    const char *address = symbol && binary_path ? strrchr(symbol, '+') : NULL;
    if (!address || !g_str_has_prefix(address, "+0x"))
        return NULL;
    const char *binary = td_base_name(binary_path);
    return symbol + strlen(binary) == address && g_str_has_prefix(symbol, binary) ? address : NULL;
}

char *td_region_symbol(const char *function, unsigned order, unsigned count, const char *place) {
    return g_strdup_printf("%s" TD_REGION_MARK "%u/%u%s%s]", function, order, count,
                           place ? " " : "", place ? place : "");
}

bool td_parse_region_symbol(const char *symbol, TdRegionSymbol *region) {
    const char *mark = symbol ? strstr(symbol, TD_REGION_MARK) : NULL;
    if (!mark || !g_str_has_suffix(mark, "]"))
        return false;
    char *at = NULL;
    region->function_length = (size_t)(mark - symbol);
    region->order = (unsigned)g_ascii_strtoull(mark + strlen(TD_REGION_MARK), &at, 10);
    if (*at != '/')
        return false;
    region->count = (unsigned)g_ascii_strtoull(at + 1, &at, 10);
    region->place = at + (*at == ' ');
    region->place_length = strlen(region->place) - 1;
    return true;
}
