render_sources += files('json_writer.c', 'names.c', 'numbers.c', 'palette.c', 'rows.c', 'wording.c')
render_needs += [jansson]
