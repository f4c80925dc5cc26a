package rust

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

type collector struct {
	repo *repo.Repo
	// files are as rustc read them; originals have the true columns.
	files, originals map[string]*file
	uses             map[site]*use
	// crates holds the folder of each crate's root file; "" for a dependency.
	crates map[string]string
	// impls holds each trait's impls, by its name.
	impls map[string][]impl
	// declared holds the files that declare a type, by its name.
	declared map[string][]*file
}

type impl struct {
	*block
	file *file
}

// site is the token of a name that is called.
type site struct {
	file  *file
	token int
}

// use is what rustc said of a site, in all the targets that hold it.
type use struct {
	site
	// named are the functions that warnings name: several if tests compile a twin.
	named     []*function
	traitCall *traitCall
	recursive bool
}

// useEndingAt returns the use whose path ends there, or nil if that is no call.
func (c *collector) useEndingAt(f *file, line, column int) *use {
	ts, end := f.tokens, f.tokenAt(line, column)
	name := end - 1
	if ts.at(name) == ">" {
		for name >= 0 && ts.afterName(name) != end || name == end-1 {
			name--
		}
	}
	if !isWord(ts.at(name)) || !ts.isCalled(name) {
		return nil
	}
	s := site{f, name}
	if c.uses[s] == nil {
		c.uses[s] = &use{site: s}
	}
	return c.uses[s]
}

func (s site) name() string { return strings.TrimPrefix(s.file.tokens.at(s.token), "r#") }

// noteMIR takes the paths of the body that holds the call, and of the callee.
func (u *use) noteMIR(body, callee tokens) {
	words := callee.words(0, len(callee))
	if call, ok := parseTraitCall(callee); ok {
		if slices.Equal(words, []string{u.file.tokens.at(u.token)}) {
			u.traitCall = &call
		}
		return
	}
	if in := u.file.around(u.token); in != nil && !in.implementsTrait() && in.ownName() == u.name() {
		// A body's path has "<impl at ...>" where a callee's has the type.
		own := body.words(0, len(body))
		u.recursive = slices.Equal(words, own) ||
			in.owner != nil && len(own) > 0 && slices.Equal(words, slices.Insert(own, len(own)-1, in.owner.self.name))
	}
}

// forwarders are the standard library's functions that only call a trait's
// method. An index may show that call or not.
var forwarders = map[string]string{"into": "from", "try_into": "try_from", "parse": "from_str", "to_string": "fmt"}

func (c *collector) truth() *truth.Truth {
	t := &truth.Truth{OnlyFunctions: true}
	c.impls, c.declared = map[string][]impl{}, map[string][]*file{}
	for _, name := range slices.Sorted(maps.Keys(c.files)) {
		f := c.files[name]
		for _, b := range f.blocks {
			if f.isCompiledBlock(b) {
				c.impls[b.trait.name] = append(c.impls[b.trait.name], impl{b, f})
			}
		}
		for _, declared := range slices.Compact(slices.Sorted(slices.Values(f.types))) {
			c.declared[declared] = append(c.declared[declared], f)
		}
		c.addFile(t, f)
	}
	undecided := 0
	for _, u := range slices.SortedFunc(maps.Values(c.uses), func(a, b *use) int {
		return cmp.Or(cmp.Compare(a.file.path, b.file.path), a.token-b.token)
	}) {
		line := u.file.tokens[u.token].line
		blind := truth.Region{Path: u.file.path, From: line, To: line, Name: u.name()}
		callees, dispatch, decided := c.resolve(u)
		switch {
		case slices.ContainsFunc(u.file.macros, func(m [2]int) bool { return m[0] <= u.token && u.token <= m[1] }):
		case !decided:
			undecided++
			t.Blind = append(t.Blind, blind)
		case len(callees) > 0:
			call := truth.Call{Place: truth.Place{Path: u.file.path, Line: line}, Callee: callees[0].place(), Name: callees[0].ownName(), Dispatch: dispatch}
			if in := u.file.around(u.token); in != nil {
				call.In = in.place().Line
			}
			for _, other := range callees[1:] {
				if other != callees[0] {
					call.Or = append(call.Or, other.place())
				}
			}
			t.Calls = append(t.Calls, call)
		case forwarders[u.name()] != "":
			blind.Name = forwarders[u.name()]
			t.Blind = append(t.Blind, blind)
		}
	}
	t.LeftOut = []string{
		"callees other than functions written with `fn` outside `macro_rules!` (macros, tuple constructors, derived methods)",
		"calls in `macro_rules!` bodies, in documentation, and behind a `cfg` that the default features don't meet",
	}
	if undecided > 0 {
		t.LeftOut = append(t.LeftOut, fmt.Sprintf("%d trait calls that fit several impls or a blanket one", undecided))
	}
	return t
}

// isCompiledBlock is false for a block that a cfg attribute switched off.
func (f *file) isCompiledBlock(b *block) bool {
	for _, twins := range b.methods {
		if slices.ContainsFunc(twins, (*function).isCompiled) {
			return true
		}
	}
	return len(b.methods) == 0
}

