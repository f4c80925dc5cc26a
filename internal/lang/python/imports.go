package python

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
)

// This file follows imports through the tree's own modules. Pyright would take
// one of the bindings of a name that a try or an if chooses; here it means all.

// namespace indexes a file's names.
type namespace struct {
	hash string
	// decls gives the first declaration of each ID.
	decls map[fact.ID]int
	// imports gives the top-level import sites by the names that they bind, and origins all by what they import.
	imports map[string][]int
	origins map[extract.Origin][]int
}

func (l *layout) namespace(f *fact.File) *namespace {
	if cached, ok := l.namespaces.Load(f.Path); ok && cached.(*namespace).hash == f.Hash {
		return cached.(*namespace)
	}
	n := &namespace{hash: f.Hash, decls: make(map[fact.ID]int, len(f.Decls)), imports: map[string][]int{}, origins: map[extract.Origin][]int{}}
	for i := range slices.Backward(f.Decls) {
		n.decls[f.Decls[i].ID] = i
	}
	for i := range f.Sites {
		if s := &f.Sites[i]; isImport(s) {
			b := extract.BindingOf(s)
			if n.origins[b.Origins[0]] = append(n.origins[b.Origins[0]], i); s.In == fact.TopLevel {
				n.imports[b.As] = append(n.imports[b.As], i)
			}
		}
	}
	if f.Hash != "" { // a file outside the index has none
		l.namespaces.Store(f.Path, n)
	}
	return n
}

// isImport reports whether a site is an item of an import statement.
func isImport(s *fact.Site) bool { return s.Role == fact.RoleImport && extract.BindingOf(s).As != "" }

// declaration returns the first declaration of an ID in a file, if it has one.
func (l *layout) declaration(f *fact.File, id fact.ID) []lang.Symbol {
	if i, ok := l.namespace(f).decls[id]; ok {
		return []lang.Symbol{lang.DeclOf(f, i)}
	}
	return nil
}

func (l *layout) declaredIn(f *fact.File, id fact.ID) lang.Symbol {
	return append(l.declaration(f, id), lang.ExternalSymbol(id))[0]
}

// bound returns all that a name is bound to in its file.
func (r *reading) bound(f *fact.File, s *fact.Site) meant {
	b := extract.BindingOf(s)
	if isImport(s) {
		return r.imported(f, s, b.Origins[0])
	}
	var m meant
	if b.Declared != "" {
		m.symbols = r.declaration(f, b.Declared)
	}
	for _, origin := range b.Origins {
		// An import in code that pyright takes for unreachable has no answer, where another may.
		one := meant{unsure: true}
		for _, i := range r.namespace(f).origins[origin] {
			if one = r.site(f, &f.Sites[i]); !one.unsure {
				break
			}
		}
		m.add(one)
	}
	return m
}

// imported returns what an item of an import statement means.
func (r *reading) imported(f *fact.File, s *fact.Site, origin extract.Origin) meant {
	stem, found := r.set.Find(f.Path, origin.Module)
	switch {
	case origin.Name == "" && found:
		return meant{modules: []string{stem}}
	case origin.Name == "":
		return meant{unsure: true}
	case found:
		if m := r.offered(f, stem, origin.Name); !m.empty() {
			return m
		}
	}
	return r.orOutside(r.ask(f, s), origin)
}

// orOutside names what is not installed by the way in which it is imported.
func (r *reading) orOutside(m meant, origin extract.Origin) meant {
	if m.unsure && m.empty() && r.set.IsOutside(origin.Module, origin.Name) {
		return meant{symbols: []lang.Symbol{lang.ExternalSymbol(fact.NewID(extract.Language, origin.Module, origin.Name))}}
	}
	return m
}

// offered returns what one of the tree's modules binds a name to, for a file that
// uses it. It is empty where only the compiler can tell, as after an import of all names.
func (r *reading) offered(user *fact.File, stem, name string) (m meant) {
	file, starred := r.set.File(stem), false
	for _, source := range slices.Compact([]string{strings.TrimSuffix(file, "i"), file}) { // with a stub, its source too
		if f := r.in.File(source); f != nil {
			m.add(r.topLevel(f, name))
			starred = starred || r.mayStar(f, name, map[string]bool{})
		}
	}
	// A submodule counts only for a file that is resolved again when it goes.
	if inner := path.Join(stem, name); m.empty() && !starred && r.set.Has(inner) &&
		slices.ContainsFunc(extract.Provided(inner+".py"), func(key string) bool { return slices.Contains(user.Needs, key) }) {
		return meant{modules: []string{inner}}
	}
	return m
}

