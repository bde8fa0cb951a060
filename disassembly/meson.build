# Only LLVM's two disassemblers are linked, statically: the shared library takes 13 ms to load.
# meson's own dependency('llvm') would bring in a C++ compiler, z3 and libxml2.
llvm_config = find_program('llvm-config', native: true, version: '>= 14')
llvm_root = meson.get_external_property('sys_root', '')
llvm_headers = llvm_root + run_command(llvm_config, '--includedir', check: true).stdout().strip()
llvm_folder = llvm_root + run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_archives = []
foreach name : run_command(
  llvm_config,
  ['--link-static', '--libnames', 'x86disassembler', 'x86desc', 'aarch64disassembler'],
  check: true,
).stdout().split()
  llvm_archives += llvm_folder / name
endforeach

libstdcxx = cc.find_library('stdc++', static: true, required: false)
llvm = declare_dependency(
  link_args: llvm_archives + ['-Wl,--gc-sections', '-static-libgcc'],
  dependencies: [
    libstdcxx.found() ? libstdcxx : cc.find_library('stdc++'),
    dependency('threads'),
    zlib,
    libzstd,
    cc.find_library('tinfo', required: false), # before LLVM 19
  ],
)

disassembly_dep = declare_dependency(
  link_with: static_library(
    'disassembly',
    files(
      'arm64.c',
      'code.c',
      'disassembler.c',
      'flow.c',
      'instruction.c',
      'jump_tables.c',
      'loops.c',
      'memo.c',
      'no_return.c',
      'registers.c',
      'syntax.c',
      'waiting.c',
      'x86.c',
    ),
    c_args: ['-isystem', llvm_headers],
    dependencies: base_dep,
  ),
  dependencies: [base_dep, llvm],
)
