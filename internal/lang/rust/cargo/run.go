package cargo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

const (
	downloadLimit = 5 * time.Minute
	buildLimit    = 15 * time.Minute
)

// Runner runs cargo on one workspace.
type Runner struct {
	Tools *toolchain.Manager
	// Cargo and Rustc are the programs, and Minor is their version: 95 for 1.95.
	Cargo, Rustc string
	Minor        int
	// Dir is the absolute path of the workspace.
	Dir string
	// Scratch is a folder of this workspace's own for the copy of its lock file,
	// and TargetDir the one for what is built.
	Scratch, TargetDir string
	// Trusted lets cargo read the repository's own configuration, which can name
	// programs for it to run.
	Trusted bool
}

// Resolution is a workspace's packages with their dependencies resolved.
type Resolution struct {
	Packages []ResolvedPackage
	Resolve  struct{ Nodes []Node }
	// options are those with which cargo succeeded.
	options []string
}

// ResolvedPackage is a package as cargo describes it, with absolute paths.
type ResolvedPackage struct {
	ID, Name, Version string
	Manifest          string `json:"manifest_path"`
	Targets           []struct {
		Name, Edition string
		Kind          []string
		Root          string `json:"src_path"`
	}
}

// Node is what a package depends on.
type Node struct {
	ID       string
	Features []string
	Deps     []struct {
		Name, Pkg string
		Kinds     []struct{ Kind DependencyKind } `json:"dep_kinds"`
	}
}

// Resolve returns the dependencies for a platform, with all features if it can.
// It uses the network only for what is not on the machine, and if installing is
// allowed. Failing that it settles for the default features, or for this machine's
// platform, whose dependencies an ordinary build has fetched.
func (r Runner) Resolve(ctx context.Context, platform string) (*Resolution, error) {
	type attempt struct {
		platform string
		options  []string
	}
	attempts := []attempt{{platform, []string{"--offline", "--all-features"}}}
	if !r.Tools.NoInstall {
		attempts = append(attempts, attempt{platform, []string{"--all-features"}})
	}
	attempts = append(attempts, attempt{platform, []string{"--offline"}},
		attempt{"host-tuple", []string{"--offline", "--all-features"}}, attempt{"host-tuple", []string{"--offline"}})

	ctx, cancel := context.WithTimeout(ctx, downloadLimit)
	defer cancel()
	var first error
	for _, a := range attempts {
		output, err := r.run(ctx, slices.Concat([]string{"metadata", "--format-version=1", "--filter-platform", a.platform}, a.options))
		resolution := &Resolution{options: a.options}
		if err == nil {
			err = json.Unmarshal(output, resolution)
		}
		if err == nil {
			return resolution, nil
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// Product is what building a package's build script or procedural macro gave.
type Product struct {
	// Library is the procedural macro, compiled.
	Library string
	// OutDir holds the files that the build script wrote.
	OutDir string
	Cfgs   []string
	Env    map[string]string
}

// Build runs the build scripts of a resolution and compiles its procedural macros,
// and returns their products by package ID. With an error it returns those that
// did build.
func (r Runner) Build(ctx context.Context, resolution *Resolution) (map[string]*Product, error) {
	args := []string{"check", "--workspace", "--all-targets", "--keep-going", "--quiet", "--ignore-rust-version", "--message-format=json"}
	if r.Minor >= 89 {
		args = append(args, "-Zunstable-options", "--compile-time-deps")
	}
	options := resolution.options
	if !r.Tools.NoInstall {
		options = slices.DeleteFunc(slices.Clone(options), func(option string) bool { return option == "--offline" })
	}
	ctx, cancel := context.WithTimeout(ctx, buildLimit)
	defer cancel()
	output, err := r.run(ctx, append(args, options...))

	products := map[string]*Product{}
	for line := range bytes.Lines(output) {
		var m struct {
			Reason          string
			ID              string `json:"package_id"`
			OutDir          string `json:"out_dir"`
			Cfgs, Filenames []string
			Env             [][2]string
			Target          struct{ Kind []string }
		}
		if json.Unmarshal(line, &m) != nil {
			continue // a procedural macro may print anything
		}
		if products[m.ID] == nil {
			products[m.ID] = &Product{Env: map[string]string{}}
		}
		product := products[m.ID]
		if m.Reason == "build-script-executed" {
			product.OutDir, product.Cfgs, product.Env["OUT_DIR"] = m.OutDir, m.Cfgs, m.OutDir
			for _, pair := range m.Env {
				product.Env[pair[0]] = pair[1]
			}
		}
		for _, file := range m.Filenames {
			if slices.Contains(m.Target.Kind, "proc-macro") && (strings.HasSuffix(file, ".so") || strings.HasSuffix(file, ".dylib")) {
				product.Library = file
			}
		}
	}
	return products, err
}

// run returns what cargo printed, also when it fails.
func (r Runner) run(ctx context.Context, args []string) ([]byte, error) {
	lock, err := r.copyLock()
	if err != nil {
		return nil, err
	}
	env := []string{
		"RUSTC=" + r.Rustc, "RUSTC_WRAPPER=", "RUSTC_WORKSPACE_WRAPPER=",
		"CARGO_TARGET_DIR=" + r.TargetDir, "CARGO_BUILD_BUILD_DIR=" + r.TargetDir,
		"CARGO_PROFILE_DEV_DEBUG=0", "CARGO_PROFILE_DEV_OPT_LEVEL=0", "CARGO_INCREMENTAL=0",
		"CARGO_NET_RETRY=0", "CARGO_HTTP_TIMEOUT=15", "CARGO_TERM_COLOR=never",
		// This admits cargo's unstable options. RUSTC_BOOTSTRAP would also change
		// what build scripts conclude about the compiler.
		"__CARGO_TEST_CHANNEL_OVERRIDE_DO_NOT_USE_THIS=nightly",
	}
	// The way to keep the lock file elsewhere has changed with cargo's versions.
	switch {
	case r.Minor >= 97:
		env = append(env, "CARGO_RESOLVER_LOCKFILE_PATH="+lock)
	case r.Minor >= 95:
		env, args = append(env, "CARGO_RESOLVER_LOCKFILE_PATH="+lock), append(args, "-Zlockfile-path")
	case r.Minor >= 82:
		args = append(args, "-Zunstable-options", "--lockfile-path", lock)
	default:
		args = append(args, "--locked")
	}
	cmd := r.Tools.Command(ctx, r.Cargo, append(args, "--manifest-path", filepath.Join(r.Dir, ManifestName))...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr, cmd.Dir = append(cmd.Env, env...), &stderr, "/"
	if r.Trusted {
		cmd.Dir = r.Dir
	}
	output, err := cmd.Output()
	if err != nil {
		err = &lang.ToolError{Name: "cargo " + args[0], Err: err, Output: stderr.String()}
	}
	return output, err
}

// copyLock returns the path of a lock file that cargo may write to. Where the
// repository has none, the one that cargo last wrote there stays, so that versions
// do not drift between runs.
func (r Runner) copyLock() (string, error) {
	lock := filepath.Join(r.Scratch, "Cargo.lock")
	if err := os.MkdirAll(r.Scratch, 0o755); err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(r.Dir, "Cargo.lock"))
	if errors.Is(err, fs.ErrNotExist) {
		return lock, nil
	}
	if err != nil {
		return "", err
	}
	return lock, os.WriteFile(lock, text, 0o644)
}
