/* The report's conclusions in words. The caller frees each. */
#pragma once

#include "metrics/compare/compare.h"
#include "metrics/findings.h"
#include "render/common/names.h"

/* What limits a row, in a few words: "Memory bound", "Memory bound or Core bound", "too few
 * samples", "blended; see solve", "none". "" for work on a core with no nodes. A long caller is
 * shortened. */
char *td_verdict_text(const TdCore *core, const TdRow *row);
/* The same for a narrow column, or NULL if it has no shorter form. */
char *td_brief_verdict_text(const TdCore *core, const TdRow *row);

/* The row or function that a finding names. */
const char *td_finding_name(const TdFinding *finding);
/* What was found and what it means, with `name` for that name. It begins with it, unless its row
 * is the whole run. */
char *td_finding_text(const TdCore *core, const TdFinding *finding, const char *name);
/* What to try, or NULL. It belongs to the model. */
const char *td_finding_advice(const TdCore *core, const TdFinding *finding);

/* Why a rank stands out, or NULL if it does not. */
char *td_outlier_text(const TdCore *core, const TdRank *rank);

/* What changed in `run`, which is not the first. Names are shortened to `room`, if any. */
char *td_summary_text(const TdComparedCore *core, size_t run, const TdRoom *room);
