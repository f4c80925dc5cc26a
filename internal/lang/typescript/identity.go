package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
)

// The users of a package see its declaration files, one for each source or bundled
// into a few, or only its exported names if it is not installed. A declaration keeps
// its name path through all that, so the name path joins them, and the file settles
// it between namesakes.

var _ lang.Distributor = (*language)(nil)

func (*language) ManifestName() string { return packageJSON }

func (*language) Package(text []byte) lang.Package {
	manifest, _ := parseManifest(text) // Requirements reports it
	name, _ := manifest["name"].(string)
	version, _ := manifest["version"].(string)
	return lang.Package{Name: name, Version: version, Key: name}
}

// Required sees through an alias such as "npm:other@1".
func (*language) Required(r lang.Requirement) string {
	name, isAlias := strings.CutPrefix(r.Version, "npm:")
	if !isAlias {
		return r.Name
	}
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		return name[:at]
	}
	return name
}

func (*language) Identify(facts lang.Facts, sym lang.Symbol, in lang.Package) lang.Identity {
	identity := lang.Identity{ID: sym.ID}
	pkg := packageOf(sym.ID)
	if in.Name != "" && in.Name != pkg {
		return identity
	}
	identity.Prefix, identity.Aliases = pkg, offered(facts, sym)
	_, _, namePath := sym.ID.Split()
	for _, other := range lang.Distinct(facts.Named(sym.Name)) {
		_, _, otherPath := other.ID.Split()
		// A declaration file that people write describes its namesake.
		if other.ID != sym.ID && otherPath == namePath && packageOf(other.ID) == pkg && isReachable(other) &&
			project.IsDeclaration(other.File.Path) == project.IsDeclaration(sym.File.Path) {
			identity.Rivals = slices.Concat(identity.Rivals, []fact.ID{other.ID}, offered(facts, other))
		}
	}
	return identity
}

func packageOf(id fact.ID) string {
	_, container, _ := id.Split()
	pkg, _ := project.SplitSpecifier(container)
	return pkg
}

// isReachable is also true of what is not exported but may be the type of what is.
func isReachable(sym lang.Symbol) bool {
	return !sym.IsTest() && !sym.Is(fact.Local) && (sym.Is(fact.Exported) || sym.Kind.IsType() || sym.Parent != fact.TopLevel)
}

// export is a name that a file offers.
type export struct {
	file *fact.File
	name string
}

// offered returns an ID of the symbol for each file of its package that exports it,
// or its outermost owner, under the name that it has there.
func offered(facts lang.Facts, sym lang.Symbol) []fact.ID {
	_, container, namePath := sym.ID.Split()
	first := fact.SplitNamePath(namePath)[0]
	outermost := facts.Symbol(fact.ID(extract.Language + " " + container + " " + first))
	exports := []export{{sym.File, outermost.Name}}
	for _, r := range sym.File.Renames {
		if r.Exported && r.From == outermost.Name && r.To == extract.Default {
			exports = append(exports, export{sym.File, r.To})
		}
	}
	for _, use := range facts.Uses(outermost, fact.RoleImport) {
		if name := offeredAs(use); name != "" {
			exports = append(exports, export{use.File, name})
		}
	}
	var ids []fact.ID
	for i := 0; i < len(exports); i++ {
		e := exports[i]
		id := fact.NewID(extract.Language, e.file.Place.Container, extract.Segment(e.name)+namePath[len(first):])
		if packageOf(id) != packageOf(sym.ID) || slices.Contains(ids, id) {
			continue
		}
		if ids = append(ids, id); e.name != extract.Default {
			for _, barrel := range exportingAll(facts, e.file) {
				exports = append(exports, export{barrel, e.name})
			}
		}
	}
	return slices.DeleteFunc(ids, func(id fact.ID) bool { return id == sym.ID })
}

var defaultExport = regexp.MustCompile(`^export\s*(default\b|=)`)

// offeredAs returns the name under which a site exports what it means, or "".
func offeredAs(use lang.Use) string {
	const longest = 4096
	before := use.File.Source[max(0, use.Start-longest):use.Start]
	keywords := statementStart.FindAllStringIndex(before, -1)
	if len(keywords) == 0 {
		return ""
	}
	switch statement := before[keywords[len(keywords)-1][0]:]; {
	case !strings.HasPrefix(statement, "export"):
		return ""
	case defaultExport.MatchString(statement):
		return extract.Default
	}
	if m := alias.FindStringSubmatch(use.File.Source[use.End:]); m != nil {
		return m[1]
	}
	return use.Name
}

// exportingAll returns the files that have an "export *" of a file, by a relative path.
func exportingAll(facts lang.Facts, f *fact.File) []*fact.File {
	var barrels []*fact.File
	for _, key := range f.Provides {
		for _, other := range facts.Needing(key) {
			for n, i := range other.Imports {
				stem := project.Stem(path.Join(path.Dir(other.Path), i.Module))
				if (stem == project.Stem(f.Path) || path.Join(stem, "index") == project.Stem(f.Path)) && exportsAll.MatchString(statementOf(other, n)) {
					barrels = append(barrels, other)
				}
			}
		}
	}
	return barrels
}

// renumbered matches the first name of a path if a bundler changed it to keep it from a namesake.
var renumbered = regexp.MustCompile(`^([\w$]+?)(?:\$|_)\d+\b`)

func (*language) Recognize(seen fact.ID, of lang.Identity) lang.Likeness {
	language, container, namePath := seen.Split()
	pkg, file := project.SplitSpecifier(container)
	if language != extract.Language || pkg != of.Prefix {
		return lang.Unlike
	}
	if rest, ok := strings.CutPrefix(namePath, "_default"); ok && (rest == "" || rest[0] == '.') {
		namePath = extract.Default + rest // as the compiler declares an exported expression
	}
	module := project.ModuleName(file)
	_, _, declaredPath := of.ID.Split()
	own, rival := nearest(append(of.Aliases[:len(of.Aliases):len(of.Aliases)], of.ID), module, namePath), nearest(of.Rivals, module, namePath)
	switch {
	case own == otherName && len(of.Rivals) > 0 && renumbered.ReplaceAllString(namePath, "$1") == declaredPath:
		return lang.Alike
	case own == otherName, own < rival, own == otherModule && namePath != declaredPath:
		return lang.Unlike
	case own == rival, own == otherModule && (!project.IsSource(file) || strings.HasPrefix(namePath+".", extract.Default+".")):
		return lang.Alike
	}
	return lang.Same
}

// How near an ID comes to a module and a name path.
const (
	otherName = iota
	otherModule
	sameModule
)

func nearest(ids []fact.ID, module, namePath string) int {
	best := otherName
	for _, id := range ids {
		_, container, own := id.Split()
		if _, file := project.SplitSpecifier(container); own == namePath && project.ModuleName(file) == module {
			return sameModule
		} else if own == namePath {
			best = otherModule
		}
	}
	return best
}
