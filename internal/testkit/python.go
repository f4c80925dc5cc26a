package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// PythonEnvironment gives a project a .venv with all of its requirements.txt, and returns
// the interpreter. The environment is made once for each list, and linked to.
func PythonEnvironment(t testing.TB, dir string) string {
	t.Helper()
	list := filepath.Join(dir, "requirements.txt")
	requirements, err := os.ReadFile(list)
	assert.NoError(t, err)
	assert.NoError(t, os.MkdirAll(sharedTools, 0o755))
	env := filepath.Join(sharedTools, "test-python-"+fact.Hash(string(requirements)))
	python, done := filepath.Join(env, "bin", "python"), filepath.Join(env, "done")
	lock := flock.New(env + ".lock")
	assert.NoError(t, lock.Lock())
	defer func() { _ = lock.Close() }()
	if _, err := os.Stat(done); err != nil {
		for _, command := range [][]string{{"python3", "-m", "venv", "--clear", env}, {python, "-m", "pip", "install", "--quiet", "--no-compile", "-r", list}} {
			if out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %v\n%s", command, err, out)
			}
		}
		assert.NoError(t, os.WriteFile(done, nil, 0o644))
	}
	assert.NoError(t, os.Symlink(env, filepath.Join(dir, ".venv")))
	return python
}
