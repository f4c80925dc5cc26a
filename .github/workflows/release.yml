name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # The parsers are C, so each system builds its own archives.
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          args: release --clean --skip=publish
      - name: Check that the archive answers in another repository
        run: |
          tar -xzf dist/sextant_*_"$(go env GOOS)_$(go env GOARCH)".tar.gz -C "$RUNNER_TEMP" sextant
          go test ./cmd/sextant -run TestInstalledCopy -program "$RUNNER_TEMP/sextant"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*.tar.gz
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz > checksums.txt
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.tar.gz checksums.txt
