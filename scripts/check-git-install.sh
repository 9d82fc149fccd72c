#!/usr/bin/env bash
# Installs the npm package from a git URL, in an empty project, and has it do the main job.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
source "$ROOT/scripts/build.sh"
need_node22

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

pack_repository "$folder/repository"

mkdir "$folder/project"
cd "$folder/project"
echo '{}' > package.json
# The shared target folder and the unoptimised profile save minutes of compiling. So does having no `make`: the optional
# better-sqlite3 fails at once, which also shows that Node's own SQLite stands in for it.
export CARGO_TARGET_DIR=$TARGET STILLSO_PROFILE=dev MAKE=false
npm install --no-audit --no-fund "git+file://$folder/repository"
cp "$ROOT"/js/test/packaging/programs/{job,esm}.mjs .
node esm.mjs memory.db
npx --no stillso check payments "write path" --valid-at 2026-07-01 --db memory.db --json | grep -q '"current"'
