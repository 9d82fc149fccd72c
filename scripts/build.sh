# shellcheck shell=bash
# Builds the two packages in place, and packs them.
#
# STILLSO_PROFILE is a Cargo profile: `release`, `quick` to skip LTO, or `dev` to skip optimising altogether.

PROFILE=${STILLSO_PROFILE:-release}
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}

# compile_wasm FOLDER: leaves the module and its JavaScript glue there.
compile_wasm() (
  need_node
  need_wasm_rust
  need_wasm_bindgen
  say "Compiling the core to WASM ($PROFILE)"
  cargo build --quiet --locked --profile "$PROFILE" --package stillso-wasm --target "$WASM_TARGET" \
    --config bindings-wasm/release.toml
  wasm-bindgen --target web --omit-default-module-path --experimental-reset-state-function \
    --out-name stillso --out-dir "$1" "$TARGET/$WASM_TARGET/${PROFILE/#dev/debug}/stillso_wasm.wasm"
  if [ "$PROFILE" = release ]; then shrink_wasm "$1/stillso_bg.wasm"; fi
)

# shrink_wasm FILE: like functions compress best when they are left alike, and lie together.
shrink_wasm() {
  need_wasm_opt
  local wasm_opt=(wasm-opt "$1" -o "$1" --enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int
    --enable-sign-ext --enable-reference-types --enable-multivalue)
  # The lowest kilobyte of memory is the far end of Rust's stack.
  "${wasm_opt[@]}" --skip-pass=inlining-optimizing --skip-pass=merge-similar-functions --low-memory-unused -Oz \
    --reorder-functions
  node js/scripts/order-wasm.mjs "$1"
  "${wasm_opt[@]}" --reorder-functions-by-name
}

build_wasm() (
  need_node
  compile_wasm "$ROOT/js/src/wasm"
  node js/scripts/inline-wasm.mjs
)

build_js() {
  need_node_modules js
  build_wasm
  node js/scripts/build.mjs
}

# Leaves the package installed in .venv, editable. Any arguments are for `maturin develop`.
# shellcheck disable=SC2120
build_python() {
  need_cargo
  need_venv
  say "Compiling the core for Python ($PROFILE)"
  PIP_QUIET=1 maturin develop --quiet --locked --profile "$PROFILE" "$@"
}

# pack_js FOLDER
pack_js() {
  mkdir -p "$1"
  rm -f "$1"/stillso-*.tgz
  cp README.md LICENSE js/
  npm pack --silent --pack-destination "$1" ./js > /dev/null
}

# pack_python FOLDER [--sdist]
pack_python() {
  need_cargo
  need_venv
  rm -f "$1"/stillso-*.whl "$1"/stillso-*.tar.gz
  say "Building the wheel ($PROFILE)"
  maturin build --quiet --locked --profile "$PROFILE" --out "$1"
  if [ "${2:-}" = --sdist ]; then maturin sdist --out "$1"; fi
}

# pack_repository FOLDER: a git repository of the working tree as it is now, committed or not.
pack_repository() {
  local git=(git --git-dir "$1/.git" --work-tree "$ROOT")
  git init --quiet "$1"
  "${git[@]}" add --all
  "${git[@]}" -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Snapshot
}
