package project

import (
	"os"
	"path/filepath"
	"strings"
)

// environmentMark is the file at the root of a virtual environment.
const environmentMark = "pyvenv.cfg"

// Environment is where a project's dependencies are installed. It is read from
// its files alone: its interpreter may be the repository's, and is never run.
type Environment struct {
	// Dir is absolute, and empty where the Python on PATH has to do.
	Dir string
	// Version is Python's, as "3.12", if it is known.
	Version string
	// Watch lists the paths that change when an environment is made or packages are installed.
	Watch []string
}

// Environment returns the virtual environment that a project's manifest names,
// or else the nearest by a usual name, or else the activated one.
func (s *Set) Environment(root string, p *Project, getenv func(string) string) Environment {
	var candidates []string
	for ; ; p = s.Owner(p.Dir) {
		if p.environment != "" {
			candidates = append(candidates, filepath.Join(root, p.environment))
		}
		for _, name := range []string{".venv", "venv", "env"} {
			candidates = append(candidates, filepath.Join(root, p.Dir, name))
		}
		if p.Dir == "." {
			break
		}
	}
	var env Environment
	for _, dir := range append(candidates, getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		lib := filepath.Join(dir, "lib")
		env.Watch = append(env.Watch, lib)
		versions, _ := os.ReadDir(lib) // most candidates don't exist
		for _, version := range versions {
			packages := filepath.Join(lib, version.Name(), "site-packages")
			if _, err := os.Stat(packages); err == nil && strings.HasPrefix(version.Name(), "python3.") && version.IsDir() {
				// A free-threaded build's folder ends in "t".
				env.Dir, env.Version = dir, strings.TrimSuffix(strings.TrimPrefix(version.Name(), "python"), "t")
				env.Watch = append(env.Watch, packages)
				return env
			}
		}
	}
	return env
}
