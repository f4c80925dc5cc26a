# Copy to .github/workflows/sextant-impact.yml, and set the variables SEXTANT_REPOSITORY and
# SEXTANT_REF as for github.yml. It keeps one comment on each pull request up to date.
name: sextant impact

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: sextant-impact-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  impact:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: repository
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.SEXTANT_REPOSITORY }}
          ref: ${{ vars.SEXTANT_REF }}
          path: sextant
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: sextant/go.mod
          cache-dependency-path: "**/go.sum"
      - run: go -C sextant install ./cmd/sextant
      # Install the repository's dependencies here, as for a build (npm ci, say).
      - name: Find the impact
        shell: bash
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: sextant -C repository impact --base "$BASE" --format markdown | tee impact.md >> "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot write, so there the job's summary is the only copy.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file impact.md --edit-last || gh pr comment "$NUMBER" --body-file impact.md
