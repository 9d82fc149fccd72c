"""Two experiments on synthetic worlds. docs/experiments.md gives their method and results."""
