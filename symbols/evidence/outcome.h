/* What only the whole of a recording shows. It takes a pass of its own, so that is made when the
 * first question is asked. Any thread may ask. */
#pragma once

#include "base/file.h"

typedef struct TdOutcome TdOutcome;

/* Reads the recording at `path`, and makes the notes below in its order. */
typedef void (*TdLookAhead)(const char *path, TdOutcome *outcome);

/* `path` is not copied. */
TdOutcome *td_outcome_new(TdLookAhead look_ahead, const char *path);
void td_outcome_free(TdOutcome *outcome);

void td_outcome_note_mapping(TdOutcome *outcome, const char *path, const TdInode *inode);
void td_outcome_note_exit(TdOutcome *outcome, int32_t pid);

typedef enum {
    TD_TURN_ONLY, /* no other file was mapped from that path and device */
    TD_TURN_EARLIER,
    TD_TURN_LAST,
} TdTurn;

/* With a NULL `outcome` these give TD_TURN_ONLY and false. */
TdTurn td_outcome_turn(TdOutcome *outcome, const char *path, const TdInode *inode);
bool td_outcome_has_exit(TdOutcome *outcome, int32_t pid);