// mayStar reports whether one of a file's imports of all names may bring a given one.
func (r *reading) mayStar(f *fact.File, name string, seen map[string]bool) bool {
	seen[f.Path] = true
	return slices.ContainsFunc(r.namespace(f).imports[extract.Star], func(i int) bool {
		stem, _ := r.set.Find(f.Path, extract.BindingOf(&f.Sites[i]).Origins[0].Module)
		from := r.in.File(r.set.File(stem))
		return from == nil || !seen[from.Path] && (len(r.namespace(from).imports[name]) > 0 ||
			r.declaration(from, fact.NewID(extract.Language, from.Place.Container, name)) != nil || r.mayStar(from, name, seen))
	})
}

// topLevel returns what a file declares or imports under a name.
func (r *reading) topLevel(f *fact.File, name string) meant {
	m := meant{symbols: r.declaration(f, fact.NewID(extract.Language, f.Place.Container, name))}
	for _, i := range r.namespace(f).imports[name] {
		if s := &f.Sites[i]; !r.isFollowing(f, s) {
			m.add(r.site(f, s))
		}
	}
	return m
}

// member returns what a site means whose receiver is a site too.
func (r *reading) member(f *fact.File, s *fact.Site) meant {
	if m, ok := r.managed(f, s); ok {
		return m
	}
	root, names := before(f, s), []string{s.Name}
	for ; root.Is(extract.Chained); root = before(f, root) {
		names = slices.Insert(names, 0, root.Name)
	}
	origins := extract.BindingOf(root).Origins
	if len(origins) == 0 {
		return r.ask(f, s)
	}
	unaided := &reading{layout: r.layout, in: r.in, following: slices.Clip(r.following)}
	if receiver := unaided.site(f, before(f, s)); !unaided.asked && len(receiver.symbols) == 0 && !receiver.unsure {
		var m meant
		for _, stem := range receiver.modules {
			m.add(r.offered(f, stem, s.Name))
		}
		if !m.empty() {
			return m
		}
	}
	// Any other member could be of an object that the library was handed, as flask.g's are.
	m, origin := r.ask(f, s), origins[0]
	if isType := s.Role == fact.RoleExtends || s.Role == fact.RoleType; len(origins) == 1 && (isType || origin.Name == "" && len(names) == 1) {
		module := strings.Join(slices.Concat([]string{origin.Dotted()}, names[:len(names)-1]), ".")
		return r.orOutside(m, extract.Origin{Module: module, Name: s.Name})
	}
	return m
}

// unalias returns what the aliases among some symbols rename.
func (r *reading) unalias(symbols []lang.Symbol) []lang.Symbol {
	symbols = lang.Distinct(symbols)
	given := len(symbols)
	for i := 0; i < len(symbols); i++ {
		if sym := symbols[i]; sym.IsIndexed() && sym.Is(fact.Alias) {
			if from, to := sym.File.SitesIn(sym.Span); from < to {
				symbols = lang.Distinct(append(symbols, r.site(sym.File, &sym.File.Sites[to-1]).symbols...))
			}
		}
	}
	return symbols[given:]
}

// fixture finds one as pytest does: in the test's class, its module, and then each conftest.py above it.
func (r *reading) fixture(f *fact.File, s *fact.Site) meant {
	asker := lang.DeclOf(f, s.In)
	provides := func(sym lang.Symbol) bool {
		// A fixture that asks for its own name gets the one that it overrides.
		return sym.ID != asker.ID && extract.ParseShape(sym.Shape).Fixture == s.Name
	}
	if class := classAround(f, s.Start); isClass(class) {
		for _, base := range r.linearization(class) {
			if own := r.own(base, s.Name); slices.ContainsFunc(own, provides) {
				return meant{symbols: own}
			}
		}
	}
	for _, file := range append([]string{f.Path}, extract.Conftests(f.Path)...) {
		holder := r.in.File(file)
		if holder == nil {
			continue
		}
		candidates := r.topLevel(holder, s.Name).symbols
		for _, rename := range holder.Renames {
			if rename.To == s.Name {
				candidates = append(candidates, r.topLevel(holder, rename.From).symbols...)
			}
		}
		if i := slices.IndexFunc(candidates, provides); i >= 0 {
			return meant{symbols: candidates[i : i+1]}
		}
	}
	return meant{unsure: true}
}
