cli_sources += files('preflight.c', 'record_command.c', 'wishes.c')
