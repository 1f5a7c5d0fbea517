name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: rtscope }
          - { os: macos-latest, target: aarch64-apple-darwin, binary: rtscope }
          - { os: macos-latest, target: x86_64-apple-darwin, binary: rtscope }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, binary: rtscope.exe }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/${{ matrix.binary }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo +stable build --release --locked --target "$TARGET"
      - name: Read the built-in sample
        run: '"$BINARY" report ratios --sample'
      - name: Pack
        run: |
          folder=rtscope-$GITHUB_REF_NAME-$TARGET
          mkdir -p "$folder/completions"
          cp "$BINARY" README.md CITATION.cff LICENSE-* scripts/rtscope-slurm "$folder"
          "$BINARY" manual --output "$folder/man"
          for shell in bash zsh fish powershell; do
            "$BINARY" completions "$shell" > "$folder/completions/rtscope.$shell"
          done
          tar -czf "$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu, architecture: x64 }
          - { os: macos-latest, target: aarch64-apple-darwin, architecture: arm64 }
          - { os: macos-latest, target: x86_64-apple-darwin, architecture: x64 }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, architecture: x64 }
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          architecture: ${{ matrix.architecture }}
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          # On Linux, this builds against glibc 2.28, which the older systems of clusters have.
          manylinux: "2_28"
          args: --release --out dist
      - name: Install the wheel, and read the built-in sample
        run: |
          python -m pip install --no-index --find-links dist rtscope
          rtscope report ratios --sample
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist/*.whl

  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          rust-toolchain: stable
          args: --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz

  publish:
    needs: [build, wheel, sdist]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz *.whl SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
