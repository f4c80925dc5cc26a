package rust

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/rust/extract"
)

// The reasons for which a site is undecided, besides a server's troubles.
const (
	inNoCrate  = "this file is in no crate; add a mod item or a target for it, or exclude it in sextant.toml"
	unresolved = "rust-analyzer cannot resolve a name here; check that the code compiles, or read these lines"
	unindexed  = "the SCIP index does not resolve a name here; run `sextant index` to ask rust-analyzer"
)

func (l *layout) Interpret(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, landings []lang.Landing) (lang.Verdict, error) {
	fromIndex := session.Client() == nil
	if len(landings) == 0 {
		why := l.whyNowhere(session, f)
		if fromIndex && why == unresolved {
			why = unindexed
		}
		return lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: why}, Provisional: fromIndex}, nil
	}
	if fromIndex {
		return l.interpretIndex(session, lang.Use{Site: s, File: f}, landings), nil
	}
	v := lang.Verdict{Meaning: fact.Meaning{State: fact.Resolved}}
	if s.Name == "Self" {
		var err error
		if landings, err = selfType(ctx, session, landings); err != nil {
			return v, err
		}
	}
	var abstract lang.Symbol
	for _, landing := range declaredFirst(landings) {
		target, d := l.target(session, s, landing)
		if target.ID == "" {
			continue
		}
		v.Targets = append(v.Targets, target)
		if d != nil && d.Is(fact.Abstract) && d.Kind == fact.Method {
			abstract = lang.Symbol{Decl: d, File: landing.File}
		}
	}
	v.Targets = append(v.Targets, passedThrough(s, v.Targets)...)
	if abstract.Decl == nil {
		if trouble := troubleOf(session, f); trouble == noDependencies && isBlanketConversion(v.Targets) {
			v.Meaning = fact.Meaning{State: fact.Undecided, Why: trouble}
		}
		return v, nil
	}
	var err error
	v.Exact, err = l.onConcreteType(ctx, session, f, s, abstract)
	return v, err
}

func (l *layout) whyNowhere(session lang.Session, f *fact.File) string {
	if file := l.sources[f.Path]; file != nil && file.crates[0].isLoose && file.crates[0].pkg.Name != "" {
		return inNoCrate
	}
	return cmp.Or(troubleOf(session, f), unresolved)
}

// selfType follows Self, which lands on the type as an impl block spells it.
func selfType(ctx context.Context, session lang.Session, landings []lang.Landing) ([]lang.Landing, error) {
	for _, landing := range landings {
		if landing.File == nil || landing.Foreign {
			continue
		}
		if i := landing.File.Around(landing.Span.Start); i != fact.TopLevel && landing.File.Decls[i].Kind == fact.Impl {
			return session.Definition(ctx, landing.File, landing.File.Decls[i].NameSpan.Start)
		}
	}
	return landings, nil
}

// declaredAt returns the declaration whose name a landing is on, or nil.
func declaredAt(landing lang.Landing) *fact.Decl {
	if landing.File == nil {
		return nil
	}
	d := landing.File.DeclaredAt(landing.Span.Start)
	if d == nil || d.Kind == fact.Impl || d.NameSpan.End < landing.Span.End {
		return nil
	}
	return d
}

// declaredFirst returns the landings on declarations, or all if there are none.
// An item that a macro makes comes with the place of the macro's call too.
func declaredFirst(landings []lang.Landing) []lang.Landing {
	if len(landings) == 1 {
		return landings
	}
	declared := slices.DeleteFunc(slices.Clone(landings), func(l lang.Landing) bool { return declaredAt(l) == nil })
	if len(declared) == 0 {
		return landings[:1]
	}
	return declared
}

// target returns the symbol at a landing, with its declaration if it has one. Its
// ID is empty for what is local.
func (l *layout) target(in lang.Declarations, s *fact.Site, landing lang.Landing) (fact.Target, *fact.Decl) {
	f := landing.File
	if f == nil {
		return fact.Target{}, nil
	}
	if d := declaredAt(landing); d != nil {
		return landing.Target(d), d
	}
	text := f.Text(landing.Span)
	if landing.Span.Start == 0 && (text == "" || len(strings.TrimSpace(text)) >= len(strings.TrimSpace(f.Source))) {
		return moduleTarget(in, landing), nil
	}
	return madeByMacro(s, landing), nil
}

// moduleTarget returns the mod item of a module that is a file, if it is no crate.
func moduleTarget(in lang.Declarations, landing lang.Landing) fact.Target {
	container := landing.File.Place.Container
	last := strings.LastIndex(container, "::")
	if last < 0 {
		return fact.Target{}
	}
	id := fact.NewID(extract.Language, container[:last], container[last+2:])
	// A function and a macro of its name come before it.
	for n := 1; n <= 3 && !landing.Foreign; n++ {
		for _, sym := range in.Declared(id.Nth(n)) {
			if sym.Kind == fact.Module {
				return fact.Target{ID: sym.ID, Path: sym.File.Path}
			}
		}
	}
	return fact.Target{ID: id}
}

// madeByMacro returns a target for an item that syntax does not show, such as one
// that a derive adds. It is named after the place of the macro's call, and has no
// path, since no file declares it. A landing in a function is on a local.
func madeByMacro(s *fact.Site, landing lang.Landing) fact.Target {
	f := landing.File
	id := fact.NewID(extract.Language, f.Place.Container, s.Name)
	if i := f.Around(landing.Span.Start); i != fact.TopLevel {
		switch around := &f.Decls[i]; around.Kind {
		case fact.Module:
			_, container, path := around.ID.Split()
			id = fact.NewID(extract.Language, container+"::"+path, s.Name)
		case fact.Struct, fact.Enum, fact.Impl, fact.Trait, fact.Macro:
			id = around.ID + fact.ID("::"+s.Name)
		default:
			return fact.Target{}
		}
	}
	return fact.Target{ID: id}
}

// conversions are the standard methods that only pass a call on to another, on
// which the server lands.
var conversions = map[string]struct {
	reaches string
	id      fact.ID
}{
	"into":      {"from", "rust core::convert <T as Into<U>>::into"},
	"try_into":  {"try_from", "rust core::convert <T as TryInto<U>>::try_into"},
	"to_string": {"fmt", "rust alloc::string <T as ToString>::to_string"},
	"parse":     {"from_str", "rust core::str str::parse"},
}

// passedThrough returns the standard method that a site names, if it landed beyond it.
func passedThrough(s *fact.Site, targets []fact.Target) []fact.Target {
	if c, ok := conversions[s.Name]; ok && len(targets) > 0 && extract.FormOf(s) == extract.MethodCall && targets[0].ID.Name() == c.reaches {
		return []fact.Target{{ID: c.id}}
	}
	return nil
}

// isBlanketConversion reports whether the server could not see beyond into or try_into.
func isBlanketConversion(targets []fact.Target) bool {
	return len(targets) == 1 && (targets[0].ID == conversions["into"].id || targets[0].ID == conversions["try_into"].id)
}
