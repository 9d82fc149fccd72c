# Builds every release file. A version tag also publishes them, by trusted publishing, so no token is stored.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    name: wheel (${{ matrix.name }})
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x64, runner: ubuntu-24.04, target: x86_64, manylinux: "2014" }
          - { name: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64, manylinux: "2014" }
          - { name: musl-x64, runner: ubuntu-24.04, target: x86_64, manylinux: musllinux_1_2 }
          - { name: musl-arm64, runner: ubuntu-24.04-arm, target: aarch64, manylinux: musllinux_1_2 }
          - { name: macos-arm64, runner: macos-15, target: aarch64 }
          - { name: macos-x64, runner: macos-15-intel, target: x86_64 }
          - { name: windows-x64, runner: windows-2025, target: x64 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux || 'auto' }}
          args: --release --locked --out dist
      - name: Install the wheel and use it
        if: ${{ !startsWith(matrix.name, 'musl') }}
        shell: bash
        run: |
          python -m pip install --no-index --find-links dist stillso
          python python/tests/programs/main_job.py "$RUNNER_TEMP/memory.db"
      - uses: actions/upload-artifact@v4
        with:
          name: pypi-${{ matrix.name }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: pypi-sdist
          path: dist

  tarball:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # npm refuses a package whose `repository` is not the one that its provenance names.
      - name: Name this repository in the package
        working-directory: js
        run: >-
          npm pkg set repository.type=git repository.directory=js
          "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - run: ./dev build
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/*.tgz

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [wheels, sdist, tarball]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: pypi-*
          merge-multiple: true
          path: dist
      - uses: actions/download-artifact@v5
        with:
          name: npm
          path: npm
      - name: Check that both packages carry the tag's version
        run: ls "dist/stillso-${GITHUB_REF_NAME#v}.tar.gz" "npm/stillso-${GITHUB_REF_NAME#v}.tgz"
      - name: Check that the npm package names this repository
        run: |
          named=$(tar -xOzf npm/*.tgz package/package.json | jq -r .repository.url)
          test "$named" = "git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      # Neither registry takes a version back, so each skips what it has, and a run that failed half-way can be repeated.
      - name: Publish to npm
        run: |
          if [ -z "$(npm view "stillso@${GITHUB_REF_NAME#v}" version 2> /dev/null)" ]; then npm publish ./npm/*.tgz; fi
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          skip-existing: true
