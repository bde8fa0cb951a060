record_dep = declare_dependency(
  link_with: static_library(
    'record',
    files(
      'build_ids.c',
      'call_graph.c',
      'command.c',
      'counters.c',
      'frames.c',
      'host.c',
      'output_guard.c',
      'output_name.c',
      'packing.c',
      'plan.c',
      'probe.c',
      'programs.c',
      'spelling.c',
      'tool.c',
    ),
    dependencies: metrics_dep,
  ),
  dependencies: metrics_dep,
)

# The system's libperf, else the one that scripts/fetch-libperf unpacks.
libperf = dependency('', required: false)
if get_option('libperf').allowed()
  libperf = cc.find_library('perf', has_headers: 'perf/evlist.h', required: false)
  if not libperf.found() and import('fs').exists('../subprojects/libperf/meson.build')
    libperf = subproject(
      'libperf',
      default_options: ['warning_level=0', 'werror=false'],
    ).get_variable('libperf_dep').as_system()
  endif
endif
get_option('libperf').require(
  libperf.found(),
  error_message: 'install libperf, or run scripts/fetch-libperf',
)
probe_sources = files('probe/main.c')
