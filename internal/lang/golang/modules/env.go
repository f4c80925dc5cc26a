package modules

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/modfile"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/golang/builds"
)

// Env is how the go command builds a root.
type Env struct {
	// Build is the one it makes by default, with the tags from the settings.
	Build builds.Build
	// Err says why it cannot build the root at all.
	Err error
	// QuickCFlags is CGO_CFLAGS without optimising or debug information. The go command
	// compiles a cgo package's C even to list its files, which for SQLite takes minutes otherwise.
	QuickCFlags string

	goroot, modcache, goVersion string
	// flags are GOFLAGS without the tags.
	flags []string
	// gowork is the value for GOWORK.
	gowork string
}

// envTimeout allows for the download of a newer toolchain.
const envTimeout = 5 * time.Minute

// Env asks the go command, once.
func (r *Root) Env() *Env {
	r.envMu.Lock()
	defer r.envMu.Unlock()
	if r.env == nil {
		r.env = r.readEnv()
	}
	return r.env
}

// Check returns why the go command cannot build the root. After a failure it
// asks again, since the user may have mended the cause.
func (r *Root) Check() error {
	r.envMu.Lock()
	if r.env != nil && r.env.Err != nil {
		r.env = nil
	}
	r.envMu.Unlock()
	return r.Env().Err
}

func (r *Root) readEnv() *Env {
	env := &Env{Build: builds.Build{OS: runtime.GOOS, Arch: runtime.GOARCH, Cgo: true, Release: releaseOf(runtime.Version())}}
	if env.gowork, env.Err = r.workFile(); env.Err != nil {
		return env
	}
	ctx, cancel := context.WithTimeout(context.Background(), envTimeout)
	defer cancel()
	cmd := r.command(ctx, env.gowork, "go", "env", "-json", "GOROOT", "GOMODCACHE", "GOVERSION", "GOOS", "GOARCH", "CGO_ENABLED", "CGO_CFLAGS", "GOFLAGS")
	var values map[string]string
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &values)
	}
	if err != nil {
		env.Err = r.envError(err)
		return env
	}
	env.goroot, env.modcache = values["GOROOT"], values["GOMODCACHE"]
	cflags := slices.DeleteFunc(strings.Fields(values["CGO_CFLAGS"]), func(flag string) bool { return flag == "-g" || strings.HasPrefix(flag, "-O") })
	env.QuickCFlags = strings.Join(append(cflags, "-O0"), " ")
	env.goVersion, _, _ = strings.Cut(values["GOVERSION"], " ")
	tags := slices.Clone(r.host.Settings.Languages["go"].Tags)
	for flag := range strings.FieldsSeq(values["GOFLAGS"]) {
		switch name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); {
		case name == "tags":
			tags = append(tags, strings.FieldsFunc(value, func(r rune) bool { return r == ',' })...)
		case name == "mod" && value == "mod": // it would write go.mod
			env.flags = append(env.flags, "-mod=readonly")
		default:
			env.flags = append(env.flags, flag)
		}
	}
	env.Build = builds.Build{OS: values["GOOS"], Arch: values["GOARCH"], Cgo: values["CGO_ENABLED"] == "1", Release: releaseOf(env.goVersion)}.With(tags...)
	if env.Err = r.trouble(env.goVersion); env.Err == nil && r.HasStd() {
		env.goroot, env.Err = r.ownGoroot(env.goroot)
	}
	return env
}

func releaseOf(goVersion string) int {
	n, err := strconv.Atoi(strings.TrimPrefix(version.Lang(goVersion), "go1."))
	if err != nil { // a development build is newer than any release
		return 1 << 10
	}
	return n
}

func (r *Root) envError(err error) error {
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("go is not on PATH; install Go and ask again")
	}
	failure := &lang.ToolError{Name: "go env", Err: err}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failure.Output = string(exit.Stderr)
	}
	if wanted := r.wantedVersion(); strings.Contains(failure.Output, "toolchain") && wanted != "" {
		return fmt.Errorf("%s wants %s, which go could not fetch; install it, or lower the go line (%w)", r.Name, wanted, failure)
	}
	return fmt.Errorf("%w; make `go list ./...` work in %s", failure, r.Dir)
}

func (r *Root) trouble(installed string) error {
	for _, m := range r.Members {
		if m.Trouble != "" {
			return errors.New(m.Trouble)
		}
	}
	if wanted := r.wantedVersion(); version.IsValid(installed) && version.Compare(wanted, installed) > 0 {
		return fmt.Errorf("%s wants %s, newer than the installed Go; install that, or set GOTOOLCHAIN=auto", r.Name, wanted)
	}
	return nil
}

