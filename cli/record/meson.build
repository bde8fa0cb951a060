cli_sources += files('options.c', 'preflight.c', 'record_command.c', 'supervise.c')
