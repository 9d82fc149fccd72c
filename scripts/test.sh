#!/usr/bin/env bash
# Runs every check, or those of the parts named as arguments. Lanes run side by side, so that downloads overlap
# compiling; each step prints its time, and its output only if it fails.
set -uo pipefail
cd "$(dirname "$0")/.."
export STILLSO_PROFILE=${STILLSO_PROFILE:-quick}
source scripts/tools.sh
source scripts/build.sh
source scripts/checks.sh

ALL_PARTS="lint rust wasm js python packaging docs experiments"
parts=""
pages=()
for argument in "$@"; do
  if [[ " $ALL_PARTS " == *" $argument "* ]]; then parts+=" $argument"
  elif [ -f "$argument" ] && [[ $parts == *docs ]]; then pages+=("$argument")
  else die "there is no part called $argument. Use some of: $ALL_PARTS"
  fi
done

LOGS=$TARGET/test-logs/$$
PACKED=$LOGS/dist
mkdir -p "$LOGS"
exec 9>&2
TERMINAL=9

# step PARTS COMMAND...: runs the command if one of those parts was asked for.
step() {
  local part wanted="" start=$SECONDS name=$2
  for part in $1; do [[ " ${parts:-$ALL_PARTS} " == *" $part "* ]] && wanted=1; done
  [ -n "$wanted" ] || return 0
  # Not the condition of an `if`, where bash would ignore `set -e`.
  (set -e; "${@:2}") > "$LOGS/$name.log" 2>&1 < /dev/null
  local status=$?
  if [ $status = 0 ]; then
    printf 'ok   %4ds  %s\n' $((SECONDS - start)) "$name"
  else
    printf 'FAIL %4ds  %s\n%s\n' $((SECONDS - start)) "$name" "$(tail -n 150 "$LOGS/$name.log")"
    echo "$name" >> "$LOGS/failed"
  fi
}

# Background jobs ignore Ctrl-C unless each has a process group of its own.
set -m
trap 'for lane in $(jobs -p); do kill -- "-$lane"; done; exit 130' INT TERM

NEED_JS="js python packaging docs"
NEED_PYTHON="js python packaging docs experiments"

need_cargo
need_node
{
  step "lint $NEED_JS" build_js
  step "$NEED_JS" need_better_sqlite
} &
js_built=$!
{
  step "lint $NEED_PYTHON" install_python_packages
  step "$NEED_JS" install_servers
  step "packaging" install_runtimes
  step "$NEED_PYTHON" build_python
} &
python_built=$!
# Nothing waits for this lane, so it takes the time that the others leave.
{
  step "lint" check_rustfmt
  step "rust" test_rust
  step "lint" check_generated
  step "lint" check_clippy
} &
wait $js_built $python_built

step "packaging" pack_both
{
  step "js" test_js
  step "packaging" test_tarball
  step "docs" check_pages
  step "docs" test_examples ${pages[@]+"${pages[@]}"}
  step "experiments" test_experiments
} &
{
  step "lint" check_typescript
  step "lint" check_python
  step "lint" check_modules
  step "lint" check_workflows
  step "python" test_python
  step "wasm" test_wasm
  step "packaging" test_git_install
  step "packaging" test_wheel
  step "packaging" check_wasm_size
} &
wait

if [ -f "$LOGS/failed" ]; then
  echo "Failed after ${SECONDS}s: $(xargs < "$LOGS/failed"). The logs are in $LOGS"
  exit 1
fi
rm -rf "$LOGS"
echo "All passed in ${SECONDS}s"
