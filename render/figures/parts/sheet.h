/* A scene being filled from top to bottom, and the typography that all charts share. */
#pragma once

#include "render/common/nodes.h"
#include "render/common/wording.h"
#include "render/figures/scene/scene.h"

enum {
    TD_WHITE = 0xffffff,
    TD_PANEL = 0xf3f4f6,
    TD_RULE = 0xd5d9de,
    TD_MUTED = 0x59626d,
    TD_INK = 0x15191e,
};

/* The smallest text, in layout units. A unit is never printed smaller than a point. */
#define TD_SMALL_SIZE 7.0
#define TD_SMALL ((TdFont){TD_SMALL_SIZE, false})
#define TD_SMALL_BOLD ((TdFont){TD_SMALL_SIZE, true})
#define TD_LEADING 1.32

typedef struct {
    TdScene *scene;
    const TdRenderOptions *options;
    double left, right; /* the margins */
    double y;           /* where the next thing goes */
    bool page;          /* several charts share the sheet */
    bool narrow;        /* as in one column of a paper */
    TdFont body, strong;
    GPtrArray *notes;   /* footnotes still to be written */
    TdMarks marks;      /* those used, which a footnote explains */
    GPtrArray *scratch; /* memory to free with the sheet */
} TdSheet;

void td_sheet_init(TdSheet *sheet, TdScene *scene, const TdRenderOptions *options);
void td_sheet_deinit(TdSheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TdSheet, td_sheet_deinit)

/* Writes the footnotes, which with --bare are the scene's caption, and ends the scene. */
void td_sheet_finish(TdSheet *sheet);

static inline double td_sheet_width(const TdSheet *sheet) {
    return sheet->right - sheet->left;
}

static inline TdPen td_pen(TdFont font, TdColour colour) {
    return (TdPen){font, colour, TD_ALIGN_LEFT};
}

/* Plain text cut to `width` with an ellipsis; "" if nothing of it fits. */
const char *td_sheet_cut(TdSheet *sheet, TdFont font, const char *text, double width);

/* A function's name, or any row's, shortened to `width`. Its marks follow it, and always stay. */
const char *td_sheet_name(TdSheet *sheet, TdFont font, const char *name, TdMarks marks,
                          double width);

/* The same for several, which are kept distinct. Each of `names` is replaced. `marks` may be NULL.
 */
void td_sheet_names(TdSheet *sheet, TdFont font, const char **names, const TdMarks *marks,
                    size_t count, double width);

/* `text` followed by `marks`. */
const char *td_sheet_marked(TdSheet *sheet, const char *text, TdMarks marks);

/* A quantity's title, marked if it is an estimate. */
const char *td_sheet_title(TdSheet *sheet, const TdQuantity *quantity);

/* Text wrapped to `width`, from `top` down. Gives the height that it takes. */
double td_sheet_wrap(TdSheet *sheet, TdPen pen, double x, double top, double width,
                     const char *text);
/* The same, with the first line running on from something `indent` wide. */
double td_sheet_run_on(TdSheet *sheet, TdPen pen, double x, double top, double width, double indent,
                       const char *text);
double td_wrapped_height(TdFont font, double width, const char *text);

/* These take the sheet's whole width, and move down. */
void td_sheet_paragraph(TdSheet *sheet, TdFont font, TdColour colour, const char *text);
void td_sheet_rule(TdSheet *sheet, TdColour colour, double width);

/* A section's heading on a page; a single chart has its caption instead. `aside` may be NULL. */
void td_sheet_heading(TdSheet *sheet, const char *heading, const char *aside);

/* Asks for a footnote. Each is written once. */
void td_sheet_note(TdSheet *sheet, const char *note);

/* Places items from left to right, on as many lines as they need. */
typedef struct {
    TdSheet *sheet;
    double x;
    double line_height; /* of the line so far */
} TdFlow;

/* Where an item goes. `gap` is left after it. */
TdRect td_flow_place(TdFlow *flow, double width, double height, double gap);
void td_flow_end_line(TdFlow *flow);

/* A small label over its value, which wraps. Nothing if `value` is NULL or empty. */
void td_flow_fact(TdFlow *flow, const char *label, TdFont font, const char *value);
