symbols_sources += files(
  'cold_parts.c',
  'decompress.c',
  'file.c',
  'fit.c',
  'frame_table.c',
  'functions.c',
  'go_module.c',
  'go_table.c',
  'layout.c',
  'plt.c',
  'references.c',
  'sections.c',
  'symtab.c',
  'units.c',
)

# The library is loaded when it is asked for, so only its header is needed here.
if cc.has_header('elfutils/debuginfod.h', required: get_option('debuginfod'))
  symbols_sources += files('debuginfod.c')
  symbols_needs += dependency('dl')
else
  symbols_sources += files('no_debuginfod.c')
endif
