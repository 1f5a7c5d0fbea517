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

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
