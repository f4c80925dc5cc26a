package rust

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// file is the outline of a source file: what it takes to mark functions and to
// place rustc's spans. Ranges are of token indexes, both ends included.
type file struct {
	path, text string
	tokens     tokens
	lineStarts []int
	functions  []*function
	blocks     []*block
	// types are the names of its structs, enums and unions.
	types []string
	// macros are the bodies of macro_rules!, and conditional what a cfg attribute covers.
	macros, conditional [][2]int
	// compiled marks the tokens at which some span of MIR starts.
	compiled map[int]bool
}

type function struct {
	file *file
	// first is the token after the attributes.
	first, name, last int
	owner             *block
	// scope is the bracket that it is declared in.
	scope      int
	deprecated bool
}

// block is an impl or a trait.
type block struct {
	isTrait bool
	// self is the type of an impl, or the name of a trait. trait is what an impl implements.
	self, trait typeTree
	parameters  []string
	methods     map[string][]*function
}

func outline(path, text string) *file {
	f := &file{path: path, text: text, tokens: tokenize(text), lineStarts: []int{0}, compiled: map[int]bool{}}
	for i := range len(text) {
		if text[i] == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
	}
	f.items(0, len(f.tokens), nil)
	return f
}

var qualifiers = []string{"pub", "const", "async", "unsafe", "safe", "extern", "default", "auto"}

// items reads the tokens from i up to end, which are inside one pair of brackets.
func (f *file) items(i, end int, owner *block) {
	ts, scope := f.tokens, i
	first, deprecated := i, false
	for i < end {
		word, next := ts.at(i), ts.skip(i)
		startsItem := slices.Contains([]string{"", "{", "}", ";", "]"}, ts.at(first-1))
		switch {
		case word == "#" && ts.at(i+1) == "[":
			next = ts.skip(i + 1)
			deprecated = deprecated || ts.at(i+2) == "deprecated"
			if ts.at(i+2) == "cfg" {
				f.conditional = append(f.conditional, [2]int{next, f.endOfItem(next, end)})
			}
			i, first = next, next
			continue
		case slices.Contains(qualifiers, word) || word == "(" && ts.at(i-1) == "pub" || ts.at(i-1) == "extern" && word[0] == '"':
			i = next
			continue
		case word == "macro_rules" && ts.at(i+1) == "!" && i+3 < end:
			next = ts.skip(i + 3)
			f.macros = append(f.macros, [2]int{i, next - 1})
		case word == "fn" && startsItem && isWord(ts.at(i+1)):
			body := min(ts.find(i, "{", ";"), end-1)
			next = ts.skip(body)
			fn := &function{file: f, first: first, name: i + 1, last: next - 1, owner: owner, scope: scope, deprecated: deprecated}
			f.functions = append(f.functions, fn)
			if owner != nil {
				owner.methods[fn.ownName()] = append(owner.methods[fn.ownName()], fn)
			}
			f.items(body+1, next-1, nil)
		case (word == "impl" || word == "trait") && startsItem:
			body := min(ts.find(i, "{", ";"), end-1)
			next = ts.skip(body)
			b := ts.block(i, body)
			f.blocks = append(f.blocks, b)
			f.items(body+1, next-1, b)
		case word == "struct" || word == "enum" || word == "union":
			f.types = append(f.types, ts.at(i+1))
		default:
			f.items(i+1, next-1, nil)
		}
		i, first, deprecated = next, next, false
	}
}

// endOfItem returns the last token of the item, statement or arm that starts at i.
func (f *file) endOfItem(i, end int) int {
	ts, angles := f.tokens, 0
	for ; i < end; i = ts.skip(i) {
		switch word := ts.at(i); {
		case word == "<" || word == "where":
			angles++
		case word == ">" && angles > 0:
			angles--
		case word == ";", word == "," && angles == 0, word == "{" && ts.at(ts.skip(i)) != "else":
			return ts.skip(i) - 1
		}
	}
	return end - 1
}

func (ts tokens) block(keyword, body int) *block {
	b := &block{isTrait: ts.at(keyword) == "trait", methods: map[string][]*function{}}
	i := keyword + 1
	if b.isTrait {
		b.self.name = ts.at(i)
		return b
	}
	if ts.at(i) == "<" {
		end := ts.skipAngles(i)
		for ; i < end-1; i = ts[:end-1].find(i+1, ",") {
			if ts.at(i+1) == "const" {
				i++
			}
			b.parameters = append(b.parameters, ts.at(i+1))
		}
		i = end
	}
	header := ts[:ts[:body].find(i, "where")]
	if divide := header.find(i, "for"); divide < len(header) {
		b.trait, i = ts.typeTree(i, divide), divide+1
	}
	b.self = ts.typeTree(i, len(header))
	return b
}

func (fn *function) ownName() string { return strings.TrimPrefix(fn.file.tokens.at(fn.name), "r#") }

func (fn *function) implementsTrait() bool { return fn.owner != nil && fn.owner.trait.name != "" }

const notePrefix = "sextant-bench "

// marked returns the text with a deprecation on every function that can take
// one. The note is the function's file and number. No line moves.
func (f *file) marked() string {
	var text strings.Builder
	done := 0
	for n, fn := range f.functions {
		if !fn.deprecated && !fn.implementsTrait() {
			start := f.tokens[fn.first].start
			fmt.Fprintf(&text, `%s#[deprecated(note = r#"%s%d %s"#)] `, f.text[done:start], notePrefix, n, f.path)
			done = start
		}
	}
	return text.String() + f.text[done:]
}

// tokenAt returns the first token at or after a line and column, as rustc counts them.
func (f *file) tokenAt(line, column int) int {
	if line < 1 || line > len(f.lineStarts) {
		return len(f.tokens)
	}
	offset := f.lineStarts[line-1]
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(f.text[offset:])
		offset += size
	}
	return f.tokens.from(offset)
}

// column returns a token's column, in characters from 1.
func (f *file) column(i int) int {
	return utf8.RuneCountInString(f.text[f.lineStarts[f.tokens[i].line-1]:f.tokens[i].start]) + 1
}

// around returns the innermost function that holds the token, or nil.
func (f *file) around(i int) *function {
	for _, fn := range slices.Backward(f.functions) {
		if fn.name < i && i <= fn.last {
			return fn
		}
	}
	return nil
}
