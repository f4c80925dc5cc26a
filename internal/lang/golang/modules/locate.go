package modules

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Package is where an import path leads.
type Package struct {
	// Abs is the folder.
	Abs string
	// Dir is that folder from the tree's root; empty for a dependency.
	Dir string
	// Container is that of the IDs declared in it.
	Container string
}

// Locate finds the package that an import path means in the root's builds.
func (r *Root) Locate(importPath string) (Package, bool) {
	if known, ok := r.located.Load(importPath); ok {
		return known.(Package), known != Package{}
	}
	var found Package
	if found.Abs = r.folderOf(importPath); found.Abs != "" {
		found.Container = importPath
		if dir, ok := r.set.inTree(found.Abs); ok && !Vendored(dir+"/") {
			if m := r.set.Of(dir + "/"); m != nil {
				found.Dir, found.Container = dir, m.Container(dir)
			}
		}
	}
	r.located.Store(importPath, found)
	return found, found.Abs != ""
}

func (r *Root) folderOf(importPath string) string {
	if module.CheckImportPath(importPath) != nil {
		return ""
	}
	env := r.Env()
	var candidates []string
	first, _, _ := strings.Cut(importPath, "/")
	if !strings.Contains(first, ".") && env.goroot != "" {
		candidates = append(candidates, filepath.Join(r.stdDir(), importPath))
	}
	for _, p := range r.providers {
		if rest, ok := below(importPath, p.path); ok {
			if dir := p.folder(env.modcache); dir != "" {
				candidates = append(candidates, filepath.Join(dir, rest))
			}
		}
	}
	if r.vendors() {
		candidates = append([]string{filepath.Join(r.Abs(), "vendor", importPath)}, candidates...)
	}
	candidates = append(candidates, filepath.Join(r.stdDir(), "vendor", importPath))
	for _, dir := range candidates {
		if len(Sources(dir)) > 0 {
			return dir
		}
	}
	return r.listFolder(importPath)
}

// Owns reports whether only one of the root's own modules could provide a package.
func (r *Root) Owns(importPath string) bool {
	for _, p := range r.providers {
		if _, ok := below(importPath, p.path); ok {
			return slices.ContainsFunc(r.Members, func(m *Module) bool { return m.Path == p.path && !m.Loose })
		}
	}
	return false
}

// HasStd reports whether the root's standard library is the tree's own.
func (r *Root) HasStd() bool { return r.set.std != nil }

func (r *Root) stdDir() string {
	if r.HasStd() {
		return r.set.abs(r.set.std.Dir, ".")
	}
	return filepath.Join(r.Env().goroot, "src")
}

// listFolder asks the go command, which is needed only when a go.mod from before
// Go 1.17 leaves out indirect dependencies.
func (r *Root) listFolder(importPath string) string {
	if r.Env().Err != nil || releaseOf(cmp.Or(r.wantedVersion(), "go1.16")) >= 17 || r.Members[0].Loose {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	cmd := r.Command(ctx, r.Env().Build, "go", "list", "-e", "-find", "-f", "{{.Dir}}", "--", importPath)
	cmd.Env = append(cmd.Env, "GOPROXY=off")
	output, _ := cmd.Output() // a failure finds nothing
	return strings.TrimSpace(string(output))
}

// below returns the rest of a path that is in or under a folder.
func below(name, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(name, dir)
	return strings.TrimPrefix(rest, "/"), ok && dir != "" && (rest == "" || rest[0] == '/')
}

func (p provider) folder(modcache string) string {
	if p.dir != "" {
		return p.dir
	}
	escapedPath, err := module.EscapePath(p.version.Path)
	escapedVersion, versionErr := module.EscapeVersion(p.version.Version)
	if err != nil || versionErr != nil || modcache == "" {
		return ""
	}
	return filepath.Join(modcache, escapedPath+"@"+escapedVersion)
}

// Sources lists the Go files in a folder.
func Sources(dir string) []string {
	entries, _ := os.ReadDir(dir) // a missing folder has none
	var names []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".go") && !e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names
}