func (fn *function) isCompiled() bool { return fn.file.isCompiled([2]int{fn.first, fn.last}) }

func (f *file) isCompiled(tokens [2]int) bool {
	for i := tokens[0]; i <= tokens[1]; i++ {
		if f.compiled[i] {
			return true
		}
	}
	return false
}

func (fn *function) place() truth.Place {
	return truth.Place{Path: fn.file.path, Line: fn.file.tokens[fn.name].line}
}

func (c *collector) addFile(t *truth.Truth, f *file) {
	if len(f.compiled) > 0 {
		t.Files = append(t.Files, f.path)
	}
	original := c.originals[f.path]
	twins := map[string][]truth.Place{}
	for n, fn := range original.functions {
		// Another deprecation hides the note, and a function that is switched off has no uses to warn of.
		if !fn.deprecated && (f.functions[n].isCompiled() || fn.owner != nil && fn.owner.isTrait) {
			t.Functions = append(t.Functions, truth.Function{Place: fn.place(), Column: original.column(fn.name), Name: fn.ownName()})
		}
		key := fmt.Sprint(fn.scope, fn.ownName())
		twins[key] = append(twins[key], fn.place())
	}
	for _, key := range slices.Sorted(maps.Keys(twins)) {
		if len(twins[key]) > 1 {
			t.Twins = append(t.Twins, twins[key])
		}
	}
	for _, r := range append(slices.DeleteFunc(f.conditional, f.isCompiled), f.macros...) {
		if r[0] <= r[1] {
			t.Blind = append(t.Blind, truth.Region{Path: f.path, From: f.tokens[r[0]].line, To: f.tokens[r[1]].line})
		}
	}
}

// resolve returns what a use calls; nothing if that is outside the repository.
func (c *collector) resolve(u *use) (callees []*function, dispatch string, decided bool) {
	named, in := u.named, u.file.around(u.token)
	if len(named) == 0 && in != nil && in.ownName() == u.name() {
		ownTrait := in.owner != nil && in.owner.isTrait && u.traitCall != nil && u.traitCall.trait.name == in.owner.self.name
		if u.recursive || ownTrait {
			named = []*function{in}
		}
	}
	if u.traitCall == nil {
		// Without MIR, as in code that can't be reached, a trait's method has no known receiver.
		return named, truth.Static, len(named) == 0 || named[0].owner == nil || !named[0].owner.isTrait
	}
	call := *u.traitCall
	if call.isDispatched(c.declared) {
		blanket := slices.ContainsFunc(c.impls[call.trait.name], func(i impl) bool {
			return slices.Contains(i.parameters, i.self.name) && i.methods[u.name()] != nil
		})
		return named, truth.Interface, !blanket
	}
	fitting, sure := c.fitting(call, u.file)
	switch {
	case !sure:
		return nil, "", false
	case len(fitting) == 0: // derived, written by a macro, or a dependency's
		return nil, "", len(named) == 0
	}
	if methods := fitting[0].methods[u.name()]; methods != nil {
		return methods, truth.Static, true
	}
	return named, truth.Static, true
}

// fitting returns the impls that the call can mean, and whether its type is
// told apart from the repository's others of that name.
func (c *collector) fitting(call traitCall, from *file) (fitting []impl, sure bool) {
	homes := c.homes(call, from)
	sure = true
	for _, i := range c.impls[call.trait.name] {
		// An impl beside a type of its name is that type's.
		beside := slices.Contains(i.file.types, i.self.name)
		if i.fits(i.self, call.self) && i.fits(i.trait, call.trait) && (!beside || slices.Contains(homes, i.file)) {
			fitting = append(fitting, i)
			sure = len(homes) <= 1
		}
	}
	return fitting, sure && len(fitting) <= 1
}

// homes returns the files that may declare the call's type; none for a dependency's.
func (c *collector) homes(call traitCall, from *file) []*file {
	crate, module := "", "" // a bare name is at the root of the calling crate
	if n := len(call.selfPath); n > 1 {
		crate, module = call.selfPath[0], call.selfPath[n-2]
	}
	folder, isCrate := c.crates[crate]
	if !isCrate {
		folder = c.folderOfCrate(from)
	} else if folder == "" {
		return nil
	}
	homes := c.declared[call.self.name]
	for _, elsewhere := range []func(*file) bool{
		func(f *file) bool { return c.folderOfCrate(f) != folder },
		func(f *file) bool { return f.module() != module },
	} {
		if own := slices.DeleteFunc(slices.Clone(homes), elsewhere); len(own) > 0 {
			homes = own
		}
	}
	return homes
}

// folderOfCrate returns the deepest of the crates' folders that holds the file.
func (c *collector) folderOfCrate(f *file) string {
	deepest := ""
	for _, folder := range c.crates {
		if len(folder) > len(deepest) && strings.HasPrefix(c.repo.Path(f.path), folder) {
			deepest = folder
		}
	}
	return deepest
}

// module returns the name that the file's module has by convention; "" for a crate's root.
func (f *file) module() string {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(f.path, ".rs"), "/mod"), "/")
	if name := parts[len(parts)-1]; name != "lib" && name != "main" {
		return name
	}
	return ""
}
