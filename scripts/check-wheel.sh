#!/usr/bin/env bash
# Usage: check-wheel.sh FOLDER. Installs the pip package in empty environments, and has it do the main job: the wheel
# in that folder on the oldest Python that it supports, then the sdist beside it, then a git URL.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
source "$ROOT/scripts/build.sh"
need_cargo
packed=$(cd "$1" && pwd)

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# main_job PYTHON NAME REQUIREMENT
main_job() {
  "$1" -m venv --without-pip "$2"
  "$ROOT/.venv/bin/pip" --python "$2" install --quiet --no-cache-dir "$3"
  "$2/bin/python" -I "$ROOT/python/tests/programs/main_job.py" "$2.db"
}

oldest=python3.10
if ! $oldest --version > /dev/null 2>&1; then
  conda_install python310 python3.10 'python=3.10' || die "Python 3.10 is missing: put python3.10 on PATH."
  oldest=$CACHE/python310/bin/python3.10
fi
main_job "$oldest" wheel "$packed"/stillso-*-abi3-*.whl

pack_repository "$folder/repository"

# The core compiles twice more, so it is not optimised, and the shared target folder supplies its dependencies.
export CARGO_TARGET_DIR=$TARGET MATURIN_PEP517_ARGS="--profile dev"
# An sdist's files all have one old date, so Cargo would take an earlier build for theirs. `-m` dates them now.
tar -xmf "$packed"/stillso-*.tar.gz
main_job "$ROOT/.venv/bin/python" sdist "$folder"/stillso-*/
main_job "$ROOT/.venv/bin/python" git "git+file://$folder/repository"
