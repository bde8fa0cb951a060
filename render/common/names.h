/* Fits long names into a given width, keeping the parts that tell them apart. */
#pragma once

#include <glib.h>

/* The width of UTF-8 `text`, in any unit. */
typedef double TdMeasure(const char *text, void *data);

typedef struct {
    double width;
    TdMeasure *measure;
    void *data;
} TdRoom;

/* A TdMeasure in terminal cells. It ignores `data`. */
double td_measure_cells(const char *text, void *data);

/* For a name in a sentence or a title. */
extern const TdRoom td_room_in_sentence;

/* `name` if it fits. Otherwise it loses, in order and only as far as needed: its return type, what
 * its brackets hold, its outer scopes, and the middle of what is left. "" if not even one character
 * fits. The caller frees it. */
char *td_shorten_name(const char *name, const TdRoom *room);

/* The same for each of the NULL-terminated `names`, but names that would come out alike keep the
 * word in which they differ. The caller frees the result. */
GStrv td_shorten_names(const char *const *names, const TdRoom *room);

/* For text whose room is not known yet: `name` shortened to `room`, and then without its
 * parameters, its outer scopes, its template arguments and its class in turn. Each is shorter than
 * the one before, and than `name`, so there may be none. The caller frees the result. */
GStrv td_shorter_names(const char *name, const TdRoom *room);
