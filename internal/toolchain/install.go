package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// receiptName is the file that makes a folder an install. It holds the
	// executable's path within the folder. A conda prefix can't be moved, so
	// renaming a finished folder into place is not an option.
	receiptName = ".sextant-receipt"

	installTimeout = 20 * time.Minute
	// installBackoff is how long a failed install's error stands in for another try.
	installBackoff = time.Minute
)

// installed returns Sextant's own finished install of t.
func (m *Manager) installed(t Tool) (Program, bool) {
	dir := m.folder(t)
	binary, err := os.ReadFile(filepath.Join(dir, receiptName))
	path := filepath.Join(dir, string(binary))
	if err != nil || !isExecutable(path) {
		return Program{}, false
	}
	return Program{Path: path, Prefix: dir, Version: t.Version}, true
}

func (m *Manager) install(ctx context.Context, t Tool) (Program, error) {
	usable, lacking := m.installers(t)
	if len(usable) == 0 {
		return Program{}, m.missing(t, lacking)
	}
	dir := m.folder(t)
	lock := flock.New(dir + ".lock")
	err := os.MkdirAll(filepath.Dir(dir), 0o755)
	if err == nil {
		_, err = lock.TryLockContext(ctx, 50*time.Millisecond)
	}
	if ctx.Err() != nil {
		return Program{}, errors.Join(ctx.Err(), lock.Close())
	}
	if err != nil {
		return Program{}, fmt.Errorf("%s is %w, and can't be (%v): set SEXTANT_HOME to a folder that you can write to", t.Name, ErrMissing, err)
	}
	defer func() { _ = lock.Close() }()

	// Whoever held the lock may have done the work, or failed at it.
	if len(t.Rustup) > 0 {
		m.forgetProbes()
	}
	if p, err := m.Find(ctx, t); !errors.Is(err, ErrMissing) {
		return p, err
	}
	failure := dir + ".failed"
	if cause, ok := recentFailure(failure); ok && !m.Retry {
		return Program{}, m.missing(t, cause)
	}
	if m.Notify != nil {
		m.Notify(fmt.Sprintf("installing %s %s (once)", t.Name, t.Version))
	}
	var causes []string
	for _, in := range usable {
		p, err := m.installWith(ctx, in, t)
		if err == nil {
			_ = os.Remove(failure) // usually absent
			return p, nil
		}
		_ = os.RemoveAll(dir) // without a receipt, what remains is ignored
		if ctx.Err() != nil {
			return Program{}, ctx.Err()
		}
		causes = append(causes, err.Error())
	}
	cause := "installing it failed (" + strings.Join(causes, "; ") + ")"
	_ = os.WriteFile(failure, []byte(cause), 0o644) // at worst, it is tried again sooner
	return Program{}, m.missing(t, cause)
}

func recentFailure(path string) (cause string, ok bool) {
	info, err := os.Stat(path)
	if err != nil || time.Since(info.ModTime()).Abs() > installBackoff {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}

// installWith runs one installer, and checks that what it left works.
func (m *Manager) installWith(ctx context.Context, in installer, t Tool) (Program, error) {
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	dir := m.folder(t)
	if err := os.RemoveAll(dir); err != nil {
		return Program{}, err
	}
	env, args := in.command(t, dir)
	// Installers read settings from the folder they run in: never a repository's.
	if _, err := m.run(ctx, filepath.Dir(dir), env, in.needs[0], args...); err != nil {
		return Program{}, err
	}
	m.forgetProbes()
	t.Accept = nil
	if in.binDir == "" {
		path, err := m.rustupBinary(ctx, t)
		if err != nil {
			return Program{}, err
		}
		return m.probe(ctx, t, path)
	}
	binary := filepath.Join(in.binDir, t.binary())
	if _, err := m.probe(ctx, t, filepath.Join(dir, binary)); err != nil {
		return Program{}, err
	}
	// A receipt cut short names no executable, so it need not be written atomically.
	if err := os.WriteFile(filepath.Join(dir, receiptName), []byte(binary), 0o644); err != nil {
		return Program{}, err
	}
	return Program{Path: filepath.Join(dir, binary), Prefix: dir, Version: t.Version}, nil
}
