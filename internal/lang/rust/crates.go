package rust

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

// crate is a target of a package, or a file that is in none with its modules.
type crate struct {
	cargo.Target
	pkg *cargo.Package
	// container is the start of its IDs' containers.
	container string
	// isLoose is set for a crate that no manifest names.
	isLoose bool
	// uses are the tree's crates that it depends on directly.
	uses []*crate
	// reach holds the crate itself and all in the tree that it depends on.
	reach       map[*crate]bool
	runsInBuild bool
	// hasGeneratedCode is set when it, or a library of the tree that it uses, has
	// items that a procedural macro or a build script makes.
	hasGeneratedCode bool
}

// key names the crate among files' Provides and Needs.
func (c *crate) key() string { return "rust " + c.container }

// findCrates gives every source a crate and a module.
func (l *layout) findCrates() {
	// Libraries come first: they get the plain names, and the files that they share.
	for _, libraries := range []bool{true, false} {
		for _, p := range l.packages {
			for _, t := range p.Targets {
				if (t.Kind == cargo.Library) == libraries && l.sources[t.Root] != nil {
					l.crates = append(l.crates, &crate{Target: t, pkg: p})
				}
			}
		}
	}
	taken := map[string]bool{}
	for _, c := range l.crates {
		l.addCrate(c, taken)
	}

	// Of the files that are left, roots are those that no other one names.
	var left []string
	named := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(l.sources)) {
		if s := l.sources[file]; len(s.crates) == 0 {
			left = append(left, file)
			for _, m := range s.Modules {
				for _, child := range slices.Concat(candidates(file, true, m), candidates(file, false, m)) {
					named[child] = named[child] || child != file
				}
			}
		}
	}
	slices.SortStableFunc(left, func(a, b string) int { return rootRank(a, named) - rootRank(b, named) })
	for _, file := range left {
		if len(l.sources[file].crates) == 0 {
			c := &crate{Target: cargo.Target{Kind: cargo.Example, Root: file}, pkg: l.packageAround(file), isLoose: true}
			if strings.Contains("/"+file, "/tests/") {
				c.Kind = cargo.Test
			}
			l.crates = append(l.crates, c)
			l.addCrate(c, taken)
		}
	}
	l.linkCrates()
	l.markGeneratedCode()
}

func rootRank(file string, named map[string]bool) int {
	switch name := path.Base(file); {
	case named[file]:
		return 2
	case name == "lib.rs" || name == "main.rs":
		return 0
	}
	return 1
}

// packageAround returns the nearest package above a file, making one up at the
// root if there is none.
func (l *layout) packageAround(file string) *cargo.Package {
	dir := path.Dir(file)
	for dir != "." && l.packageAt[dir] == nil {
		dir = path.Dir(dir)
	}
	if l.packageAt[dir] == nil {
		l.packageAt[dir] = &cargo.Package{Dir: dir, Edition: "2021"}
		l.packages = append(l.packages, l.packageAt[dir])
	}
	return l.packageAt[dir]
}

func (l *layout) addCrate(c *crate, taken map[string]bool) {
	name, owner := cargo.CrateName(c.Name), cargo.CrateName(c.pkg.Name)
	switch {
	case c.isLoose:
		c.container = strings.TrimSuffix(c.Root, ".rs")
	case c.Kind == cargo.BuildScript:
		c.container = owner + "/build"
	case c.Kind == cargo.Library, c.Kind == cargo.Binary && !taken[name]:
		c.container = name
	default:
		c.container = owner + "/" + string(c.Kind) + "/" + name
	}
	if taken[c.container] {
		c.container += "@" + c.pkg.Dir
	}
	taken[c.container] = true
	l.addModule(c, c.Root, c.container, "", true)
}

