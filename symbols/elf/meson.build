symbols_sources += files(
  'decompress.c',
  'file.c',
  'fit.c',
  'functions.c',
  'layout.c',
  'plt.c',
  'references.c',
  'symtab.c',
  'units.c',
)
