unit_tests += [{'name': 'plans', 'sources': files('test_counters.c'), 'dependencies': [record_dep]}]