// addModule places a file and the modules that it names. A file that owns its
// folder has them beside it, and any other in a folder of its own name.
func (l *layout) addModule(c *crate, file, container string, when cfg.Condition, ownsFolder bool) {
	const mostVisits = 8 // modules can name each other in a circle
	s := l.sources[file]
	switch {
	case len(s.crates) == 0:
		s.crates, s.container, s.when = []*crate{c}, container, when
	case !slices.Contains(s.crates, c):
		s.crates, s.when, s.visits = append(s.crates, c), s.when.Or(when), 0
	case s.visits < mostVisits:
		s.when = s.when.Or(when)
		s.visits++
	default:
		return
	}
	for _, m := range s.Modules {
		inner := container
		for _, step := range append(slices.Clone(m.Within), m) {
			if step.Name != "" {
				inner += "::" + step.Name
			}
		}
		files := candidates(file, ownsFolder, m)
		found := slices.IndexFunc(files, func(file string) bool { return l.sources[file] != nil })
		if found < 0 {
			l.absent[c.pkg] = append(l.absent[c.pkg], files...)
			continue
		}
		child := files[found]
		l.addModule(c, child, inner, when.And(m.When), m.Path != "" || path.Base(child) == "mod.rs")
	}
}

// candidates returns the files that a mod item can mean.
func candidates(file string, ownsFolder bool, m extract.Module) []string {
	dir := path.Dir(file)
	if m.Name == "" || m.Path != "" && len(m.Within) == 0 {
		return []string{path.Join(dir, m.Path)}
	}
	if !ownsFolder && (len(m.Within) == 0 || m.Within[0].Path == "") {
		dir = strings.TrimSuffix(file, ".rs")
	}
	for _, inline := range m.Within {
		if inline.Path != "" {
			dir = path.Join(dir, inline.Path)
		} else {
			dir = path.Join(dir, inline.Name)
		}
	}
	if m.Path != "" {
		return []string{path.Join(dir, m.Path)}
	}
	return []string{path.Join(dir, m.Name+".rs"), path.Join(dir, m.Name, "mod.rs")}
}

func (l *layout) linkCrates() {
	libraries, scripts := map[string]*crate{}, map[string]*crate{}
	for _, c := range l.crates {
		switch c.Kind {
		case cargo.Library:
			libraries[c.pkg.Dir] = c
		case cargo.BuildScript:
			scripts[c.pkg.Dir] = c
		}
	}
	for _, c := range l.crates {
		use := func(used *crate) {
			if used != nil && used != c && !slices.Contains(c.uses, used) {
				c.uses = append(c.uses, used)
			}
		}
		for _, d := range c.pkg.Dependencies {
			if c.Kind.Sees(d.Kind) {
				use(libraries[d.Dir])
			}
		}
		for _, dir := range c.pkg.Patches {
			use(libraries[dir]) // perhaps through a published package
		}
		if c.Kind != cargo.BuildScript {
			use(libraries[c.pkg.Dir])
			use(scripts[c.pkg.Dir])
		}
	}
	for _, c := range l.crates {
		c.reach = map[*crate]bool{}
		c.addTo(c.reach)
	}
	var mark func(c *crate)
	mark = func(c *crate) {
		if c == nil || c.runsInBuild {
			return
		}
		c.runsInBuild = true
		for _, d := range c.pkg.Dependencies {
			if d.Kind != cargo.ForTests && c.Kind.Sees(d.Kind) {
				mark(libraries[d.Dir])
			}
		}
	}
	for _, c := range l.crates {
		if c.ProcMacro || c.Kind == cargo.BuildScript {
			mark(c)
		}
	}
}

func (c *crate) addTo(reach map[*crate]bool) {
	if !reach[c] {
		reach[c] = true
		for _, used := range c.uses {
			used.addTo(reach)
		}
	}
}

// sharesSources reports whether a crate has a file that is not its package's own.
func (l *layout) sharesSources() bool {
	for file, s := range l.sources {
		dir := path.Dir(file)
		for dir != "." && l.packageAt[dir] == nil {
			dir = path.Dir(dir)
		}
		if slices.ContainsFunc(s.crates, func(c *crate) bool { return c.pkg.Dir != dir }) {
			return true
		}
	}
	return false
}
