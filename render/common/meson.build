render_sources += files('names.c', 'numbers.c', 'palette.c', 'rows.c', 'wording.c')
