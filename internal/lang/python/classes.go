package python

import (
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

// classAround returns the innermost class around an offset, or the file's top level.
func classAround(f *fact.File, offset int) lang.Symbol {
	i := f.Around(offset)
	for i != fact.TopLevel && !isClass(lang.DeclOf(f, i)) {
		i = f.Decls[i].Parent
	}
	return lang.DeclOf(f, i)
}

// own returns the member of that name which a class itself declares, if there is one.
func (l *layout) own(class lang.Symbol, name string) []lang.Symbol {
	id := class.ID + "." + fact.ID(name)
	if class.IsIndexed() {
		return l.declaration(class.File, id)
	}
	if class.File != nil {
		if i := slices.IndexFunc(class.File.Decls, func(d fact.Decl) bool { return d.ID == id }); i >= 0 {
			return []lang.Symbol{lang.DeclOf(class.File, i)}
		}
	}
	return nil
}

// constructors returns those of the tree's that run when some classes are called.
func (r *reading) constructors(classes []lang.Symbol) []lang.Symbol {
	var found []lang.Symbol
	for _, class := range classes {
		if class.Kind != fact.Class || !class.IsIndexed() {
			continue
		}
		class = r.sourceOf(class)
		order := []lang.Symbol{class}
		if !r.initializes(class) {
			order = r.linearization(class)
		}
		if last := slices.IndexFunc(order, r.initializes); last >= 0 {
			order = order[:last+1]
			found = append(found, r.own(order[last], "__init__")...)
		}
		if i := slices.IndexFunc(order, func(c lang.Symbol) bool { return r.own(c, "__new__") != nil }); i >= 0 {
			found = append(found, r.own(order[i], "__new__")...)
		}
	}
	return slices.DeleteFunc(found, func(sym lang.Symbol) bool { return !sym.IsIndexed() })
}

// initializes reports whether a class has an __init__ of its own, written or generated.
func (r *reading) initializes(class lang.Symbol) bool {
	return r.own(class, "__init__") != nil || extract.ParseShape(class.Shape).Generated
}

// linearization returns a class and its ancestors in the order in which Python
// looks for a member, as far as the tree's classes go.
func (r *reading) linearization(class lang.Symbol) []lang.Symbol {
	order := []lang.Symbol{class}
	if !class.IsIndexed() || slices.Contains(r.deriving, class.ID) {
		return order
	}
	r.deriving = append(r.deriving, class.ID)
	defer func() { r.deriving = r.deriving[:len(r.deriving)-1] }()
	var bases []lang.Symbol
	for _, s := range lang.HeritageSites(class) {
		named := r.site(class.File, s).symbols
		bases = append(bases, slices.DeleteFunc(append(named, r.unalias(named)...), func(sym lang.Symbol) bool {
			return !isClass(sym) && sym.Kind != fact.External
		})...)
	}
	var lists [][]lang.Symbol
	for _, base := range bases {
		lists = append(lists, r.linearization(base))
	}
	return lang.Distinct(append(order, merge(append(lists, bases))...))
}

// merge is the step of the C3 algorithm: it takes each class once none that is
// left must come before it. Where no order fits, it takes the first.
func merge(lists [][]lang.Symbol) []lang.Symbol {
	var merged []lang.Symbol
	for {
		if lists = slices.DeleteFunc(lists, func(list []lang.Symbol) bool { return len(list) == 0 }); len(lists) == 0 {
			return merged
		}
		isFree := func(list []lang.Symbol) bool {
			return !slices.ContainsFunc(lists, func(other []lang.Symbol) bool { return has(other[1:], list[0].ID) })
		}
		next := lists[max(slices.IndexFunc(lists, isFree), 0)][0]
		merged = append(merged, next)
		for i, list := range lists {
			if list[0].ID == next.ID {
				lists[i] = list[1:]
			}
		}
	}
}

func has(symbols []lang.Symbol, id fact.ID) bool {
	return slices.ContainsFunc(symbols, func(sym lang.Symbol) bool { return sym.ID == id })
}
