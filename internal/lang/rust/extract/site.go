package extract

import (
	"strconv"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
)

// Form is how a site is written, which bounds what it can mean.
type Form fact.SiteFlags

// The forms of sites.
const (
	Path       Form = iota * Form(fact.Private) // name, a::name
	MethodCall                                  // x.name()
	FieldUse                                    // x.name, T { name: x }
	MacroCall                                   // name!(), #[name]
	Derive                                      // #[derive(Name)]
	// Unparsed is a name among tokens that only a macro can make sense of.
	Unparsed

	formBits = 7 * fact.Private
	// InMacro flags a site in the arguments of a macro that is not the standard
	// library's, or of an attribute.
	InMacro = 8 * fact.Private
	// The bits above that hold one more than a call's number of arguments.
	argumentsUnit = 16 * fact.Private
	mostArguments = 15
)

// FormOf returns how a site is written.
func FormOf(s *fact.Site) Form { return Form(s.Flags & formBits) }

// Arguments returns how many arguments a call has in its parentheses, if that is known.
func Arguments(s *fact.Site) (n int, known bool) {
	n = int(s.Flags / argumentsUnit)
	return n - 1, n > 0
}

// InTemplate is why a name in a macro's definition is not resolved.
const InTemplate = "a name in the body of a macro has a meaning only where the macro is called; read these lines"

// use is how a name is used.
type use struct {
	role fact.Role
	form Form
	// arguments is one more than their number, or 0.
	arguments int
	inPattern bool
}

var (
	asType  = use{role: fact.RoleType}
	asValue = use{role: fact.RoleValue}
)

// site records the use of the name at a token. Sites with the same key, unless it
// is empty, mean the same anywhere in one module.
func (x *extractor) site(i int, u use, key string) {
	if x.outline || x.Kind(i) != token.Word || x.Text(i-1) == "$" || x.declared[i] {
		return
	}
	s := fact.Site{Span: x.Span(i), Name: x.Name(i), Role: u.role, Flags: fact.SiteFlags(u.form)}
	if u.arguments <= mostArguments && (!x.template || !x.repeats(i)) {
		s.Flags |= fact.SiteFlags(u.arguments) * argumentsUnit
	}
	if before := x.Text(i - 1); before == "." || before == "::" {
		s.Flags |= fact.Member
	}
	if x.opaque {
		s.Flags |= InMacro
	}
	switch {
	case x.template:
		s.Flags |= fact.Fixed
		s.Meaning = fact.Meaning{State: fact.Undecided, Why: InTemplate}
	case key != "" && !x.opaque && x.scope.lookup("*", false) == unbound:
		key = x.container + " " + string(x.regions.At(s.Start)) + " " + key
		if x.sames[key] == "" {
			x.sames[key] = x.samePrefix + strconv.FormatInt(int64(len(x.sames)), 36)
		}
		s.Same = x.sames[key]
	}
	x.file.Sites = append(x.file.Sites, s)
}

// repeats reports whether the arguments after the name at i may stand for any
// number of them, as in f($($x),*).
func (x *extractor) repeats(i int) bool {
	open := i + 1
	if x.Text(open) == "::" {
		open = x.SkipAngles(open + 1)
	}
	for j := range x.Level(x.Inside(open)) {
		if x.Text(j) == "$" && x.Text(j+1) == "(" {
			return true
		}
	}
	return false
}
