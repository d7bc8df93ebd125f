"""Published methods that never serve. Only `study` and the benchmarks run them."""
