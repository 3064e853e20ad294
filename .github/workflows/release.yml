# Builds the window for each system that giu has prebuilt libraries for, and
# attaches the archives to a draft release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # Debian 12 has glibc 2.36, so the Linux program runs on that and later. Windows is built from Linux too.
  from-debian:
    strategy:
      fail-fast: false
      matrix:
        system: [linux, windows]
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v7
      # The checkout belongs to another user, and Go asks git for its version.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: make dist SYSTEM=${{ matrix.system }}
        env:
          VERSION: ${{ github.ref_name }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: |
            dist/*.tar.gz
            dist/*.zip

  macos:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-go@v7
        with:
          go-version-file: go.mod
      - run: make dist
        env:
          VERSION: ${{ github.ref_name }}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.os }}
          path: dist/*.tar.gz

  publish:
    needs: [from-debian, macos]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.zip --repo "$GITHUB_REPOSITORY" --draft --notes "$NOTES"
        env:
          GH_TOKEN: ${{ github.token }}
          NOTES: The Linux build is tested on amd64, and the Windows build under Wine. The macOS builds are untested. None is signed.