// ContainerOf returns the container of a package in an absolute folder, which
// need not be in the tree.
func (s *Set) ContainerOf(abs string) string {
	if i := strings.LastIndex(abs, "/vendor/"); i >= 0 && exists(abs[:i]+"/vendor/modules.txt") {
		return abs[i+len("/vendor/"):]
	}
	if dir, ok := s.inTree(abs); ok {
		if m := s.Of(dir + "/"); m != nil {
			return m.Container(dir)
		}
	}
	// A replacement goes by the path of what it replaces.
	for _, m := range s.All() {
		for _, p := range m.Root.providers {
			if p.path == p.version.Path {
				continue
			}
			if rest, ok := below(abs, p.folder(m.Root.Env().modcache)); ok && !s.holds(p) {
				return path.Join(p.path, rest)
			}
		}
	}
	for dir := abs; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rest, _ := below(abs, dir)
		if modulePath := s.moduleAt(dir); modulePath == "std" {
			return rest
		} else if modulePath != "" {
			return path.Join(modulePath, rest)
		}
	}
	return filepath.Base(abs)
}

func (s *Set) holds(p provider) bool {
	_, ok := s.inTree(p.dir)
	return ok
}

// moduleAt returns the path of the module whose folder is dir, if there is one.
func (s *Set) moduleAt(dir string) string {
	if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
		return modfile.ModulePath(data)
	}
	// A module in the cache may be older than go.mod.
	if name, _, versioned := strings.Cut(filepath.Base(dir), "@"); versioned {
		for _, r := range s.roots {
			if escaped, ok := below(filepath.Join(filepath.Dir(dir), name), r.Env().modcache); ok {
				modulePath, _ := module.UnescapePath(escaped) // empty if it is none
				return modulePath
			}
		}
	}
	return ""
}

// mostWatched bounds the files watched in a dependency outside the tree.
const mostWatched = 500

// Watch lists what can change the root's builds from outside the tree's files:
// the modules not downloaded yet, and those in folders of the user's own.
func (r *Root) Watch() []string {
	if r.vendors() {
		return []string{filepath.Join(r.Abs(), "vendor", "modules.txt")}
	}
	var watch []string
	modcache := r.assumedCache()
	for _, p := range r.providers {
		switch dir := p.folder(modcache); {
		case dir == "" || r.set.holds(p):
		case !exists(dir):
			watch = append(watch, dir)
		case p.dir != "":
			watch = append(watch, sourcesUnder(dir)...)
		}
	}
	return watch
}

// sourcesUnder lists a module's go.mod, folders and sources.
func sourcesUnder(root string) []string {
	found := []string{filepath.Join(root, "go.mod")}
	_ = filepath.WalkDir(root, func(name string, e fs.DirEntry, err error) error { // it skips what it cannot read
		switch {
		case err != nil:
		case len(found) >= mostWatched:
			return filepath.SkipAll
		case e.IsDir() && name != root && (e.Name()[0] == '.' || e.Name() == "testdata" || e.Name() == "node_modules"):
			return filepath.SkipDir
		case e.IsDir() || strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go"):
			found = append(found, name)
		}
		return nil
	})
	return found
}

// assumedCache finds the module cache as the go command would.
func (r *Root) assumedCache() string {
	home, _ := os.UserHomeDir()
	setting := r.settings()
	gopath, _, _ := strings.Cut(setting("GOPATH"), string(filepath.ListSeparator))
	return cmp.Or(setting("GOMODCACHE"), filepath.Join(cmp.Or(gopath, filepath.Join(cmp.Or(setting("HOME"), home), "go")), "pkg", "mod"))
}

// Steering lists the user's settings that change the default build.
func (r *Root) Steering() string {
	var set []string
	setting := r.settings()
	for _, key := range []string{"GOOS", "GOARCH", "CGO_ENABLED", "GOEXPERIMENT"} {
		if value := setting(key); value != "" {
			set = append(set, key+"="+value)
		}
	}
	for flag := range strings.FieldsSeq(setting("GOFLAGS")) {
		if strings.HasPrefix(strings.TrimLeft(flag, "-"), "tags=") {
			set = append(set, flag)
		}
	}
	return strings.Join(set, " ")
}

// settings reads what "go env" would print, without running it.
func (r *Root) settings() func(key string) string {
	getenv := r.host.Tools.Getenv
	config, _ := os.UserConfigDir()
	saved, _ := os.ReadFile(cmp.Or(getenv("GOENV"), filepath.Join(config, "go", "env"))) // by "go env -w"
	return func(key string) string {
		_, rest, _ := strings.Cut("\n"+string(saved), "\n"+key+"=")
		value, _, _ := strings.Cut(rest, "\n")
		return cmp.Or(getenv(key), value)
	}
}
