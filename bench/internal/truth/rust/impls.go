package rust

import (
	"slices"
	"strings"
)

// typeTree is a type or trait without its modules and lifetimes. That is enough
// to tell which impl a call in MIR means, or to tell that it can't be told.
type typeTree struct {
	name      string
	arguments []typeTree
}

func (ts tokens) typeTree(i, end int) typeTree {
	switch word := ts.at(i); {
	case i >= end:
		return typeTree{}
	case word == "&" || word == "*":
		for i++; ts.at(i) == "mut" || ts.at(i) == "const" || strings.HasPrefix(ts.at(i), "'"); i++ {
			if isWord(ts.at(i)) {
				word += ts.at(i)
			}
		}
		return typeTree{word, []typeTree{ts.typeTree(i, end)}}
	case word == "(" || word == "[":
		return typeTree{word, ts.typeList(i+1, ts[i].closer)}
	case word == "dyn" || word == "impl" || word == "<" || word == "{":
		return typeTree{name: word}
	}
	var t typeTree
	for i < end {
		switch word := ts.at(i); {
		case word == "<":
			next := ts.skipAngles(i)
			t.arguments, i = ts.typeList(i+1, next-1), next
			continue
		case word != "::":
			t = typeTree{name: word}
		}
		i = ts.skip(i)
	}
	return t
}

func (ts tokens) typeList(i, end int) []typeTree {
	var list []typeTree
	for i < end {
		next := ts[:end].find(i, ",", ";")
		if !strings.HasPrefix(ts.at(i), "'") {
			list = append(list, ts.typeTree(i, next))
		}
		i = next + 1
	}
	return list
}

// fits reports whether t is an instance of a type written in the impl's header.
// Arguments that only one side spells are defaults.
func (b *block) fits(written, t typeTree) bool {
	if slices.Contains(b.parameters, written.name) || written.name == "_" || written.name == "Self" {
		return true
	}
	for i := range min(len(written.arguments), len(t.arguments)) {
		if !b.fits(written.arguments[i], t.arguments[i]) {
			return false
		}
	}
	return written.name == t.name
}

// traitCall is "<self as trait>::name", as MIR prints it.
type traitCall struct {
	self, trait typeTree
	// selfPath is the type with its modules.
	selfPath []string
}

func parseTraitCall(path tokens) (traitCall, bool) {
	if path.at(0) != "<" {
		return traitCall{}, false
	}
	end := path.skipAngles(0) - 1
	as := path[:end].find(1, "as")
	return traitCall{self: path.typeTree(1, as), trait: path.typeTree(as+1, end), selfPath: path.words(1, as)}, as < end
}

// words returns the segments of a path, without generic arguments.
func (ts tokens) words(i, end int) []string {
	var words []string
	for i < end {
		if ts.at(i) == "<" {
			i = ts.skipAngles(i)
			continue
		}
		if isWord(ts.at(i)) {
			words = append(words, ts.at(i))
		}
		i = ts.skip(i)
	}
	return words
}

// isDispatched reports whether the type leaves the impl open: a trait object,
// an opaque or associated type, or a type parameter.
func (c traitCall) isDispatched(declared map[string][]*file) bool {
	name := c.self.name
	if name == "dyn" || name == "impl" || name == "<" {
		return true
	}
	return len(c.selfPath) == 1 && isWord(name) && name != strings.ToLower(name) && declared[name] == nil
}
