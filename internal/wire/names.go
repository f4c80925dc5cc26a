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

// memberAt returns the value of x.name. The compiler is asked only where syntax does not tell.
func (a *analysis) memberAt(o operand) *value {
	whole := a.eval(operand{o.X, o.env})
	var values []*value
	for _, option := range whole.options() {
		values = append(values, a.member(option, o.Text, o.Expr))
	}
	v := values[0]
	if len(values) > 1 {
		v = oneOf(values)
	}
	if v.kind != unknown && (v.kind != foreign || v.module != "" && a.isLibrary(o.File.Language, v.module)) || len(a.Named(o.Text)) == 0 {
		return v
	}
	if v.needs != nil && v.needs.item != nil {
		return v
	}
	resolved := a.resolved(o.Expr)
	if resolved.kind == foreign || resolved == nothing {
		return v
	}
	return resolved.with(func(r *value) {
		r.needs = cmp.Or(r.needs, v.needs)
	})
}

// member returns a member of a value, for a use of it.
func (a *analysis) member(whole *value, name string, use *expr.Expr) *value {
	switch whole.kind {
	case text:
		switch {
		case whole.isQueue:
			return whole
		case whole.module != "" && name == "Path":
			return textOf() // it is in the URL's text already
		case whole.module != "":
			return &value{kind: foreign, module: whole.module, name: name, of: whole}
		}
	case module:
		return a.export(whole.file, name, map[*expr.File]bool{})
	case object:
		if o, ok := a.property(whole, name); ok {
			return a.eval(o)
		}
		if whole.of != nil {
			return a.memberOfType(whole, whole.of, name, use, 0)
		}
	case instance:
		return a.memberOfType(whole, whole.of, name, use, 0)
	case class:
		return a.memberOfType(a.instanceOf(whole), whole, name, use, 0)
	case foreign:
		return a.foreignMember(whole, name, use)
	case function:
		return nothing
	}
	return &value{needs: whole.needs}
}

func (a *analysis) foreignMember(whole *value, name string, use *expr.Expr) *value {
	if whole.name == "env" && name == strings.ToUpper(name) {
		return textOf(part{text: name, isHole: true, isVariable: true})
	}
	if !a.isLibrary(use.File.Language, whole.module) || whole.module == "" {
		// It may be a package or a module of the repository.
		if v := a.guess(use, whole.path(), name); v != nil {
			return v
		}
	}
	return &value{kind: foreign, module: whole.module, name: name, of: whole, needs: whole.needs, service: whole.service}
}

// path returns the names by which a dependency's value was reached.
func (v *value) path() string {
	prefix := v.module
	if v.of != nil {
		prefix = v.of.path()
	}
	if v.name == self {
		return prefix
	}
	return strings.TrimPrefix(prefix+"::"+v.name, "::")
}

func (a *analysis) export(file *expr.File, name string, seen map[*expr.File]bool) *value {
	if e := file.Exports[name]; e != nil {
		return a.eval(operand{Expr: e})
	}
	seen[file] = true
	if main := file.Exports[expr.Default]; main != nil {
		if v := a.member(a.eval(operand{Expr: main}).best(), name, main); v.kind != unknown && v.kind != foreign {
			return v
		}
	}
	for _, passed := range file.Passed {
		if next := a.fileOf(passed); next != nil && !seen[next] {
			if v := a.export(next, name, seen); v != nothing {
				return v
			}
		}
	}
	if name == expr.Default {
		return &value{kind: module, file: file}
	}
	return nothing
}

// property returns what an object literal gives a key.
func (a *analysis) property(v *value, key string) (operand, bool) {
	e := v.source
	if e.Op == expr.List && v.of != nil && v.of.kind == class {
		// The values are those of the fields, in their order.
		members, before := v.of.source.Class.Members, 0
		for _, m := range members {
			if members[key] != nil && m.At < members[key].At {
				before++
			}
		}
		if members[key] != nil && before < len(e.Args) {
			return operand{e.Args[before], v.env}, true
		}
	}
	for i, k := range slices.Backward(e.Keys) {
		if k == key {
			return operand{e.Args[i], v.env}, true
		}
		if k == "" && !a.listing[e] {
			a.listing[e] = true
			o, ok := operand{}, false
			if spread := a.eval(operand{e.Args[i], v.env}).best(); spread.kind == object {
				o, ok = a.property(spread, key)
			}
			if delete(a.listing, e); ok {
				return o, true
			}
		}
	}
	return operand{}, false
}

