package cargo

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Target is one crate of a package.
type Target struct {
	Kind TargetKind
	Name string
	// Root is the crate's first file.
	Root      string
	ProcMacro bool
}

// TargetKind is the sort of a target.
type TargetKind string

// The kinds of targets, as manifests spell them.
const (
	Library     TargetKind = "lib"
	Binary      TargetKind = "bin"
	Test        TargetKind = "test"
	Example     TargetKind = "example"
	Bench       TargetKind = "bench"
	BuildScript TargetKind = "build"
)

// Sees reports whether a target of this kind can use a dependency of that one.
// Every target is compiled with its tests.
func (k TargetKind) Sees(dependency DependencyKind) bool {
	return (k == BuildScript) == (dependency == ForBuild)
}

// discovered lists where cargo looks for targets, and the key that stops it.
var discovered = []struct {
	kind        TargetKind
	folder, key string
}{
	{Binary, "src/bin", "autobins"}, {Test, "tests", "autotests"},
	{Example, "examples", "autoexamples"}, {Bench, "benches", "autobenches"},
}

// findTargets lists the targets whose root is among the files, which are sorted.
func (p *Package) findTargets(manifest table, files []string) {
	about := manifest.table("package")
	add := func(kind TargetKind, name string, candidates ...string) {
		for _, candidate := range candidates {
			root := path.Join(p.Dir, candidate)
			_, exists := slices.BinarySearch(files, root)
			known := slices.ContainsFunc(p.Targets, func(t Target) bool { return t.Root == root || t.Kind == kind && t.Name == name })
			if candidate != "" && exists && !known {
				p.Targets = append(p.Targets, Target{Kind: kind, Name: name, Root: root})
			}
		}
	}
	if lib := manifest.table("lib"); lib != nil || about["autolib"] != false {
		add(Library, CrateName(cmp.Or(lib.text("name"), p.Name)), cmp.Or(lib.text("path"), "src/lib.rs"))
		if len(p.Targets) > 0 {
			p.Targets[0].ProcMacro = lib["proc-macro"] == true || lib["proc_macro"] == true || slices.Contains(lib.texts("crate-type"), "proc-macro")
		}
	}
	for _, d := range discovered {
		for _, item := range manifest.list(string(d.kind)) {
			entry, _ := item.(map[string]any)
			name := table(entry).text("name")
			add(d.kind, name, table(entry).text("path"), d.folder+"/"+name+".rs", d.folder+"/"+name+"/main.rs")
			if d.kind == Binary {
				add(d.kind, name, "src/main.rs")
			}
		}
		if about[d.key] == false {
			continue
		}
		if d.kind == Binary {
			add(Binary, p.Name, "src/main.rs")
		}
		folder := path.Join(p.Dir, d.folder) + "/"
		first, _ := slices.BinarySearch(files, folder)
		for _, file := range files[first:] {
			rest, inFolder := strings.CutPrefix(file, folder)
			if !inFolder {
				break
			}
			name := strings.TrimSuffix(strings.TrimSuffix(rest, "/main.rs"), ".rs")
			if name != rest && !strings.Contains(name, "/") {
				add(d.kind, name, d.folder+"/"+rest)
			}
		}
	}
	if about["build"] != false {
		add(BuildScript, "build", cmp.Or(about.text("build"), "build.rs"))
	}
}
