# Builds libperf from the kernel's tools/ folder, which scripts/fetch-libperf unpacks beside this.
project('libperf', 'c', license: 'GPL-2.0-only')

sources = ['lib/zalloc.c', 'lib/api/fd/array.c']
foreach name : ['core', 'cpumap', 'evlist', 'evsel', 'lib', 'mmap', 'threadmap', 'xyarray']
  sources += 'lib/perf/' + name + '.c'
endforeach

arch = {'x86_64': 'x86', 'aarch64': 'arm64'}.get(
  host_machine.cpu_family(),
  host_machine.cpu_family(),
)
public = include_directories('lib/perf/include')
private = include_directories('lib', 'include', 'include/uapi')
private_arch = include_directories('arch' / arch / 'include', 'arch' / arch / 'include/uapi')

libperf_dep = declare_dependency(
  link_with: static_library(
    'perf',
    sources,
    c_args: '-D_GNU_SOURCE',
    include_directories: [public, private, private_arch],
    override_options: ['c_std=gnu11', 'werror=false'],
  ),
  include_directories: public,
)
