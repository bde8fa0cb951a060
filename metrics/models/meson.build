# The script finds the model files itself, so that a new CPU needs no line here.
metrics_sources += custom_target(
  'built-in-models',
  output: 'built_in_models.c',
  depfile: 'built_in_models.d',
  command: [find_program('embed.py'), meson.current_source_dir(), '@OUTPUT@', '@DEPFILE@'],
)
