package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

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
