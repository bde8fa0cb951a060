/* What the files that read a model file's lines share. model_file.c splits the lines, and hands the
 * rest of each to its keyword's function. */
#pragma once

#include "metrics/engine/source.h"

typedef struct TdKeyword TdKeyword;

typedef struct {
    TdModel *model;
    GHashTable *included; /* each file is read once */
    const char *folder;
    bool built_in;
    bool outermost;           /* an included file does not say which CPU this is */
    TdSourcePosition start;   /* of the file */
    const char *lines;        /* a copy of its text, with the same offsets */
    const TdKeyword *keyword; /* of the line at hand */
    TdDefinition *current;    /* what attributes apply to, or NULL */
    bool replaces_forms;      /* its next form is the first of this statement */
} TdModelReader;

/* `rest` is the line after its keyword. It is never empty, and may be written to. */
typedef bool TdKeywordFunction(TdModelReader *reader, char *rest, GError **error);

struct TdKeyword {
    const char *word;
    TdKeywordFunction *read;
    size_t detail; /* tells apart the keywords that share a function */
};

/* Each ends with an entry without a word. Attributes apply to the latest definition. */
extern const TdKeyword td_model_statements[], td_definition_statements[], td_attributes[];

TdKeywordFunction td_read_include, td_read_event, td_read_reference, td_read_citation;

/* `at` points into the reader's `lines`. */
TdSourcePosition td_reader_place(const TdModelReader *reader, const char *at);
#define td_reader_fail(reader, at, ...) td_position_fail(td_reader_place(reader, at), __VA_ARGS__)

/* The index of `word` among the NULL-terminated `choices`, or -1 and an error that lists them. */
int td_reader_choose(const TdModelReader *reader, const char *word, const char *const *choices,
                     GError **error);

char *td_skip_spaces(char *at);

/* Cuts the first word off `rest`. */
char *td_take_word(char **rest);
