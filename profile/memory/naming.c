#include "profile/memory/naming.h"

#include "profile/memory/message.h"

#include <inttypes.h>

struct TdMemoryNaming {
    TdLabels *labels;
    TdDetail detail;
    uint32_t no_address, no_site;
    TdIndex data, sites, accesses, latencies; /* labels, by what decides them */
};

static uint32_t remember(TdMemoryNaming *naming, TdIndex *known, uint64_t key, TdLabel label) {
    uint32_t number = td_labels_intern(naming->labels, &label);
    td_index_set(known, key, number);
    return number;
}

static uint32_t name_region(TdMemoryNaming *naming, const TdDataRegion *region) {
    uint32_t number = td_index_get(&naming->data, (uintptr_t)region);
    if (number != TD_NONE)
        return number;
    g_autofree char *unit = region->inode ? g_strdup_printf("inode %" PRIu64, region->inode) : NULL;
    return remember(
        naming, &naming->data, (uintptr_t)region,
        (TdLabel){region->name, unit, region->path, .kind = td_data_kind_id(region->kind)});
}

static uint32_t name_data(TdMemoryNaming *naming, TdAccessMessage *message) {
    const TdDataLocation *data = &message->data;
    TdBinary *binary = data->code.binary;
    TdVariable variable;
    message->place_in_variable = -1;
    if (!data->region)
        return naming->no_address;
    if (!binary || !td_binary_is_file(binary) ||
        !td_binary_variable(binary, data->code.offset, data->distance, &variable))
        return name_region(naming, data->region);
    if (variable.symbol && variable.offset <= INT32_MAX)
        message->place_in_variable = (int32_t)variable.offset;

    /* The strings live as long as their binary, so their addresses will do. */
    uint64_t key =
        td_hash_mix((uintptr_t)binary ^ (uintptr_t)variable.unit, (uintptr_t)variable.symbol);
    uint32_t number = td_index_get(&naming->data, key);
    if (number != TD_NONE)
        return number;
    return remember(
        naming, &naming->data, key,
        (TdLabel){variable.symbol, variable.unit, td_binary_path(binary),
                  .kind = td_data_kind_id(variable.symbol ? TD_DATA_VARIABLE : TD_DATA_FILE)});
}

/* As with spots, no report waits for the unpacking of a library's debug information. */
static uint32_t name_site(TdMemoryNaming *naming, TdLocation location) {
    if (!location.binary || !td_binary_is_file(location.binary))
        return naming->no_site;
    uint64_t key = td_hash_mix((uintptr_t)location.binary, location.offset);
    uint32_t number = td_index_get(&naming->sites, key);
    if (number != TD_NONE)
        return number;
    TdSourceFrame frame = {0};
    if (td_binary_has_quick_lines(location.binary))
        td_binary_resolve(location.binary, location.offset, naming->detail, &frame, 1);
    TdLabel site = {.file = frame.file, .number = frame.file ? (int32_t)frame.line : 0};
    if (!frame.file && !td_binary_address_of(location.binary, location.offset, &site.offset))
        site.offset = 0;
    return remember(naming, &naming->sites, key, site);
}

static uint32_t name_access(TdMemoryNaming *naming, const TdAccessMessage *message) {
    TdLabel label = td_access_label((TdTimedAccess){message->access, message->latency > 0});
    uint64_t key = td_pair_key(message->access.level, (uint32_t)label.number);
    uint32_t number = td_index_get(&naming->accesses, key);
    return number != TD_NONE ? number : remember(naming, &naming->accesses, key, label);
}

static uint32_t name_latency(TdMemoryNaming *naming, uint64_t latency) {
    uint32_t range = td_latency_range((uint32_t)latency);
    uint32_t number = td_index_get(&naming->latencies, range);
    return number != TD_NONE
               ? number
               : remember(naming, &naming->latencies, range, (TdLabel){.offset = range});
}

static void name_window(TdMemoryNaming *naming, const TdWindowMessage *window) {
    TdAccessMessage *message = td_access_of(window);
    bool has_access = message->access.kind != TD_NO_ACCESS;
    TD_ACCESS_LABEL(message, TD_BY_DATA) = name_data(naming, message);
    TD_ACCESS_LABEL(message, TD_BY_SITE) = has_access || message->data.region
                                               ? name_site(naming, window->leaf.location)
                                               : naming->no_site;
    TD_ACCESS_LABEL(message, TD_BY_ACCESS) = has_access ? name_access(naming, message) : TD_NONE;
    TD_ACCESS_LABEL(message, TD_BY_LATENCY) =
        has_access ? name_latency(naming, message->latency) : TD_NONE;
}

void td_memory_naming_handle(void *receiver, TdMessage *const *messages, size_t n_messages) {
    TdMemoryNaming *naming = receiver;
    for (size_t i = 0; i < n_messages; i++)
        if (messages[i]->kind == TD_MESSAGE_WINDOW && ((TdWindowMessage *)messages[i])->kept)
            name_window(naming, (TdWindowMessage *)messages[i]);
}

TdMemoryNaming *td_memory_naming_new(TdProfile *profile, bool inlined) {
    TdMemoryNaming *naming = g_new(TdMemoryNaming, 1);
    *naming = (TdMemoryNaming){
        .labels = profile->labels,
        .detail = TD_DETAIL_LINES | (inlined ? TD_DETAIL_INLINES : 0),
        .no_address = td_labels_intern(profile->labels, TD_NO_ADDRESS),
        .no_site = td_labels_intern(profile->labels, &(TdLabel){0}),
    };
    return naming;
}

void td_memory_naming_free(TdMemoryNaming *naming) {
    td_index_clear(&naming->data);
    td_index_clear(&naming->sites);
    td_index_clear(&naming->accesses);
    td_index_clear(&naming->latencies);
    g_free(naming);
}
