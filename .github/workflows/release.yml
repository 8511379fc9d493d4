# Builds the wheels, the source packages and an archive for each platform. It publishes nothing:
# the files are the run's artifacts.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  binaries:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Install the wheel and translate with it
        run: |
          pip install wheels/*.whl
          echo 'void f() { cudaFree(0); }' | python -m hipify_rs - | grep hipFree
          if [ "$GITHUB_REF_TYPE" = tag ]; then test "$(hipify-rs --version)" = "hipify-rs ${GITHUB_REF_NAME#v}"; fi
      - name: Pack the program with its completions, man page and CMake module
        run: |
          top=hipify-rs-${{ matrix.target }}
          python -m zipfile -e wheels/*.whl unpacked
          mkdir -p dist $top/bin
          cp unpacked/*.data/scripts/hipify-rs* $top/bin
          chmod +x $top/bin/*
          cp LICENSE README.md $top
          while read -r kind path; do
            mkdir -p "$(dirname $top/share/$path)"
            hipify-rs completions $kind > $top/share/$path
          done <<END
          bash bash-completion/completions/hipify-rs
          fish fish/vendor_completions.d/hipify-rs.fish
          zsh zsh/site-functions/_hipify-rs
          man man/man1/hipify-rs.1
          cmake cmake/Modules/HipifyRs.cmake
          END
          tar -czf dist/$top.tar.gz $top
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  sources:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: |
          cargo package --locked
          pipx run maturin sdist --out dist
          cp target/package/*.crate dist
      - uses: actions/upload-artifact@v7
        with:
          name: sources
          path: dist
