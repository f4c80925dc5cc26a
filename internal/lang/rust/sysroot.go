package rust

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

var analyzer = toolchain.Tool{
	Name: "rust-analyzer", Version: "1.95", Probe: []string{"--version"},
	Rustup: []string{"rust-analyzer", "rust-src"},
	Conda:  []string{"rust=1.95", "rust-src=1.95"},
}

func (l *layout) Tools() []toolchain.Tool { return []toolchain.Tool{analyzer} }

// sysroot is a Rust toolchain that has the standard library's source.
type sysroot struct {
	// dir holds bin/rustc, and library the source.
	dir, library string
	analyzer     string
	minor        int
}

var minorVersion = regexp.MustCompile(`\b1\.(\d+)\.`)

// findSysroot installs rust-analyzer if need be, and returns the toolchain that it
// came with, or else the default one. A repository's rust-toolchain file is passed
// over: its toolchain seldom has the source, and need not suit this server.
func (l *layout) findSysroot(ctx context.Context) (*sysroot, error) {
	tools := l.host.Tools
	program, err := tools.Ensure(ctx, analyzer)
	if err != nil {
		return nil, err
	}
	ask := func(rustc string, args ...string) string {
		cmd := tools.Command(ctx, rustc, args...)
		cmd.Dir = "/"
		output, _ := cmd.Output() // the caller sees that nothing was printed
		return strings.TrimSpace(string(output))
	}
	s := &sysroot{dir: filepath.Dir(filepath.Dir(program.Path)), analyzer: program.Path}
	version := program.Version + "."
	if !pathname.Exists(s.program("rustc")) || !pathname.Exists(filepath.Join(s.dir, "lib/rustlib")) {
		if s.dir = ask("rustc", "--print", "sysroot"); s.dir == "" {
			return nil, errors.New("rust-analyzer needs rustc, which is not on PATH: install Rust")
		}
		version = ""
	}
	if !strings.HasPrefix(version, "1.") {
		version = ask(s.program("rustc"), "--version")
	}
	if m := minorVersion.FindStringSubmatch(version); m != nil {
		s.minor, _ = strconv.Atoi(m[1]) // it is digits
	}
	for _, s.library = range []string{filepath.Join(s.dir, "lib/rustlib/src/rust/library"), os.Getenv("RUST_SRC_PATH")} {
		if s.library != "" && pathname.Exists(filepath.Join(s.library, "core/src/lib.rs")) {
			return s, nil
		}
	}
	return nil, errors.New("the source of Rust's standard library is missing: run `rustup component add rust-src`, or set RUST_SRC_PATH")
}

func (s *sysroot) program(name string) string { return filepath.Join(s.dir, "bin", name) }

// runner returns what runs cargo on a workspace, given by its folder in the tree.
func (l *layout) runner(s *sysroot, dir string) cargo.Runner {
	r := cargo.Runner{
		Tools: l.host.Tools, Cargo: s.program("cargo"), Rustc: s.program("rustc"), Minor: s.minor,
		Dir: filepath.Join(l.root, dir), Scratch: filepath.Join(l.host.Scratch, "rust", "lock-"+fact.Hash(dir)),
		TargetDir: filepath.Join(l.host.Scratch, "rust", "target"), Trusted: l.host.Settings.RunRepoCode,
	}
	if !pathname.Exists(r.Cargo) {
		r.Cargo = "cargo"
	}
	return r
}
