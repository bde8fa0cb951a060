#include "reader/records/decoder.h"

#include "base/error.h"
#include "reader/records/deferred.h"
#include "reader/records/sample.h"
#include "reader/records/sideband.h"
#include "reader/records/stat_records.h"

struct TdDecoder {
    TdSorter *sorter;
    const TdLayouts *layouts;
    TdCounters counters;
    TdSampleDecoder *samples;
    TdDeferred *deferred;
    TdStatRecords *stat;

    TdCursor build_ids; /* the header's, which come first */
    bool build_ids_have_pids;
    bool backlog; /* records may be waiting, here or in `deferred` or `stat` */
    bool sampled;
    bool ended;
    TdRecord record;
};

TdDecoder *td_decoder_new(TdSorter *sorter, const TdLayouts *layouts, const TdRecordingInfo *info,
                          const TdTracepoint *tracepoints) {
    TdDecoder *decoder = g_new0(TdDecoder, 1);
    decoder->sorter = sorter;
    decoder->layouts = layouts;
    td_counters_init(&decoder->counters, layouts->metadata);
    decoder->samples = td_sample_decoder_new(layouts, info, tracepoints, &decoder->counters);
    decoder->deferred = td_deferred_new(layouts->swap);
    decoder->stat = td_stat_records_new(&decoder->counters, info->machine.system_wide);
    decoder->build_ids = td_feature(layouts->metadata, TD_FEATURE_BUILD_ID);
    decoder->build_ids_have_pids = td_build_ids_have_pids(decoder->build_ids);
    decoder->backlog = true;
    return decoder;
}

void td_decoder_free(TdDecoder *decoder) {
    td_stat_records_free(decoder->stat);
    td_deferred_free(decoder->deferred);
    td_sample_decoder_free(decoder->samples);
    td_counters_deinit(&decoder->counters);
    g_free(decoder);
}

TdCounters *td_decoder_counters(TdDecoder *decoder) {
    return &decoder->counters;
}

/* Records that make none of ours by themselves. */
static bool absorb(TdDecoder *decoder, uint32_t type, const uint8_t *bytes, GError **error) {
    const TdMetadata *metadata = decoder->layouts->metadata;
    TdCursor body = td_record_body(bytes, metadata->swap);
    if (type == TD_PERF_CALLCHAIN_DEFERRED) {
        td_decode_trailer(decoder->layouts, bytes, &decoder->record);
        td_deferred_supply(decoder->deferred, decoder->record.tid, body);
    } else if (type == TD_PERF_STAT && metadata->counting) {
        return td_stat_records_add(decoder->stat, body, error);
    } else if (type == TD_PERF_STAT_ROUND) {
        td_stat_records_end_interval(decoder->stat, body);
        decoder->backlog = true;
    } else if (type == TD_PERF_ATTR && decoder->sampled) {
        return td_fail(error, TD_ERROR_UNSUPPORTED, TD_LATE_EVENT_MESSAGE);
    }
    return true;
}

static inline TdDecoded decode(TdDecoder *decoder, const uint8_t *bytes, GError **error) {
    uint32_t type = td_record_type(bytes, decoder->layouts->swap);
    if (G_LIKELY(type == PERF_RECORD_SAMPLE)) {
        decoder->sampled = true;
        bool sound = td_decode_sample(decoder->samples, bytes, &decoder->record, error);
        return sound ? TD_DECODED : TD_DECODED_FAULT;
    }
    if (!absorb(decoder, type, bytes, error))
        return TD_DECODED_FAULT;
    return td_decode_sideband(decoder->layouts, &decoder->counters, bytes, &decoder->record, error);
}

static bool next_build_id(TdDecoder *decoder) {
    TdCursor *table = &decoder->build_ids;
    for (const uint8_t *entry; (entry = td_take_record(table));)
        if (td_decode_build_id(entry, table->swap, decoder->build_ids_have_pids, &decoder->record))
            return true;
    return false;
}

static bool next_from_backlog(TdDecoder *decoder) {
    if (next_build_id(decoder) || td_stat_records_next(decoder->stat, &decoder->record))
        return true;
    const uint8_t *bytes = td_deferred_release(decoder->deferred, decoder->ended);
    if (bytes) {
        decode(decoder, bytes, NULL); /* it decoded before it was held */
        td_deferred_join(decoder->deferred, &decoder->record);
        return true;
    }
    decoder->backlog = !td_deferred_is_empty(decoder->deferred);
    return false;
}

static void finish(TdDecoder *decoder) {
    td_stat_records_finish(decoder->stat, !td_sorter_truncated(decoder->sorter));
    decoder->ended = true;
    decoder->backlog = true;
}

const TdRecord *td_decoder_next(TdDecoder *decoder, GError **error) {
    TdRecord *record = &decoder->record;
    for (;;) {
        if (G_UNLIKELY(decoder->backlog) && next_from_backlog(decoder))
            return record;
        if (decoder->ended)
            return NULL;
        GError *fault = NULL;
        const uint8_t *bytes = td_sorter_next(decoder->sorter, &fault);
        TdDecoded result = bytes ? decode(decoder, bytes, &fault) : TD_DECODED_NOTHING;
        if (G_UNLIKELY(fault)) {
            if (bytes)
                td_sorter_prefix_place(decoder->sorter, &fault);
            g_propagate_error(error, fault);
            return NULL;
        }
        if (!bytes)
            finish(decoder);
        if (result != TD_DECODED)
            continue;
        if (G_LIKELY(!decoder->backlog && !td_awaits_callchain(record)))
            return record;
        td_deferred_hold(decoder->deferred, bytes, record);
        decoder->backlog = true;
    }
}
