cli_sources += files('explain_command.c', 'ingredients.c', 'models_command.c', 'pages.c')
