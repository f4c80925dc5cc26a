# Include in .gitlab-ci.yml, and set the variables SEXTANT_REPOSITORY and SEXTANT_REF to the
# git URL of your copy of Sextant and the commit to build. To upload, also set SEXTANT_SERVER,
# and SEXTANT_TOKEN as a masked variable.
sextant-index:
  # The image needs Go and a C compiler, and Node or Rust if the repository has that language.
  image: golang:1.26
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: "100"
    # GitLab caches only inside the checkout. Sextant never indexes its own home.
    SEXTANT_HOME: $CI_PROJECT_DIR/.sextant
    GOCACHE: $CI_PROJECT_DIR/.sextant/go-build
  cache:
    key: sextant-$SEXTANT_REF
    paths: [.sextant]
  script:
    - |
      if [ ! -x "$SEXTANT_HOME/bin/scip-index" ]; then
        source=$(mktemp -d)
        git clone --quiet "$SEXTANT_REPOSITORY" "$source"
        git -C "$source" checkout --quiet "$SEXTANT_REF"
        GOBIN="$SEXTANT_HOME/bin" go -C "$source" install ./cmd/scip-index ./cmd/sextant
      fi
    # Install the repository's dependencies here, as for a build.
    - |
      "$SEXTANT_HOME/bin/scip-index" --reuse .sextant/last.bundle --output .sextant/last.bundle \
        ${SEXTANT_SERVER:+--server "$SEXTANT_SERVER"}
    - cp .sextant/last.bundle sextant.bundle
  artifacts:
    paths: [sextant.bundle]
