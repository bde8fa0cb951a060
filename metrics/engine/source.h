/* What a model is made of: named definitions that refer to each other. Each kind of model file adds
 * to it, and td_model_finish() checks the whole. Only for the engine and cli/models. */
#pragma once

#include "metrics/engine/model.h"
#include "metrics/engine/program.h"
#include "metrics/engine/reference.h"

enum {
    TD_MAX_DEFINITIONS = 4000,
    TD_MAX_DEFINITION_DEPTH = 64,
    TD_MAX_MODEL_STEPS = 200000,
    TD_MAX_MODEL_BYTES = 16 << 20,
    TD_MAX_LEVELS = 12,
    TD_MAX_COUNTERS = 32,
};

/* Where something was written: `offset` bytes into `text`, or, without `text`, just `file`. */
typedef struct {
    const char *file;
    const char *text;
    size_t offset;
    bool built_in;
} TdSourcePosition;

typedef enum {
    TD_DEFINES_EVENT,
    TD_DEFINES_CONSTANT,
    TD_DEFINES_TERM,
    TD_DEFINES_NODE,
    TD_DEFINES_METRIC,
} TdDefines;

/* A notice that reports carry when they use a form that names it. */
typedef struct {
    const char *code;
    const char *text;
} TdCaveat;

/* One way to compute something. */
typedef struct {
    TdProgram *formula;
    const char *text;
    const TdCaveat *caveat; /* or NULL */
    TdSourcePosition place;
} TdForm;

typedef struct {
    TdEventKind kind;
    uint64_t config, config1;
} TdEncoding;

typedef struct {
    TdDefines kind;
    const char *name;
    TdSourcePosition place;
    uint32_t index;    /* among the definitions */
    uint32_t position; /* among the model's events or quantities; TD_NONE if it is neither */
    bool possible;     /* some recording can give it */

    GArray *forms; /* of TdForm, best first */
    double value;  /* a constant's; NAN until it is given */

    TdModelEvent event;
    GArray *encodings; /* of TdEncoding: all that count this event */

    TdQuantity quantity; /* for a constant, only `meaning` */
    const char *above;   /* it is flagged above this value, if its parent is flagged */
    TdForm threshold;    /* its formula is NULL if it is never flagged */
    const char *next;    /* the names of the sets that tell more about it, or NULL */
    bool proposed;       /* our own formula, whatever the rest of its model is */
    bool from_vendor;    /* a metric that agrees with the vendor's formula */
} TdDefinition;

typedef struct {
    const char *name, *title, *members;
    TdSourcePosition place;
} TdSetSource;

struct TdModelSource {
    GStringChunk *strings;
    GPtrArray *definitions;
    GHashTable *names;   /* names and aliases to definitions */
    GHashTable *caveats; /* names to TdCaveat */
    GHashTable *instead; /* names to the texts of td_model_instead() */
    GPtrArray *formulas;
    size_t n_steps;
    GArray *sets;          /* of TdSetSource */
    GArray *core_types;    /* of TdCoreType */
    GPtrArray *cpus;       /* patterns for CPUIDs and PMU names */
    GPtrArray *notes;      /* paragraphs for its page */
    GPtrArray *never_zero; /* names of events, which need not exist */
    GPtrArray *counted;    /* the ids and levels (level-1) that published counts cover */
    const char *family;    /* the page that it is on, or NULL */
    const char *citation;
    bool citation_is_built_in;
    GPtrArray *cited;          /* the keys of the citation's references */
    GHashTable *references;    /* keys to TdReference */
    const char *cpuid;         /* the CPU that it was chosen for, or NULL */
    bool little;               /* an efficiency core */
    TdDefinition **events;     /* for each of the model's */
    TdDefinition **quantities; /* likewise */
};

TdModel *td_model_new(const char *name);

/* A printable copy that lives as long as the model, with each run of white space made one space. */
const char *td_model_keep(TdModel *model, const char *text);

/* Names match in any letter case, and a hyphen is an underscore. NULL if there is none. */
TdDefinition *td_model_find(const TdModel *model, const char *name);

#define TD_RENAMED_PREFIX "built_in_"

/* Finds or adds a definition. Fails if the name is taken by one of another kind, unless a user's
 * file takes it from a built-in constant, term or metric, which then gets TD_RENAMED_PREFIX. */
TdDefinition *td_model_define(TdModel *model, TdDefines kind, const char *name,
                              TdSourcePosition place, GError **error);
void td_model_alias(TdModel *model, TdDefinition *definition, const char *name);

/* Parses `text`, which stands at `place`. */
bool td_model_parse_form(TdModel *model, const char *text, TdSourcePosition place, TdForm *form,
                         GError **error);
bool td_model_add_form(TdModel *model, TdDefinition *definition, const char *text,
                       TdSourcePosition place, GError **error);

/* Replaces an event's encodings of the same kind. The raw one is the one to record. */
void td_definition_encode(TdDefinition *definition, TdEncoding encoding);

/* Checks every name, leaves out what no recording can give, and fills the model's arrays. */
bool td_model_finish(TdModel *model, GError **error);

static inline TdDefinition *td_model_definition(const TdModel *model, uint32_t index) {
    return g_ptr_array_index(model->source->definitions, index);
}

static inline TdForm *td_definition_form(const TdDefinition *definition, size_t index) {
    return &g_array_index(definition->forms, TdForm, index);
}

/* Puts "file:line:column: " before the message of `error`, and gives false. */
bool td_position_error(TdSourcePosition place, GError **error);
bool td_position_fail(TdSourcePosition place, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
