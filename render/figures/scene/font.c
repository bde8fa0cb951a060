#include "render/figures/scene/font.h"

#include <hb-subset.h>

/* Text is shaped at one size, unhinted, and scaled, so that it is the same in every format. */
#define SHAPED_SIZE (256.0 * PANGO_SCALE)
/* In bytes. pango gives widths as an int, which 8,192 ems of that size would overflow. */
#define LONGEST_RUN 1024

typedef struct {
    PangoLayout *layout;
    PangoFont *font;
    hb_font_t *glyphs; /* the font's; NULL if none is installed */
    GHashTable *runs;  /* the widths of runs of characters that it lacks */
} Face;

static Face faces[2];
static GThread *loader;

static PangoContext *new_context(void) {
    g_autoptr(PangoFontMap) map = pango_cairo_font_map_new();
    PangoContext *context = pango_font_map_create_context(map);
    pango_context_set_language(context, pango_language_from_string("en"));
    pango_context_set_round_glyph_positions(context, false);

    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(context, options);
    cairo_font_options_destroy(options);
    return context;
}

static void face_init(Face *face, PangoContext *context, PangoWeight weight) {
    g_autoptr(PangoFontDescription) description = pango_font_description_new();
    pango_font_description_set_family(description, "Liberation Sans,Arial,Helvetica,sans-serif");
    pango_font_description_set_weight(description, weight);
    pango_font_description_set_absolute_size(description, SHAPED_SIZE);
    face->font = pango_context_load_font(context, description);
    face->glyphs = face->font ? pango_font_get_hb_font(face->font) : NULL;

    /* A ligature would hide "fill" from a search of the PDF. */
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("liga=0"));
    face->runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    face->layout = pango_layout_new(context);
    pango_layout_set_font_description(face->layout, description);
    pango_layout_set_attributes(face->layout, attributes);
    pango_layout_set_auto_dir(face->layout, false);
    pango_layout_set_single_paragraph_mode(face->layout, true);
}

static void *load(void *unused) {
    PangoContext *context = new_context();
    face_init(&faces[false], context, PANGO_WEIGHT_NORMAL);
    face_init(&faces[true], context, PANGO_WEIGHT_BOLD);
    g_object_unref(context);
    return unused;
}

static void join_loader(void) {
    g_clear_pointer(&loader, g_thread_join);
}

void td_fonts_load_early(void) {
    if (loader || faces[false].layout)
        return;
    /* The libraries must not be torn down under the thread when the input turns out to be bad. */
    if (atexit(join_loader) == 0)
        loader = g_thread_try_new("fonts", load, NULL, NULL);
}

bool td_fonts_load(GError **error) {
    join_loader();
    if (!faces[false].layout)
        load(NULL);
    if (!faces[false].glyphs || !faces[true].glyphs)
        return td_fail(error, TD_ERROR_SYSTEM,
                       "figures need a font, and none is installed; install Liberation Sans "
                       "(Debian: fonts-liberation2, Fedora: liberation-sans-fonts)");
    return true;
}

static int shape(Face *face, const char *text, int length) {
    int width = 0;
    pango_layout_set_text(face->layout, text, length);
    pango_layout_get_size(face->layout, &width, NULL);
    return width;
}

static int run_width(Face *face, const char *text, int length) {
    g_autofree char *run = g_strndup(text, length);
    int width = GPOINTER_TO_INT(g_hash_table_lookup(face->runs, run));
    if (!width) {
        width = shape(face, run, length);
        g_hash_table_insert(face->runs, g_steal_pointer(&run), GINT_TO_POINTER(width));
    }
    return width;
}

static bool find_glyph(const Face *face, const char *character, hb_codepoint_t *glyph) {
    return hb_font_get_nominal_glyph(face->glyphs, g_utf8_get_char(character), glyph);
}

/* Only what the font lacks goes through pango, whose first layout takes as long as loading did. */
double td_text_width(TdFont font, const char *text) {
    Face *face = &faces[font.bold];
    double width = 0;
    while (*text) {
        const char *end = text;
        hb_codepoint_t glyph = 0;
        while (*end && end - text < LONGEST_RUN && !find_glyph(face, end, &glyph))
            end = g_utf8_next_char(end);
        width += end > text ? run_width(face, text, (int)(end - text))
                            : hb_font_get_glyph_h_advance(face->glyphs, glyph);
        text = end > text ? end : g_utf8_next_char(text);
    }
    return width * font.size / SHAPED_SIZE;
}

void td_text_paint(cairo_t *cairo, TdFont font, const char *text, double anchor) {
    Face *face = &faces[font.bold];
    double width = shape(face, text, -1);
    double scale = font.size / SHAPED_SIZE * PANGO_SCALE;
    cairo_save(cairo);
    cairo_scale(cairo, scale, scale);
    cairo_move_to(cairo, -anchor * width / PANGO_SCALE, 0);
    PangoLayoutLine *line = pango_layout_get_line_readonly(face->layout, 0);
    if (cairo_surface_get_type(cairo_get_target(cairo)) == CAIRO_SURFACE_TYPE_IMAGE) {
        /* cairo would move each glyph to a whole pixel, which spaces small text unevenly. */
        pango_cairo_layout_line_path(cairo, line);
        cairo_fill(cairo);
    } else {
        pango_cairo_show_layout_line(cairo, line);
    }
    cairo_restore(cairo);
}

GBytes *td_font_subset(bool bold, const char *text) {
    hb_subset_input_t *input = hb_subset_input_create_or_fail();
    if (!input)
        return NULL;
    hb_subset_input_set_flags(input, HB_SUBSET_FLAGS_NO_HINTING);
    for (; *text; text = g_utf8_next_char(text))
        hb_set_add(hb_subset_input_unicode_set(input), g_utf8_get_char(text));
    hb_face_t *subset = hb_subset_or_fail(hb_font_get_face(faces[bold].glyphs), input);
    hb_subset_input_destroy(input);
    if (!subset)
        return NULL;

    hb_blob_t *blob = hb_face_reference_blob(subset);
    GBytes *bytes = g_bytes_new(hb_blob_get_data(blob, NULL), hb_blob_get_length(blob));
    hb_blob_destroy(blob);
    hb_face_destroy(subset);
    return bytes;
}
