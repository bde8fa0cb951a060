executable('bind-counts', 'bind_counts.c', dependencies: metrics_dep)