// wantedVersion returns the highest go line of the root's manifests.
func (r *Root) wantedVersion() string {
	wanted := ""
	raise := func(line *modfile.Go) {
		if line != nil && version.Compare("go"+line.Version, wanted) > 0 {
			wanted = "go" + line.Version
		}
	}
	for _, m := range r.Members {
		raise(m.file.Go)
	}
	if r.work != nil {
		raise(r.work.Go)
	}
	return wanted
}

// workFile returns the value for GOWORK. The go command adds to go.work.sum as
// it likes, so it is given a copy outside the repository.
func (r *Root) workFile() (string, error) {
	original := r.set.abs(r.Name, ".")
	switch {
	case r.work == nil:
		return "off", nil
	case r.vendors(): // which it looks for beside go.work, and which need no sums
		return original, nil
	}
	var text strings.Builder
	if wanted := r.wantedVersion(); wanted != "" {
		fmt.Fprintf(&text, "go %s\n", strings.TrimPrefix(wanted, "go"))
	}
	if r.work.Toolchain != nil {
		fmt.Fprintf(&text, "toolchain %s\n", r.work.Toolchain.Name)
	}
	for _, use := range r.work.Use {
		if dir := r.set.abs(r.Dir, use.Path); exists(filepath.Join(dir, "go.mod")) {
			fmt.Fprintf(&text, "use %q\n", dir)
		}
	}
	for _, d := range r.work.Replace {
		to := d.New.Path
		if d.New.Version == "" {
			to = r.set.abs(r.Dir, to)
		}
		fmt.Fprintf(&text, "replace %q %s => %q %s\n", d.Old.Path, d.Old.Version, to, d.New.Version)
	}
	sums, _ := os.ReadFile(original + ".sum") // most workspaces have none
	return r.writeScratch("go.work", map[string]string{"go.work": text.String(), "go.work.sum": string(sums)})
}

// writeScratch puts files in a folder named for their content, and returns the
// path of one of them.
func (r *Root) writeScratch(main string, files map[string]string) (string, error) {
	dir := filepath.Join(r.host.Tools.Temp, "go", fact.Hash(r.Inputs, files[main]))
	err := os.MkdirAll(dir, 0o700)
	for name, text := range files {
		if err == nil && !exists(filepath.Join(dir, name)) {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
		}
	}
	if err != nil {
		return "", fmt.Errorf("writing a %s for %s outside the repository: %w", main, r.Dir, err)
	}
	return filepath.Join(dir, main), nil
}

// LooseManifest returns the go.mod that stands in for a missing one, with the
// absolute path that it would have; otherwise nothing.
func (r *Root) LooseManifest() (name, text string) {
	if !r.Members[0].Loose {
		return "", ""
	}
	text = "module " + modfile.AutoQuote(r.Members[0].Path) + "\n"
	if release := version.Lang(r.Env().goVersion); release != "" {
		text += "go " + strings.TrimPrefix(release, "go") + "\n"
	}
	return r.set.abs(r.Name, "."), text
}

// Command prepares a program that runs the go command on one build of the root,
// without writing into the repository.
func (r *Root) Command(ctx context.Context, build builds.Build, program string, args ...string) *exec.Cmd {
	env := r.Env()
	cmd := r.command(ctx, env.gowork, program, args...)
	flags := append(slices.Clone(env.flags), "-buildvcs=false", "-tags="+build.Tags)
	if name, text := r.LooseManifest(); name != "" {
		overlay, err := r.overlay(name, text)
		flags, cmd.Err = append(flags, strconv.Quote("-overlay="+overlay)), errors.Join(cmd.Err, err)
	}
	if r.HasStd() {
		cmd.Env = append(cmd.Env, "GOROOT="+env.goroot)
	}
	cgo := "0"
	if build.Cgo {
		cgo = "1"
	}
	cmd.Env = append(cmd.Env, "GOOS="+build.OS, "GOARCH="+build.Arch, "CGO_ENABLED="+cgo, "GOFLAGS="+strings.Join(flags, " "))
	return cmd
}

// overlay writes the file by which the go command sees text at a path.
func (r *Root) overlay(name, text string) (string, error) {
	standIn, err := r.writeScratch("go.mod", map[string]string{"go.mod": text})
	if err != nil {
		return "", err
	}
	encoded, err := json.Marshal(map[string]any{"Replace": map[string]string{name: standIn}})
	if err != nil {
		return "", err
	}
	return r.writeScratch("overlay.json", map[string]string{"overlay.json": string(encoded)})
}

func (r *Root) command(ctx context.Context, gowork, program string, args ...string) *exec.Cmd {
	cmd := r.host.Tools.Command(ctx, program, args...)
	cmd.Dir = r.Abs()
	cmd.Env = append(cmd.Env, "PWD="+cmd.Dir, "GOWORK="+gowork, "GO111MODULE=on", "GOPACKAGESDRIVER=off")
	if r.host.Tools.NoInstall {
		cmd.Env = append(cmd.Env, "GOPROXY=off", "GONOPROXY=none")
	}
	return cmd
}
