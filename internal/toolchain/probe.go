package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/pathname"
)

const (
	probeTimeout = 30 * time.Second
	// A shim can begin to work without changing, so a failure is remembered only briefly.
	failedProbeLife = 30 * time.Second
)

var versionPattern = regexp.MustCompile(`v?\d+\.\d+[\w.+-]*`)

// probeResult is what running one executable showed.
type probeResult struct {
	path   string // the executable itself, where the probed one is a proxy
	output string
	err    error
	at     time.Time
}

// probe checks that the copy of t at path works. It runs that copy once for
// as long as the file stays the same.
func (m *Manager) probe(ctx context.Context, t Tool, path string) (Program, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Program{}, err
	}
	key := fmt.Sprint(path, info.Size(), info.ModTime().UnixNano(), t.Probe, t.Rustup)
	m.mu.Lock()
	r, ok := m.probes[key]
	m.mu.Unlock()
	if !ok || r.err != nil && time.Since(r.at) > failedProbeLife || r.err == nil && !isExecutable(r.path) {
		r = m.runProbe(ctx, t, path)
		if ctx.Err() != nil {
			return Program{}, ctx.Err()
		}
		m.mu.Lock()
		if m.probes == nil {
			m.probes = map[string]probeResult{}
		}
		m.probes[key] = r
		m.mu.Unlock()
	}
	if r.err != nil {
		return Program{}, r.err
	}
	version := versionPattern.FindString(r.output)
	if t.Accept != nil && !t.Accept(r.output) {
		return Program{}, fmt.Errorf("version %q is not supported", version)
	}
	return Program{Path: r.path, Version: version}, nil
}

func (m *Manager) forgetProbes() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.probes)
}

func (m *Manager) runProbe(ctx context.Context, t Tool, path string) probeResult {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	r := probeResult{path: path}
	if len(t.Rustup) > 0 && pathname.SameFile(path, filepath.Join(filepath.Dir(path), "rustup")) {
		r.path, r.err = m.rustupBinary(ctx, t)
	}
	if r.err == nil && len(t.Probe) > 0 {
		r.output, r.err = m.run(ctx, "/", nil, r.path, t.Probe...)
	}
	r.at = time.Now()
	return r
}

// rustupBinary returns t's executable in the default toolchain, if all of its
// components are there. The proxy won't do: inside a repository that pins
// another toolchain it looks there, and fails.
func (m *Manager) rustupBinary(ctx context.Context, t Tool) (string, error) {
	path, err := m.run(ctx, "/", nil, "rustup", "which", t.binary())
	if err != nil {
		return "", err
	}
	list, err := m.run(ctx, "/", nil, "rustup", "component", "list", "--installed")
	if err != nil {
		return "", err
	}
	for _, want := range t.Rustup {
		// A component is listed bare, or followed by its target.
		is := func(have string) bool { return have == want || strings.HasPrefix(have, want+"-") }
		if !slices.ContainsFunc(strings.Fields(list), is) {
			return "", errors.New("rustup's component " + want + " is missing")
		}
	}
	// Warnings may come before the path.
	return path[strings.LastIndexByte(path, '\n')+1:], nil
}