// memberOfType returns a field or method that an object has through its type or a base of that.
func (a *analysis) memberOfType(whole, typ *value, name string, use *expr.Expr, depth int) *value {
	if typ.kind == foreign {
		made := typ.with(func(t *value) { t.identity = whole.identity })
		if whole.kind == object {
			made.made = []operand{{whole.source, whole.env}}
		}
		return a.foreignMember(made, name, use)
	}
	if typ.kind != class || depth > mostFrames {
		return &value{needs: whole.needs}
	}
	c := typ.source.Class
	declared, id := c.Members[name], fact.ID("")
	for _, sym := range a.Named(name) {
		if ownerName(sym.ID) == c.Name && a.isBeside(sym, c) && a.exprs(sym.File.Path) != nil {
			declared, id = cmp.Or(declared, a.exprs(sym.File.Path).Declared[sym.NameSpan.Start]), cmp.Or(id, sym.ID)
		}
	}
	if declared != nil {
		return a.field(whole, declared).with(func(v *value) { v.id = cmp.Or(id, v.id) })
	}
	for _, base := range c.Bases {
		if v := a.memberOfType(whole, a.eval(operand{Expr: base}).best(), name, use, depth+1); v.kind != unknown || v.id != "" {
			return v
		}
	}
	if whole.kind == instance && len(c.File.Stores[name]) > 0 {
		return a.field(whole, &expr.Var{Name: name, Param: expr.NoParam})
	}
	return &value{needs: whole.needs}
}

// isBeside reports whether a member is declared where those of a type can be.
func (a *analysis) isBeside(sym lang.Symbol, c *expr.Class) bool {
	there := a.Entry(c.File.Path)
	if sym.File.Language != "rust" || len(a.Named(c.Name)) > 1 {
		return sym.File.Place.Container == there.Place.Container
	}
	return sym.File.Place.Project == there.Place.Project
}

// field returns a member's own value or else what any code stores in it, for an object of its type.
func (a *analysis) field(whole *value, declared *expr.Var) *value {
	var values []*value
	for _, w := range declared.Writes {
		if w.Value.Op == expr.Function {
			return &value{kind: function, source: w.Value, of: whole}
		}
		values = append(values, a.everywhere(operand{w.Value, whole.env}))
	}
	if typ := whole.of; typ != nil && typ.kind == class && !a.reading[declared.Name] {
		a.reading[declared.Name] = true
		defer delete(a.reading, declared.Name)
		c := typ.source.Class
		for _, file := range append(a.spelling(c.File.Language, declared.Name), c.File.Path) {
			if !a.mayStore(file, c, declared.Name) {
				continue
			}
			for _, store := range a.exprs(file).Stores[declared.Name] {
				holder := a.eval(operand{Expr: store.Object}).best()
				isOther := whole.kind == object && store.Object.Op == expr.Object
				if holder.of != nil && holder.of.source == typ.source && !isOther {
					values = append(values, a.everywhere(operand{store.Value, whole.env}))
				}
			}
		}
	}
	if values == nil && isZeroText(whole, declared) {
		return textOf()
	}
	if isShared(values) {
		values = nil
	}
	v := a.typed(oneOf(values), declared.Type, declared)
	if v.kind == unknown || v.kind == foreign && v.module == "" {
		v = v.with(func(v *value) { v.needs = whole.needs })
	}
	return v
}

// isZeroText reports whether a field is a Go string that a literal leaves out. The
// literal must be written as an argument, since a variable's may be filled by reflection.
func isZeroText(whole *value, declared *expr.Var) bool {
	if whole.kind != object || whole.source.File.Language != "go" || declared.Type == nil || declared.Type.Text != "string" {
		return false
	}
	return slices.ContainsFunc(whole.source.File.Calls, func(call *expr.Expr) bool {
		return call.Op == expr.Call && slices.Contains(call.Args, whole.source)
	})
}

// mayStore reports whether a file is worth parsing for what it stores in a type's field.
func (a *analysis) mayStore(file string, c *expr.Class, name string) bool {
	f := a.File(file)
	isNear := f.Place.Container == a.Entry(c.File.Path).Place.Container || strings.Contains(f.Source, c.Name)
	return isNear && a.exprs(file) != nil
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
