"""Benchmarks of stillso beside its peers. `python -m bench --help` lists them."""
