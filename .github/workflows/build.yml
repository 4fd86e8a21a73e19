name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  PYTHON: python

jobs:
  linux:
    name: Test and build (Linux)
    runs-on: ubuntu-24.04
    # A bundle needs a C library as new as its builder's, so the builder is an older system.
    container:
      image: python:3.11-bookworm
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Own the checkout, or git refuses to read it
        run: chown -R root .
      - name: Check, test and build
        run: .ci/run
        env:
          MEMVIZ_MAINTAINER: ${{ vars.MEMVIZ_MAINTAINER }}
      - name: Install, smoke-test and remove
        run: |
          apt-get update -qq
          apt-get install -y ./dist/*.deb
          python packaging/smoke.py /usr/bin/memviz
          apt-get purge -y memviz
          test ! -e /usr/lib/memviz
      - uses: actions/upload-artifact@v7
        with:
          name: installers-Linux
          path: dist/
          if-no-files-found: error

  test:
    name: Test (${{ matrix.runner }})
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install the pinned versions
        run: |
          python -m pip install -c constraints.txt hatchling editables
          python -m pip install -c constraints.txt --no-build-isolation --editable '.[dev,semantic]'
      - run: python -m pytest
        env:
          PYTHONUTF8: "1"
          # Off screen on Windows, Qt finds no fonts unaided.
          QT_QPA_FONTDIR: ${{ runner.os == 'Windows' && 'C:/Windows/Fonts' || '' }}

  build:
    name: Build (${{ matrix.runner }})
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      # Only a tag is signed. With no secrets, these two steps do nothing.
      - name: Import the signing secrets (macOS)
        if: runner.os == 'macOS' && github.ref_type == 'tag'
        run: |
          packaging/macos/import-secrets "$RUNNER_TEMP" >>"$GITHUB_ENV"
        env:
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          MACOS_NOTARY_KEY: ${{ secrets.MACOS_NOTARY_KEY }}
      - name: Import the signing secrets (Windows)
        if: runner.os == 'Windows' && github.ref_type == 'tag'
        shell: pwsh
        run: ./packaging/windows/import-secrets.ps1 >>$env:GITHUB_ENV
        env:
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}

      - run: packaging/build
        env:
          MACOS_NOTARY_KEY_ID: ${{ github.ref_type == 'tag' && secrets.MACOS_NOTARY_KEY_ID || '' }}
          MACOS_NOTARY_ISSUER: ${{ github.ref_type == 'tag' && secrets.MACOS_NOTARY_ISSUER || '' }}

      - name: Install and smoke-test (macOS)
        if: runner.os == 'macOS'
        run: packaging/macos/check-install dist/*.dmg
      - name: Install, smoke-test, upgrade and uninstall (Windows)
        if: runner.os == 'Windows'
        shell: pwsh
        run: ./packaging/windows/check-install.ps1 (Get-Item dist/*.exe).FullName
      - uses: actions/upload-artifact@v7
        with:
          name: installers-${{ runner.os }}
          path: dist/
          if-no-files-found: error

  version:
    name: The tag is the version
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          version=$(python3 -c 'import memviz; print(memviz.__version__)')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but memviz/__init__.py says $version."
            exit 1
          fi

  # The only job that may write. It runs nothing from the repository or its dependencies.
  release:
    name: Release
    needs: [linux, test, build, version]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: installers-*
          merge-multiple: true
      - name: Attach the installers and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum --check --strict ./*.sha256
          if gh release view "$GITHUB_REF_NAME" >/dev/null; then
            gh release upload "$GITHUB_REF_NAME" --clobber ./*
          else
            options=(--verify-tag --generate-notes --title "memviz ${GITHUB_REF_NAME#v}")
            if [[ $GITHUB_REF_NAME =~ (a|b|rc|dev)[0-9] ]]; then options+=(--prerelease); fi
            gh release create "$GITHUB_REF_NAME" "${options[@]}" ./*
          fi
