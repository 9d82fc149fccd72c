#!/usr/bin/env bash
# Builds what a benchmark needs, and runs it.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh
source scripts/build.sh

if [ "${1:-}" = experiments ]; then
  [[ " $* " = *" --quick "* ]] || need_python_packages pyproject.toml --group bench
  build_python
  exec python -m bench.experiments "${@:2}"
fi

need_python_packages pyproject.toml --group bench
need_node_modules bench
build_python
build_js
need_better_sqlite
need_wrk
exec scripts/postgres.sh python -m bench "$@"
