package extract

import (
	"path"
	"strconv"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// The flags of sites.
const (
	// Constructs is set for "new X" and "super(…)".
	Constructs = fact.Private << iota
	// Shorthand is the value in { name }, which declares a property too.
	Shorthand
	// Pattern is the property that a destructuring reads.
	Pattern
	// Contextual is the name of an object literal's method. It means the member
	// of the type that is expected of the literal.
	Contextual
	// Qualifier comes before a dot.
	Qualifier
	// Super is "super(…)" or "super.name".
	Super
	// Passes is the value in "exports.name = value" and the like: whoever uses
	// the name before it uses this.
	Passes
	// rooted is a member that is reached from an import by dots alone.
	rooted
)

// Qualifies reports whether a declaration, before a dot, only qualifies a name
// and is not itself used as a value.
func Qualifies(d *fact.Decl) bool { return d.Kind.IsType() || d.Kind == fact.Module }

// The names under which a module as a whole is imported.
const (
	// Default is also what "require" gives.
	Default     = "default"
	wholeModule = "*"
)

// Origin is where an imported name comes from.
type Origin struct {
	// Module is the specifier; a relative one starts with "./" and at the root.
	Module string
	// Name is what the module calls it, with the members that follow.
	Name string
	// form tells apart the ways to import, which the compiler may treat differently.
	form string
}

// OriginOf returns the import that a site is, or is reached from by dots alone.
func OriginOf(f *fact.File, s *fact.Site) (Origin, bool) {
	members := ""
	if s.Is(rooted) {
		i, _ := f.SitesIn(s.Span)
		for ; i > 0 && f.Sites[i].Is(rooted); i-- {
			members = "." + f.Sites[i].Name + members
		}
		s = &f.Sites[i]
	}
	parts := strings.Split(s.Same, "\x00")
	if len(parts) != 6 || parts[2] != "import" {
		return Origin{}, false
	}
	return Origin{Module: parts[3], Name: parts[4] + members}, true
}

// ID returns the ID of something in a module that is not installed.
func (o Origin) ID() fact.ID {
	segments := strings.Split(o.Name, ".")
	if len(segments) > 1 && segments[0] == Default {
		segments = segments[1:]
	}
	for i, s := range segments {
		segments[i] = Segment(s)
	}
	return fact.NewID(Language, strings.TrimPrefix(o.Module, "node:"), strings.Join(segments, "."))
}

// same returns a key for the sites that ask the same question. The place's
// detail tells apart the programs and packages of a project.
func (x *extractor) same(r *reference, parts ...string) string {
	if x.modules == nil || r.Role == fact.RoleExtends || r.Role == fact.RoleImplements {
		// What is stored for a base depends on the file that derives from it.
		parts[len(parts)-1] += " " + x.f.Path
	}
	variant := strconv.Itoa(int(r.Flags & (Constructs | Qualifier) / Constructs))
	return x.f.Place.Detail + "\x00" + variant + "\x00" + strings.Join(parts, "\x00")
}

func (x *extractor) sameImport(r *reference) string {
	module := r.origin.Module
	if strings.HasPrefix(module, ".") {
		module = "./" + path.Join(path.Dir(x.f.Path), module) + module[len(strings.TrimSuffix(module, "/")):]
	}
	return x.same(r, "import", module, r.origin.Name, r.origin.form+path.Ext(x.f.Path))
}

// DefaultOf returns a spelling for the default export of a file or a specifier.
// Unlike "default", which all modules share, it says whose export is meant.
func DefaultOf(module string) string {
	stem := project.Stem(strings.TrimSuffix(module, "/"))
	if path.Base(stem) == "index" {
		stem = path.Dir(stem)
	}
	return Default + " of " + path.Base(stem)
}

// Segment returns a name as a segment of an ID.
func Segment(name string) string {
	for i := range len(name) {
		if !lexical.IsScriptWordByte(name[i]) && (i > 0 || name[i] != '#') {
			return strconv.Quote(name)
		}
	}
	if name == "" {
		return `""`
	}
	return name
}

func (x *extractor) rename(from, to string, exported bool) {
	if from != to && from != "" && to != "" {
		x.f.Renames = append(x.f.Renames, fact.Rename{From: from, To: to, Exported: exported})
	}
}
