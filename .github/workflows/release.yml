name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run: { shell: bash }

# A release must not change because a tool did. The Python tools are pinned in release-requirements.txt.
env:
  RUSTUP_TOOLCHAIN: 1.95.0
  NPM_VERSION: 12.2.3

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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: { node-version: 20 }
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: { python-version: "3.11" }
      - run: node scripts/check-names.js "$GITHUB_REF_NAME"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: pip install -r .github/release-requirements.txt
      - run: node scripts/build.js --target "$TARGET" ${LINUX:+--zig}
      - name: Build the wheel around the executable that stands alone
        run: |
          python python/build_support/backend.py "target/$TARGET/release/didrun$([ "$RUNNER_OS" != Windows ] || echo .exe)"
          maturin build --release --target "$TARGET" --out wheels ${LINUX:+--zig --compatibility "$LINUX"}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.platform }}
          overwrite: true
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { name: "${{ matrix.platform }}" }
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: { node-version: 20 }
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: { merge-multiple: true }
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: { node-version: 24.24.0, package-manager-cache: false }
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: { python-version: "3.11" }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: npm install --global "npm@$NPM_VERSION" && pip install -r .github/release-requirements.txt
      - run: node scripts/stage.js && maturin sdist --out wheels
      # Both registries trust this workflow, so there is no token, and both skip what they have already.
      - run: node scripts/publish.js
      - uses: pypa/gh-action-pypi-publish@dc37677b2e1c63e2034f94d8a5b11f265b73ba33 # v1.14.2
        with: { packages-dir: wheels, attestations: true, skip-existing: true }
