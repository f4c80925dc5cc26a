// Package toolchain finds, installs and runs the programs that Sextant
// drives: language servers and indexers.
//
// It knows installers (go, npm, rustup, micromamba) but no language: each
// language declares its own pinned [Tool] values. A tool is taken from the
// user's override, else from PATH if that one works, else from an earlier
// install, and is installed only when all three fail.
//
// Many processes share one tools folder. An install runs under a file lock and
// counts only once its receipt is written, so one that was interrupted is
// never used, and is redone from nothing.
//
// It runs on Unix only: it relies on process groups and /bin/sh.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
)

// Tool is a program at a pinned version, and the ways to get it.
type Tool struct {
	Name, Version string
	// Binary is the executable's file name. It defaults to Name.
	Binary string
	// Probe holds arguments with which a working copy succeeds, such as --version.
	Probe []string
	// Accept, if set, says from the probe's output whether a copy on PATH is usable.
	Accept func(probeOutput string) bool
	// Private means that the tool is never taken from PATH.
	Private bool

	// Go is the package for go install. Version is added unless it names one.
	Go string
	// NPM lists name@version packages, installed together.
	NPM []string
	// Rustup lists components, all of which must be present.
	Rustup []string
	// Conda lists conda-forge specs, used where the other installers can't.
	Conda []string
}

func (t Tool) binary() string { return cmp.Or(t.Binary, t.Name) }

// Program is a usable copy of a [Tool].
type Program struct {
	// Path is the executable's absolute path.
	Path string
	// Prefix is the install folder if Sextant made it: it holds node_modules,
	// or is the conda prefix. It is empty for the user's own copy.
	Prefix string
	// Version is the pinned version, or what the user's own copy reports.
	Version string
}

// ErrMissing matches the errors of [Manager.Find] and [Manager.Ensure] that
// mean that there is no usable copy of the tool.
var ErrMissing = errors.New("not installed")

// Manager finds and installs tools. It is safe for concurrent use; its fields
// must not change after the first call.
type Manager struct {
	// Dir holds one folder for each installed tool: $SEXTANT_HOME/tools.
	Dir string
	// NoInstall forbids installing, as SEXTANT_NO_INSTALL=1 does.
	NoInstall bool
	// Retry ignores the back-off after a failed install, for when the user asks for one.
	Retry bool
	// Env is the environment of children. Nil means that of this process.
	Env []string
	// Temp, if set, is the children's TMPDIR. Whoever sets it clears it.
	Temp string
	// Programs holds the user's own overrides, by Tool.Name.
	Programs map[string]string
	// Notify, if set, is given one line when an install begins.
	Notify func(line string)

	mu     sync.Mutex
	probes map[string]probeResult
	sought sync.Map // the names of the programs that were looked for
}

// Ensure returns a usable copy of t, installing one if there is none.
// Cancelling ctx abandons the install, so pass one that outlives a single query.
func (m *Manager) Ensure(ctx context.Context, t Tool) (Program, error) {
	p, err := m.Find(ctx, t)
	if !errors.Is(err, ErrMissing) {
		return p, err
	}
	if m.NoInstall {
		return Program{}, m.missing(t, "SEXTANT_NO_INSTALL=1 forbids installing it")
	}
	return m.install(ctx, t)
}

// Find returns a usable copy of t. It never installs.
func (m *Manager) Find(ctx context.Context, t Tool) (Program, error) {
	if override := m.Programs[t.Name]; override != "" {
		return m.findOverride(ctx, t, override)
	}
	var rejected string
	if !t.Private {
		for _, path := range m.candidates(t.binary()) {
			p, err := m.probe(ctx, t, path)
			if err == nil {
				return p, nil
			}
			if ctx.Err() != nil {
				return Program{}, ctx.Err()
			}
			rejected = cmp.Or(rejected, fmt.Sprintf("%s is unusable (%v)", path, err))
		}
	}
	if p, ok := m.installed(t); ok {
		if _, err := m.LookPath("node"); err != nil && len(t.NPM) > 0 {
			return Program{}, fmt.Errorf("%s needs node, which is not on PATH: install Node.js", t.Name)
		}
		return p, nil
	}
	// Some packagings of rustup put no proxy for a component on PATH.
	if rustup, err := m.LookPath("rustup"); err == nil && len(t.Rustup) > 0 {
		if p, err := m.probe(ctx, t, rustup); err == nil {
			return p, nil
		}
	}
	if ctx.Err() != nil {
		return Program{}, ctx.Err()
	}
	return Program{}, m.missing(t, rejected)
}

// findOverride never falls back: a user who named a program wants that one.
func (m *Manager) findOverride(ctx context.Context, t Tool, override string) (Program, error) {
	t.Accept = nil
	path, err := m.LookPath(override)
	var p Program
	if err == nil {
		p, err = m.probe(ctx, t, path)
	}
	if err != nil {
		return Program{}, fmt.Errorf("%s is set to %s, which doesn't run (%w): correct or remove that setting", t.Name, override, err)
	}
	return p, nil
}

func (m *Manager) missing(t Tool, cause string) error {
	if cause != "" {
		cause = ": " + cause
	}
	return fmt.Errorf("%s is %w%s; to mend it: %s", t.Name, ErrMissing, cause, m.Remedy(t))
}

// folder is where t is, or would be, installed.
func (m *Manager) folder(t Tool) string {
	dir := filepath.Join(m.Dir, t.Name+"-"+t.Version)
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}
