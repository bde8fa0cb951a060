executable('dump-records', 'dump.c', dependencies: [reader_dep, jansson])
