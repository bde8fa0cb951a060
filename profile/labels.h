/* What rows and frames are called. Equal labels share one small number. */
#pragma once

#include "base/file.h"

#include <glib.h>
#include <stdint.h>

typedef struct TdLabels TdLabels;

/* Stands for a function or a binary that has no name. */
#define TD_UNKNOWN_NAME "[unknown]"

/* Fields that do not apply to a kind of row are NULL or 0. */
typedef struct {
    const char *symbol; /* mangled; NULL for addresses with no symbol */
    const char *unit;   /* tells apart equal symbols of one binary */
    const char *dso;    /* the recorded path */
    const char *file;   /* the source path */
    const char *comm;
    uint64_t origin; /* keeps equal task numbers of different recordings apart */
    int32_t number;  /* line, process, thread or CPU */
} TdLabel;

TdLabels *td_labels_new(void);
void td_labels_free(TdLabels *labels);

/* Copies the strings. */
uint32_t td_labels_intern(TdLabels *labels, const TdLabel *label);
uint32_t td_labels_count(const TdLabels *labels);
const TdLabel *td_labels_get(const TdLabels *labels, uint32_t number);

/* A task's label has this origin until the recording ends, and its name and origin are known. */
#define TD_UNNAMED_TASK UINT64_MAX
void td_labels_name_task(TdLabels *labels, uint32_t number, const char *comm, uint64_t origin);

/* An order that depends on the labels' content alone. */
int td_label_compare(const TdLabel *a, const TdLabel *b);
