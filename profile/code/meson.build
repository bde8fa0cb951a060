profile_sources += files('addresses.c', 'bodies.c', 'machine_code.c', 'spots.c')
