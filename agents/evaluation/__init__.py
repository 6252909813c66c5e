"""The one evaluator, under tournaments, the benchmark, studies and training."""
