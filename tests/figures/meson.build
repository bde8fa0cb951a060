scene_faults = files('faults.c')
executable('check-layouts', 'check_layouts.c', scene_faults, dependencies: render_dep)
unit_tests += [
  {
    'name': 'scene-faults',
    'sources': files('test_faults.c') + scene_faults,
    'dependencies': [render_dep],
  },
]
