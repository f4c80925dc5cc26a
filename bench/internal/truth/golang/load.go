// Package golang takes the truth from go/types. Each file is checked under the
// first build configuration that includes it, tests too.
package golang

import (
	"context"
	"embed"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

//go:embed load.go calls.go
var source embed.FS

// Compiler asks go/types.
var Compiler = truth.Compiler{Language: "go", Suffixes: []string{".go"}, Source: source, Ask: ask}

// A load is one run of the type checker.
type load struct {
	module, platform, tags string
	// alone is a file that is built by naming it, as "//go:build ignore" asks.
	alone string
}

var platforms = []string{
	build.Default.GOOS + "/" + build.Default.GOARCH,
	"linux/amd64", "darwin/arm64", "windows/amd64", "js/wasm", "wasip1/wasm", "freebsd/amd64", "openbsd/amd64",
	"netbsd/amd64", "dragonfly/amd64", "solaris/amd64", "illumos/amd64", "plan9/amd64", "aix/ppc64", "android/arm64",
	"ios/arm64", "darwin/amd64", "windows/arm64", "windows/386", "linux/arm64", "linux/386", "linux/arm",
	"linux/riscv64", "linux/ppc64le", "linux/ppc64", "linux/s390x", "linux/loong64", "linux/mips", "linux/mips64",
}

func ask(ctx context.Context, r *repo.Repo) (*truth.Truth, error) {
	files := r.Ending(".go")
	var order []load
	wanted := map[load][]string{}
	modules := r.Named("go.mod")
	for _, file := range files {
		if l, ok := loadFor(r, modules, file); ok {
			if wanted[l] == nil {
				order = append(order, l)
			}
			wanted[l] = append(wanted[l], file)
		}
	}
	c := &collector{repo: r, twins: map[string][]truth.Place{}}
	for _, l := range order {
		if err := l.run(ctx, c, wanted[l]); err != nil {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			c.LeftOut = append(c.LeftOut, fmt.Sprintf("the module in %s for %s: %v", l.module, l.platform, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.twins)) {
		if len(c.twins[name]) > 1 {
			c.Twins = append(c.Twins, c.twins[name])
		}
	}
	c.LeftOut = append(c.LeftOut, "calls of fields and methods of unnamed or local types")
	if len(c.Blind) > 0 {
		c.LeftOut = append(c.LeftOut, fmt.Sprintf("%d calls that don't type-check, such as %s:%d", len(c.Blind), c.Blind[0].Path, c.Blind[0].From))
	}
	c.NoteUnread(files, "that no build includes")
	return &c.Truth, nil
}

// loadFor finds the plainest configuration that includes the file.
func loadFor(r *repo.Repo, modules []string, file string) (load, bool) {
	module := ""
	for _, manifest := range modules {
		if dir := path.Dir(manifest); dir == "." || strings.HasPrefix(file, dir+"/") {
			module = dir
		}
	}
	inside := strings.TrimPrefix(file, module+"/")
	if module == "" || repo.Under(inside, "testdata") || strings.Contains("/"+inside, "/_") || strings.Contains("/"+inside, "/.") {
		return load{}, false
	}
	tags := customTags(r.Path(file))
	if slices.Contains(tags, "ignore") {
		return load{module: module, platform: platforms[0], alone: inside}, true
	}
	for subset := range 1 << min(len(tags), 8) {
		target := build.Default
		for i, tag := range tags {
			if subset>>i&1 == 1 {
				target.BuildTags = append(target.BuildTags, tag)
			}
		}
		for i, platform := range platforms {
			target.GOOS, target.GOARCH, _ = strings.Cut(platform, "/")
			target.CgoEnabled = i == 0 && build.Default.CgoEnabled
			if ok, _ := target.MatchFile(r.Path(path.Dir(file)), path.Base(file)); ok {
				return load{module: module, platform: platform, tags: strings.Join(target.BuildTags, ",")}, true
			}
		}
	}
	return load{}, false
}

// customTags returns the words of the file's constraint that only -tags can set.
func customTags(file string) []string {
	text, _ := os.ReadFile(file)
	builtin := append(strings.Split(strings.Join(platforms, "/"), "/"), "unix", "cgo", "gc", "gccgo", "zos", "hurd")
	var tags []string
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if expr, err := constraint.Parse(strings.TrimSpace(line)); err == nil {
			expr.Eval(func(tag string) bool { // Eval visits every tag
				if !slices.Contains(builtin, tag) && !slices.Contains(tags, tag) && !strings.HasPrefix(tag, "go1.") {
					tags = append(tags, tag)
				}
				return false
			})
		}
	}
	return tags
}

func (l load) run(ctx context.Context, c *collector, files []string) error {
	pending := map[string]bool{}
	patterns := map[string]bool{}
	for _, file := range files {
		pending[file] = true
		patterns[c.repo.Path(path.Dir(file))] = true
	}
	if l.alone != "" {
		patterns = map[string]bool{l.alone: true}
	}
	goos, goarch, _ := strings.Cut(l.platform, "/")
	loaded, err := packages.Load(&packages.Config{
		Context:    ctx,
		Mode:       packages.LoadAllSyntax,
		Dir:        c.repo.Path(l.module),
		Env:        append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch),
		BuildFlags: []string{"-tags=" + l.tags},
		Tests:      true,
		// Dependencies are checked from source, which needs no build, and
		// without their bodies, which hold nothing that a caller can name.
		ParseFile: func(fset *token.FileSet, name string, text []byte) (*ast.File, error) {
			file, err := parser.ParseFile(fset, name, text, parser.SkipObjectResolution|parser.ParseComments)
			if file != nil && !pending[c.place(fset, file.Package).Path] {
				for _, decl := range file.Decls {
					if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil {
						function.Body.List = nil
					}
				}
			}
			return file, err
		},
	}, slices.Sorted(maps.Keys(patterns))...)
	if err != nil {
		return err
	}
	c.named = map[token.Pos]bool{}
	packages.Visit(loaded, nil, c.noteNamedMembers)
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			if name := c.place(pkg.Fset, file.Package).Path; pending[name] {
				delete(pending, name)
				c.addFile(pkg, file, name)
			}
		}
	}
	return nil
}
