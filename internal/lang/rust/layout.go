package rust

import (
	"maps"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/cargo"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// layout is a tree's packages, crates and modules, and the builds that cover them.
type layout struct {
	root string
	host *lang.Host

	packages  []*cargo.Package
	packageAt map[string]*cargo.Package
	crates    []*crate
	sources   map[string]*source
	// absent are the files that mod items name and the tree lacks, by package.
	absent   map[*cargo.Package][]string
	projects []lang.Project
	// misread are the files that a server must be shown, since it would read them
	// otherwise: those with a byte order mark, or that are not UTF-8.
	misread []string

	// builds start with the main one.
	builds []*cfg.Build
	// switches are the atoms in the tree's conditions that no platform decides.
	switches []string
	// swapped are the names that are imported from different places in different
	// builds, with the condition of each import.
	swapped   map[string][]cfg.Condition
	declarers map[string]extract.Declarer
	// aliases are the names that type aliases and renaming imports make.
	aliases map[string]bool

	// inputs is a hash of the manifests and the builds.
	inputs string
	// digests identify what the servers of each scope are told at their start,
	// and buildCode the sources that run when a workspace is built.
	digests   map[scope]string
	buildCode string

	regions      *lru.Cache[string, cfg.Regions] // by the hash of a file
	libraryNames sync.Map                        // a folder outside the index → string
}

// source is a file of the tree.
type source struct {
	*extract.Structure
	// crates are those that the file is part of. It takes its IDs from the first.
	crates    []*crate
	container string
	// when is the condition of the mod items that lead to it.
	when cfg.Condition
	// visits counts the ways to it.
	visits int
}

func (g language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	l := &layout{
		root: tree.Root(), host: host, packageAt: map[string]*cargo.Package{},
		sources: map[string]*source{}, absent: map[*cargo.Package][]string{},
	}
	l.regions, _ = lru.New[string, cfg.Regions](256) // fails only for a size below 1
	var files, inputs []string
	for _, file := range tree.Files() {
		claim := g.Claims(file)
		if claim == lang.Unclaimed || isCopy(tree, file) {
			continue
		}
		files = append(files, file)
		if claim == lang.Source {
			l.sources[file] = &source{}
		} else {
			text, _ := tree.Read(file) // one that can't be read counts as empty
			inputs = append(inputs, file, strings.ReplaceAll(string(text), "\r\n", "\n"))
		}
	}
	l.readStructures(tree)
	l.packages = cargo.Packages(tree, files)
	for _, p := range l.packages {
		l.packageAt[p.Dir] = p
	}
	l.findCrates()
	l.gatherNames()
	l.planBuilds()
	for _, b := range l.builds {
		inputs = append(inputs, b.String())
	}
	l.inputs = fact.Hash(slices.Concat(inputs, l.swappedInputs())...)
	l.digest(tree)
	l.listProjects(tree)
	return l
}

// isCopy reports whether a file is in a vendored dependency, or in cargo's output.
func isCopy(tree lang.Tree, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if tree.Has(dir+"/.cargo-checksum.json") || path.Base(dir) == "target" && tree.Has(path.Join(dir, "..", cargo.ManifestName)) {
			return true
		}
	}
	return false
}

// scan returns a file's tokens, and whether it is plain UTF-8.
func scan(tree lang.Tree, file string) (stream *token.Stream, isPlain bool) {
	data, _ := tree.Read(file) // the index reports a file that can't be read
	text := config.DecodeText(data)
	return token.Scan(string(text)), len(text) == len(data) && utf8.Valid(data)
}

func (l *layout) readStructures(tree lang.Tree) {
	var mu sync.Mutex
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for file, s := range l.sources {
		workers.Go(func() error {
			stream, isPlain := scan(tree, file)
			if !isPlain {
				mu.Lock()
				l.misread = append(l.misread, file)
				mu.Unlock()
			}
			s.Structure = extract.Outline(stream, cfg.Find(stream))
			return nil
		})
	}
	_ = workers.Wait() // none fails
}

// gatherNames finds the aliases, and the macros that declare what they are given.
// Macros are told apart by name alone, so one whose definitions disagree is left out.
func (l *layout) gatherNames() {
	l.declarers, l.aliases = map[string]extract.Declarer{}, map[string]bool{}
	disputed := map[string]bool{}
	for _, s := range l.sources {
		for _, name := range s.Aliases {
			l.aliases[name] = true
		}
		for name, declarer := range s.Declarers {
			if other, ok := l.declarers[name]; ok && other != declarer {
				disputed[name] = true
			}
			l.declarers[name] = declarer
		}
	}
	maps.DeleteFunc(l.declarers, func(name string, _ extract.Declarer) bool { return disputed[name] })
}

func (l *layout) digest(tree lang.Tree) {
	told := map[scope][]string{}
	var buildCode []string
	for _, c := range l.crates {
		told[c.scope()] = append(told[c.scope()], c.Root)
	}
	for _, file := range slices.Sorted(maps.Keys(l.sources)) {
		if l.sources[file].runsInBuild() {
			stream, _ := scan(tree, file)
			buildCode = append(buildCode, extract.Digest(stream, nil))
		}
	}
	shared := append([]string{l.inputs, strconv.FormatBool(l.sharesSources())}, l.switches...)
	l.digests = map[scope]string{
		inPackages: fact.Hash(slices.Concat(shared, told[inPackages])...)[:8],
		loose:      fact.Hash(slices.Concat(shared, told[inPackages], told[loose])...)[:8],
	}
	l.buildCode = fact.Hash(buildCode...)[:8]
}

func (s *source) runsInBuild() bool {
	return slices.ContainsFunc(s.crates, func(c *crate) bool { return c.runsInBuild })
}

func (l *layout) Projects() []lang.Project { return l.projects }

func (l *layout) Place(file string) (fact.Place, bool) {
	s := l.sources[file]
	if s == nil {
		return fact.Place{}, false
	}
	first := s.crates[0]
	setting := extract.Setting{
		When: s.when, Test: first.Kind == cargo.Test || first.Kind == cargo.Bench,
		RunsInBuild: s.runsInBuild(), Declarers: map[string]extract.Declarer{},
	}
	for _, c := range s.crates {
		setting.Crates = append(setting.Crates, c.key())
		setting.Unlinked = setting.Unlinked || c.pkg.Name == "" || c.pkg.Trouble != "" || c.isLoose
		for used := range c.reach {
			if used != c {
				setting.Uses = append(setting.Uses, used.key())
			}
		}
	}
	slices.Sort(setting.Uses)
	setting.Uses = slices.Compact(setting.Uses)
	for _, when := range s.conditions() {
		if len(l.buildsOf(when)) == 0 {
			setting.Unbuilt = append(setting.Unbuilt, when)
		}
	}
	for _, name := range s.Macros {
		if declarer, ok := l.declarers[name]; ok {
			setting.Declarers[name] = declarer
		}
	}
	for _, name := range s.Qualifiers {
		if l.aliases[name] {
			setting.Aliases = append(setting.Aliases, name)
		}
	}
	inputs := fact.Hash(l.inputs, strconv.FormatBool(first.hasGeneratedCode))
	return fact.Place{Project: first.pkg.Dir, Container: s.container, Inputs: inputs, Detail: setting.Detail()}, true
}

func (l *layout) Extract(f *fact.File) { extract.File(f) }
