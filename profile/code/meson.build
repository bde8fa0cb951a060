profile_sources += files('addresses.c', 'bodies.c', 'builds.c', 'machine_code.c', 'spots.c')
