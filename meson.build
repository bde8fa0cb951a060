project(
  'tdreport',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DTD_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wformat=2',
  # Fused multiply-add would make the same input give other digits on another CPU.
  '-ffp-contract=off',
  language: 'c',
)
if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root_include = include_directories('.')
glib = dependency('glib-2.0', version: '>= 2.68', include_type: 'system')
jansson = dependency('jansson', include_type: 'system')
libzstd = dependency('libzstd', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')
libm = cc.find_library('m')

subdir('base')
subdir('reader')
subdir('symbols')
subdir('disassembly')
subdir('profile')
subdir('metrics')
subdir('render')
subdir('record')
subdir('check')
subdir('cli')
subdir('data')

if get_option('tests')
  subdir('fixtures')
  subdir('tests')
  subdir('bench/traces')
endif
