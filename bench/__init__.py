"""Benchmarks. `python3 -m bench --help` times tdreport beside perf."""
