/* The tables of one core of a report. Each function adds its own to the document, or none if there
 * is nothing to show. */
#pragma once

#include "render/document/document.h"

typedef struct {
    TdDocument *document;
    const TdReport *report;
    const TdCore *core;
} TdCoreSection;

/* The top-down tree and the metrics of one row. */
void td_add_tree_table(const TdCoreSection *section, const TdRow *row);
void td_add_event_table(const TdCoreSection *section);
/* The hottest rows, and a further table for each deeper level that is asked for. */
void td_add_hotspot_tables(const TdCoreSection *section);
void td_add_mix_table(const TdCoreSection *section);
void td_add_timeline_table(const TdCoreSection *section);
void td_add_rank_tables(const TdCoreSection *section);
void td_add_wait_table(TdDocument *document, const TdReport *report);
