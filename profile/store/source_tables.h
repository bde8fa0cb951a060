/* The tables of a saved profile that say what its source files looked like. */
#pragma once

#include "profile/store/records.h"

void td_source_tables_save(GTree *files, TdTexts *texts, GString *section);
void td_source_tables_load(GTree *files, const TdTexts *texts, TdFields *section);
