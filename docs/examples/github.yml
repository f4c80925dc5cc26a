# Copy to .github/workflows/sextant.yml, and set the variables SEXTANT_REPOSITORY and
# SEXTANT_REF to your copy of Sextant and the commit to build.
name: sextant

on:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  index:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: repository
          fetch-depth: 100
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.SEXTANT_REPOSITORY }}
          ref: ${{ vars.SEXTANT_REF }}
          path: sextant
      - uses: actions/setup-go@v5
        with:
          go-version-file: sextant/go.mod
          cache-dependency-path: "**/go.sum"
      # Install the repository's dependencies here, as for a build (npm ci, say).
      - id: sextant
        uses: ./sextant/.github/actions/index
        with:
          directory: repository
          server: ${{ vars.SEXTANT_SERVER }}
          token: ${{ secrets.SEXTANT_TOKEN }}
      - uses: actions/upload-artifact@v4
        with:
          name: sextant-bundle
          path: ${{ steps.sextant.outputs.bundle }}
