# `ninja traces` builds the tracer, the virtual PMU and the programs to trace.
valgrind = dependency('valgrind', required: false, include_type: 'system')
if not valgrind.found() or host_machine.cpu_family() != 'x86_64' or not add_languages(
  'cpp',
  native: false,
  required: false,
)
  subdir_done()
endif

# Whatever the build is for, these must behave the same.
plain = ['optimization=2', 'b_sanitize=none']

tools = [
  executable(
    'tracer-amd64-linux',
    files('tracer/contexts.c', 'tracer/timing.c', 'tracer/tool.c'),
    c_args: [
      '-DVGA_amd64=1',
      '-DVGO_linux=1',
      '-DVGP_amd64_linux=1',
      '-fno-builtin',
      '-fno-pie',
      '-fno-stack-protector',
    ],
    link_args: [
      '-static',
      '-no-pie',
      '-nodefaultlibs',
      '-nostartfiles',
      '-Wl,-u,_start',
      '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
      '-L' + valgrind.get_variable('libdir') / 'valgrind',
      '-lcoregrind-amd64-linux',
      '-lvex-amd64-linux',
      '-lgcc-sup-amd64-linux',
      '-lgcc',
    ],
    include_directories: root_include,
    dependencies: valgrind.partial_dependency(compile_args: true),
    override_options: plain,
    build_by_default: false,
  ),
  shared_library(
    'pmu',
    files('pmu/records.c', 'pmu/sampler.c', 'pmu/trace.c'),
    include_directories: root_include,
    dependencies: [glib, libm],
    override_options: plain,
    build_by_default: false,
  ),
]

# They are linked statically, because Debian strips its shared libraries and not its static ones.
programs = {
  'bzip2.c': ['-lbz2'],
  'containers.cpp': [],
  'expat.c': ['-lexpat'],
  'fftw.c': ['-lfftw3'],
  'glpk.c': ['-lglpk', '-lamd', '-lcolamd', '-lsuitesparseconfig', '-lgmp', '-lltdl', '-lz'],
  'gmp.c': ['-lgmp'],
  'gsl.c': ['-lgsl', '-lgslcblas'],
  'jpeg.c': ['-ljpeg'],
  'lapack.c': ['-llapack', '-lblas', '-lgfortran', '-lquadmath'],
  'lua.c': ['-llua5.4'],
  'pcre2.c': ['-lpcre2-8'],
  'png.c': ['-lpng16', '-lz'],
  'python.c': ['-lpython3.11', '-lexpat', '-lz'],
  'qhull.c': ['-lqhullstatic_r'],
  'solver.c': [],
  'sqlite.c': ['-lsqlite3'],
  'xz.c': ['-llzma'],
  'zstd.c': ['-lzstd'],
}
foreach source, libraries : programs
  tools += executable(
    source.split('.')[0],
    'programs' / source,
    c_args: ['-isystem/usr/include/lua5.4', '-isystem/usr/include/python3.11'],
    link_args: ['-static', libraries, '-lm'],
    include_directories: root_include,
    override_options: plain,
    build_by_default: false,
  )
endforeach
alias_target('traces', tools)
