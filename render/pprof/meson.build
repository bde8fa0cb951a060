render_sources += files('pprof.c')
render_needs += [zlib]
