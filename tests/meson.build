# Each folder adds {'name', 'sources', 'dependencies'} entries. A fuzzer also has 'seeds', a folder.
unit_tests = []
fuzzers = []
subdir('reader')
subdir('symbols')
subdir('disassembly')
subdir('models')
subdir('accuracy')
subdir('figures')
subdir('tables')
subdir('store')
subdir('parallel')
subdir('record')
subdir('check')
subdir('report')

test_environment = {'TDREPORT_SOURCE': meson.project_source_root()}

foreach unit : unit_tests
  program = executable('test-' + unit['name'], unit['sources'], dependencies: unit['dependencies'])
  test(unit['name'], program, env: test_environment, protocol: 'tap', timeout: 300)
endforeach

foreach fuzzer : fuzzers
  program = executable(
    'fuzz-' + fuzzer['name'],
    fuzzer['sources'],
    get_option('fuzz') ? [] : files('fuzz/replay.c'),
    link_args: get_option('fuzz') ? ['-fsanitize=fuzzer'] : [],
    dependencies: fuzzer['dependencies'],
  )
  if not get_option('fuzz')
    test('replay-' + fuzzer['name'], program, args: fuzzer['seeds'], timeout: 300)
  endif
endforeach
