executable('check-layouts', 'check_layouts.c', 'faults.c', dependencies: render_dep)
