# goreleaser release --snapshot --clean
#
# writes archives and their checksums to dist/. The parsers are C, so each build runs only on a
# machine that has its C toolchain; .github/workflows/release.yml gathers them.
version: 2
project_name: sextant

builds:
  - &linux
    id: sextant-linux-amd64
    main: ./cmd/sextant
    binary: sextant
    targets: [linux_amd64_v1]
    skip: '{{ or (ne .Runtime.Goos "linux") (ne .Runtime.Goarch "amd64") }}'
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    # With these tags nothing asks glibc for names or accounts, which it can't give in a static program.
    tags: [netgo, osusergo]
    ldflags:
      - &stamp -s -w -X github.com/sextant-nav/sextant/internal/version.release={{ .Version }}
      - -linkmode=external -extldflags=-static
    mod_timestamp: "{{ .CommitTimestamp }}"
  - &linux-arm
    <<: *linux
    id: sextant-linux-arm64
    targets: [linux_arm64_v8.0]
    skip: '{{ or (ne .Runtime.Goos "linux") (ne .Runtime.Goarch "arm64") }}'
  - &macos
    <<: *linux
    id: sextant-macos
    targets: [darwin_amd64_v1, darwin_arm64_v8.0]
    skip: '{{ ne .Runtime.Goos "darwin" }}'
    tags: []
    ldflags: [*stamp]
  - { <<: *linux, id: scip-index-linux-amd64, main: ./cmd/scip-index, binary: scip-index }
  - { <<: *linux-arm, id: scip-index-linux-arm64, main: ./cmd/scip-index, binary: scip-index }
  - { <<: *macos, id: scip-index-macos, main: ./cmd/scip-index, binary: scip-index }
  - { <<: *linux, id: sextant-server-linux-amd64, main: ./cmd/sextant-server, binary: sextant-server }
  - { <<: *linux-arm, id: sextant-server-linux-arm64, main: ./cmd/sextant-server, binary: sextant-server }
  - { <<: *macos, id: sextant-server-macos, main: ./cmd/sextant-server, binary: sextant-server }

archives:
  - formats: [tar.gz]
    name_template: "sextant_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    files: [LICENSE, README*, docs/*.md]

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  disable: true
