name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run: { shell: bash }

jobs:
  build:
    strategy:
      matrix:
        include: &platforms
          - {
              platform: linux-x64-gnu,
              target: x86_64-unknown-linux-gnu,
              os: ubuntu-24.04,
              linux: manylinux2014,
            }
          - {
              platform: linux-arm64-gnu,
              target: aarch64-unknown-linux-gnu,
              os: ubuntu-24.04-arm,
              linux: manylinux2014,
            }
          - {
              platform: linux-x64-musl,
              target: x86_64-unknown-linux-musl,
              os: ubuntu-24.04,
              linux: musllinux_1_2,
            }
          - {
              platform: linux-arm64-musl,
              target: aarch64-unknown-linux-musl,
              os: ubuntu-24.04-arm,
              linux: musllinux_1_2,
            }
          - { platform: darwin-x64, target: x86_64-apple-darwin, os: macos-15-intel }
          - { platform: darwin-arm64, target: aarch64-apple-darwin, os: macos-15 }
          - { platform: win32-x64-msvc, target: x86_64-pc-windows-msvc, os: windows-2025 }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      PLATFORM: ${{ matrix.platform }}
      LINUX: ${{ matrix.linux }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.11" }
      - run: node scripts/check-names.js "$GITHUB_REF_NAME"
      - run: rustup target add "$TARGET" && pip install maturin ${LINUX:+ziglang cargo-zigbuild}
      - run: node scripts/build.js --target "$TARGET" ${LINUX:+--zig}
      - name: Build the wheel around the same executable
        run: |
          python python/build_support/backend.py "npm/$PLATFORM/didrun$([ "$RUNNER_OS" != Windows ] || echo .exe)"
          maturin build --release --target "$TARGET" --out wheels ${LINUX:+--zig --compatibility "$LINUX"}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: |
            npm/${{ matrix.platform }}/didrun*
            wheels/*

  try:
    needs: build
    strategy:
      matrix:
        include: *platforms
    runs-on: ${{ matrix.os }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: { name: "${{ matrix.platform }}" }
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.9" }
      - if: ${{ !endsWith(matrix.platform, 'musl') }}
        run: sh tests/platforms/try-release
      - if: ${{ endsWith(matrix.platform, 'musl') }}
        run: >
          docker run -e PLATFORM -v "$PWD:/repository" -w /repository node:20-alpine
          sh -c 'apk add python3 && sh tests/platforms/try-release'

  publish:
    needs: try
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: { merge-multiple: true }
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: node scripts/stage.js
      - run: pipx run maturin sdist --out wheels
      - name: Publish the platforms before the package that needs them
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          for package in dist/platforms/* dist/main; do
            npm publish "./$package" --provenance --access public
          done
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: wheels, attestations: true }
