name: Sextant index
description: Index this commit with scip-index, and upload the bundle or leave it in a file.

inputs:
  source:
    description: A checkout of Sextant to build from. The default is the one that holds this action.
    default: ""
  directory:
    description: The checkout to index.
    default: "."
  project:
    description: Index only the projects under this path, as one part of the commit.
    default: ""
  server:
    description: The URL of a Sextant or Sourcegraph server to upload to.
    default: ""
  token:
    description: The server's token.
    default: ""
  allow-failure:
    description: Succeed even if a project could not be indexed.
    default: "false"

outputs:
  bundle:
    description: The path of the bundle.
    value: ${{ steps.paths.outputs.bundle }}
  sextant:
    description: The path of the sextant program, for later steps.
    value: ${{ steps.paths.outputs.home }}/bin/sextant

runs:
  using: composite
  steps:
    - id: paths
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
      run: |
        source=$(cd "${SOURCE:-$GITHUB_ACTION_PATH/../../..}" && pwd)
        {
          echo "source=$source"
          echo "home=$RUNNER_TEMP/sextant"
          echo "bundle=$RUNNER_TEMP/sextant.bundle"
          echo "version=$(cd "$source" && find . -name '*.go' -o -name go.sum | sort | xargs git hash-object | git hash-object --stdin)"
        } >> "$GITHUB_OUTPUT"

    - name: Restore the programs and the indexers
      id: programs
      uses: actions/cache@v4
      with:
        path: ${{ steps.paths.outputs.home }}
        key: sextant-programs-${{ runner.os }}-${{ runner.arch }}-${{ steps.paths.outputs.version }}

    - name: Build Sextant
      if: steps.programs.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ steps.paths.outputs.source }}
      env:
        GOBIN: ${{ steps.paths.outputs.home }}/bin
        GOTOOLCHAIN: auto
      run: go install ./cmd/scip-index ./cmd/sextant

    - name: Restore the last bundle
      uses: actions/cache@v4
      with:
        path: ${{ steps.paths.outputs.bundle }}
        key: sextant-bundle-${{ inputs.project }}-${{ github.sha }}
        restore-keys: sextant-bundle-${{ inputs.project }}-

    - name: Index
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        SEXTANT_HOME: ${{ steps.paths.outputs.home }}
        SEXTANT_TOKEN: ${{ inputs.token }}
        BUNDLE: ${{ steps.paths.outputs.bundle }}
        PROJECT: ${{ inputs.project }}
        SERVER: ${{ inputs.server }}
        ALLOW_FAILURE: ${{ inputs.allow-failure }}
      run: |
        "$SEXTANT_HOME/bin/scip-index" --reuse "$BUNDLE" --output "$BUNDLE" --allow-failure="$ALLOW_FAILURE" \
          ${PROJECT:+--project "$PROJECT"} ${SERVER:+--server "$SERVER"}
