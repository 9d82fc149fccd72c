# shellcheck shell=bash
# The steps of `./dev test`. Each runs in a subshell of its own, from the root, and stops at its first failure.

install_python_packages() { need_python_packages pyproject.toml --group dev; }

install_servers() {
  need_postgres
  need_pgbouncer
  need_go
  need_chromium
  need_firefox
  need_node22
}

install_runtimes() {
  need_node22
  need_node_modules js/test/packaging
}

pack_both() {
  pack_js "$PACKED"
  pack_python "$PACKED" --sdist
}

check_rustfmt() { cargo fmt --all --check; }
check_modules() {
  need_venv
  python scripts/modules.py
}

check_clippy() { cargo clippy --quiet --locked --workspace --all-targets -- -D warnings; }

check_generated() {
  cargo run --quiet --locked --package stillso-codegen -- --check
  node js/scripts/root-package.mjs --check
}

check_typescript() {
  js/node_modules/.bin/biome ci --error-on-warnings --colors off
  npm run --silent --prefix js check
  js/node_modules/.bin/tsc -p js/page
  node js/scripts/api.mjs --check
}

check_python() {
  need_venv
  ruff check .
  ruff format --check .
  mypy
}

check_workflows() {
  need_actionlint
  actionlint .github/workflows/*.yml
}

test_rust() { cargo test --quiet --locked --workspace; }

test_wasm() {
  need_wasm_rust
  need_wasm_bindgen
  need_wasm_pack
  wasm-pack test --node --mode no-install tests
}

# The other steps use the quick build, so the release build goes in a folder of its own.
check_wasm_size() {
  need_venv
  PROFILE=release compile_wasm "$TARGET/wasm-size"
  python -m bench.wasm_size "$TARGET/wasm-size/stillso_bg.wasm"
}

# node_test FILE...: one file at a time, since one of them restarts the database.
node_test() { node --import tsx --test --test-concurrency 1 --test-reporter spec "$@"; }
export -f node_test

test_js() {
  need_chromium
  cd js
  local files
  files=$(find test -name node_modules -prune -o -name '*.test.ts' -print | grep -Ev '^test/(node22|packaging)/' | sort)
  # shellcheck disable=SC2086
  ../scripts/postgres.sh bash -c 'node_test "$@"' - $files
  need_firefox
  STILLSO_TEST_BROWSER=firefox node_test test/page/{approving,looking}.test.ts
  need_node22
  node_test test/node22/*.test.ts
}

test_tarball() {
  need_chromium
  export STILLSO_TEST_NODE STILLSO_TEST_TARBALL
  STILLSO_TEST_NODE=$(command -v node)
  STILLSO_TEST_TARBALL=$(ls "$PACKED"/*.tgz)
  need_node22
  cd js
  ../scripts/postgres.sh bash -c 'node_test test/packaging/*.test.ts'
}

test_git_install() { scripts/check-git-install.sh; }

test_python() {
  need_venv
  need_pgbouncer
  need_go
  scripts/postgres.sh pytest --quiet
}

test_wheel() {
  need_venv
  scripts/check-wheel.sh "$PACKED"
}

check_pages() {
  need_venv
  python scripts/pages.py
}

test_examples() {
  need_venv
  scripts/postgres.sh python scripts/examples.py "$@"
}

test_experiments() {
  need_venv
  python -m bench.experiments --quick
}
