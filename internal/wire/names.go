package wire

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// resolved returns the value of what the compiler says that a name or member means.
func (a *analysis) resolved(e *expr.Expr) *value {
	for _, t := range a.meaning(e) {
		return a.symbol(a.Symbol(t.ID))
	}
	return nothing
}

// symbol returns the value of a declaration.
func (a *analysis) symbol(sym lang.Symbol) *value {
	if sym.File == nil {
		_, container, _ := sym.ID.Split()
		return &value{kind: foreign, module: container, name: sym.Name, of: &value{kind: foreign, module: container, name: ownerName(sym.ID)}, id: sym.ID}
	}
	v := nothing
	if file := a.exprs(sym.File.Path); file == nil {
		return nothing
	} else if declared := file.Declared[sym.NameSpan.Start]; declared != nil && sym.Kind == fact.Field && sym.Owner != "" {
		if owner := a.symbol(a.Symbol(sym.Owner)); owner.kind == class {
			v = a.field(a.instanceOf(owner), declared)
		} else {
			v = a.variable(declared, operand{})
		}
	} else if declared != nil {
		v = a.variable(declared, operand{})
	} else if exported := file.Exports[sym.Name]; exported != nil {
		v = a.eval(operand{Expr: exported})
	}
	return v.with(func(v *value) { v.id = sym.ID })
}

// ownerName returns the name of the type that a symbol is a member of, or [self].
func ownerName(id fact.ID) string {
	if segments := id.Segments(); len(segments) > 1 {
		name, _, _ := strings.Cut(segments[len(segments)-2], "<")
		return name
	}
	return self
}

// global returns the value of a name that its file does not declare.
func (a *analysis) global(e *expr.Expr) *value {
	language, container := e.File.Language, a.Entry(e.File.Path).Place.Container
	if found := a.Declared(fact.NewID(language, container, e.Text)); len(found) > 0 && found[0].Kind != fact.Module {
		return a.symbol(found[0])
	}
	if a.importers[language][e.Text] != nil && a.isLibrary(language, e.Text) && strings.HasPrefix(e.File.Source[e.End:], "::") {
		return &value{kind: foreign, module: e.Text, name: self}
	}
	// Only a name that the repository declares is worth a question.
	if len(a.Named(e.Text)) > 0 {
		if v := a.resolved(e); v.kind != unknown && v.kind != foreign {
			return v
		}
		for _, glob := range e.File.Passed {
			if v := a.guess(e, glob.Module, e.Text); v != nil {
				return v
			}
		}
	}
	return &value{kind: foreign, name: e.Text}
}

// importOf returns the value of an import, by where its specifier leads.
func (a *analysis) importOf(e *expr.Expr) *value {
	whole := &value{kind: foreign, module: e.Module, name: self}
	if file := a.fileOf(e); file != nil {
		whole = &value{kind: module, file: file}
		if exported := file.Exports[expr.Default]; e.Text == "" && exported != nil && strings.Contains(file.Source, "module.exports") {
			return a.eval(operand{Expr: exported})
		}
	}
	if e.Text == "" || e.Text == expr.Default && whole.kind == foreign {
		return whole
	}
	if inner := a.located(e.File, e.Module, e.Text); inner != nil {
		// A package may bind the name of one of its modules to something else.
		if whole.kind == module {
			if v := a.member(whole, e.Text, e); v.kind != unknown {
				return v
			}
		}
		return &value{kind: module, file: inner}
	}
	if whole.kind == foreign && !a.isLibrary(e.File.Language, e.Module) {
		if v := a.guess(e, e.Module, e.Text); v != nil {
			return v
		}
	}
	return a.member(whole, e.Text, e)
}

// located returns the file of a module, or of a module inside it, in a language that says where to look.
func (a *analysis) located(from *expr.File, module, name string) *expr.File {
	if from.Locate == nil || a.isLibrary(from.Language, module) {
		return nil
	}
	for _, file := range from.Locate(module, name) {
		if a.Entry(file) != nil {
			return a.exprs(file)
		}
	}
	return nil
}

// fileOf returns the file that a relative specifier names, or the only one that an alias can.
func (a *analysis) fileOf(e *expr.Expr) *expr.File {
	if e.File.Locate != nil {
		return a.located(e.File, e.Module, "")
	}
	wanted, isRelative := stem(path.Join(path.Dir(e.File.Path), e.Module)), strings.HasPrefix(e.Module, ".")
	if !isRelative {
		alias, rest, _ := strings.Cut(e.Module, "/")
		if wanted = "/" + stem(rest); !slices.Contains([]string{"@", "~", "#", "src", "$lib"}, alias) {
			return nil
		}
	}
	found := slices.DeleteFunc(slices.Clone(a.stems[path.Base(wanted)]), func(file string) bool {
		if isRelative {
			return stem(file) != wanted
		}
		return !strings.HasSuffix("/"+stem(file), wanted) || a.Entry(file).Place.Project != a.Entry(e.File.Path).Place.Project
	})
	if isRelative && wanted == "." {
		found = slices.DeleteFunc(slices.Clone(a.stems["index"]), func(file string) bool { return path.Dir(file) != "." })
	}
	if len(found) == 0 || len(found) > 1 && !isRelative {
		return nil
	}
	return a.exprs(found[0])
}

// guess returns the one top-level declaration that a name in a package or a path of modules can be, or nil.
func (a *analysis) guess(use *expr.Expr, module, name string) *value {
	language, here := use.File.Language, a.Entry(use.File.Path).Place.Container
	if found := a.Declared(fact.NewID(language, module, name)); len(found) > 0 {
		return a.symbol(found[0])
	}
	if language != "rust" {
		return nil
	}
	crate, _, _ := strings.Cut(here, "::")
	up := func(container string) string { return container[:max(strings.LastIndex(container, "::"), 0)] }
	first, rest, _ := strings.Cut(module, "::")
	start := map[string]string{"crate": crate, "self": here, "super": up(here)}[first]
	for _, container := range []string{strings.TrimSuffix(start+"::"+rest, "::"), here + "::" + module} {
		if found := a.Declared(fact.NewID(language, container, name)); len(found) > 0 && found[0].Kind != fact.Module {
			return a.symbol(found[0])
		}
	}
	return nil
}

// everywhere returns the values that an operand has for all callers of its function.
func (a *analysis) everywhere(o operand) *value {
	if o.env != nil && o.env.binding(o.In) != nil {
		return a.eval(o)
	}
	var values []*value
	a.explore(o.Expr, func(s *site, isLast bool) *need {
		v := a.eval(s.call)
		for _, option := range v.options() {
			if n := cmp.Or(option.needs, option.parts.need()); n != nil && !isLast {
				return n
			}
		}
		values = append(values, v)
		return nil
	})
	return oneOf(values)
}
