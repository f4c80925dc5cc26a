package extract

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/rust/cfg"
	"github.com/sextant-nav/sextant/internal/lang/rust/token"
	"github.com/sextant-nav/sextant/internal/lexical"
)

// Structure is what a file says that bears on the places of files, its own
// included. It is read from tokens alone, so that a whole tree's is cheap.
type Structure struct {
	Modules []Module
	// Conditions are those of the file's regions, sorted.
	Conditions []cfg.Condition
	// Declarers are the macros defined here that declare what they are given.
	Declarers map[string]Declarer
	// Macros are the names of the macros called outside functions, sorted.
	Macros []string
	// Imports are the names that are imported under a condition.
	Imports []ConditionalImport
	// Aliases are the names that the file gives to types, and Qualifiers the names
	// of types before "::" in its macros' definitions. Both are sorted.
	Aliases, Qualifiers []string
	// Generates is set when a procedural macro or a build script adds items to the file.
	Generates bool
}

// Module is a mod item without a body, or an include of a source file.
type Module struct {
	// Within are the inline modules around it, outermost first.
	Within []Module
	// Name is empty for an include.
	Name string
	// Path is what a path attribute or an include names.
	Path string
	When cfg.Condition
}

// ConditionalImport is a name that a use item brings in under a condition.
type ConditionalImport struct {
	Name, Path string
	When       cfg.Condition
}

// Declarer describes a macro that declares an item named by one of its arguments.
type Declarer struct {
	Argument int `json:",omitempty"`
	Kind     fact.Kind
	Test     bool `json:",omitempty"`
}

// Hash returns a digest of the structure.
func (s *Structure) Hash() string {
	text, _ := json.Marshal(s) // plain data
	return fact.Hash(string(text))
}

type outliner struct {
	*token.Stream
	regions cfg.Regions
	Structure
}

// Outline returns the structure of a file.
func Outline(s *token.Stream, regions cfg.Regions) *Structure {
	o := outliner{Stream: s, regions: regions}
	for _, r := range regions {
		o.Conditions = append(o.Conditions, r.When)
	}
	var within []Module
	var ends []int // of those modules
	for i, bodyEnd := 0, 0; i < s.Len(); i++ {
		for len(ends) > 0 && ends[len(ends)-1] <= i {
			within, ends = within[:len(ends)-1], ends[:len(ends)-1]
		}
		if content, inner, ok := s.Attribute(i); ok && !inner {
			o.Generates = o.Generates || generates(s, content, isMacroSubject(s, content), 0)
		}
		o.Generates = o.Generates || s.Text(i) == `"OUT_DIR"`
		if s.Kind(i) != token.Word {
			continue
		}
		switch text := s.Text(i); {
		case text == "fn" && i >= bodyEnd && s.IsName(i+1):
			bodyEnd = s.Skip(s.Find(token.Range{From: i, To: s.Len()}, "{", ";"))
		case text == "mod" && s.IsName(i+1) && s.Text(i+2) == "{":
			within, ends = append(within, o.modules(i, nil)[0]), append(ends, s.Partner(i+2))
		case text == "mod" && s.IsName(i+1) && s.Text(i+2) == ";":
			o.Modules = append(o.Modules, o.modules(i, slices.Clone(within))...)
		case text == "include" && s.IsMacroCall(i) && s.Kind(i+3) == token.String:
			o.Modules = append(o.Modules, Module{Within: slices.Clone(within), Path: s.Unquoted(i + 3), When: o.when(i)})
		case text == "macro_rules" && s.IsName(i+2):
			o.declarer(s.Text(i+2), s.Inside(i+3))
			for j := i; j < s.Skip(i+3); j++ {
				if s.Text(j+1) == "::" && lexical.IsCapitalized(s.Text(j)) {
					o.Qualifiers = append(o.Qualifiers, s.Text(j))
				}
			}
		case (text == "type" || text == "as" && s.Text(i+2) != ">" && s.Text(i+2) != "<") && lexical.IsCapitalized(s.Text(i+1)):
			o.Aliases = append(o.Aliases, s.Text(i+1))
		case text == "use" && i >= bodyEnd && o.when(i) != "":
			o.imports(i)
		case i >= bodyEnd && s.IsMacroCall(i) && !plainMacros[text]:
			o.Macros = append(o.Macros, text)
			o.Generates = o.Generates || strings.HasPrefix(text, "include_") && text != "include_str" && text != "include_bytes"
		}
	}
	slices.Sort(o.Conditions)
	o.Conditions = slices.Compact(o.Conditions)
	for _, names := range []*[]string{&o.Macros, &o.Aliases, &o.Qualifiers} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return &o.Structure
}

func (o *outliner) when(i int) cfg.Condition { return o.regions.At(o.Span(i).Start) }

// modules returns the mod item at i once for each path that it can have.
func (o *outliner) modules(i int, within []Module) (modules []Module) {
	m := Module{Within: within, Name: o.Name(i + 1), When: o.when(i)}
	attributes, _ := o.AttributesBefore(o.ItemStart(i))
	for _, attribute := range attributes {
		if o.Text(attribute.From) == "path" {
			m.Path = o.Unquoted(attribute.From + 2)
		}
		if o.Text(attribute.From) != "cfg_attr" {
			continue
		}
		parts := o.Split(o.Inside(attribute.From + 1))
		for _, part := range parts[min(1, len(parts)):] {
			if o.Text(part.From) == "path" {
				when := cfg.Read(o.Stream, parts[0])
				modules = append(modules, Module{Within: within, Name: m.Name, Path: o.Unquoted(part.From + 2), When: m.When.And(when)})
				m.When = m.When.And(when.Not())
			}
		}
	}
	return append(modules, m)
}

func (o *outliner) imports(use int) {
	r := token.Range{From: use + 1, To: o.Find(token.Range{From: use, To: o.Len()}, ";")}
	for i := r.From; i < r.To; i++ {
		if next := o.Text(i + 1); o.IsName(i) && next != "::" && next != "as" {
			o.Imports = append(o.Imports, ConditionalImport{o.Name(i), o.Join(r), o.when(use)})
		}
	}
}

// declarer notes a macro if one of its rules declares an item that an argument names.
func (o *outliner) declarer(name string, rules token.Range) {
	for arrow := range o.Level(rules) {
		if o.Text(arrow) != "=>" || o.Kind(arrow-1) != token.Close {
			continue
		}
		arguments, body := o.Split(o.Inside(o.Partner(arrow-1))), o.Inside(arrow+1)
		for i := range o.Level(body) {
			kind := declaringWords[o.Text(i)]
			if kind == "" || o.Text(i+1) != "$" {
				continue
			}
			n := slices.IndexFunc(arguments, func(a token.Range) bool { return o.Text(a.From) == "$" && o.Text(a.From+1) == o.Text(i+2) })
			if n < 0 {
				continue
			}
			attributes, _ := o.AttributesBefore(o.Find(body, "pub", "async", o.Text(i)))
			isTest := slices.ContainsFunc(attributes, func(a token.Range) bool { return testAttributes[o.Text(a.To-1)] })
			if o.Declarers == nil {
				o.Declarers = map[string]Declarer{}
			}
			o.Declarers[name] = Declarer{n, kind, isTest}
			return
		}
	}
}
