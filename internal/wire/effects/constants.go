package effects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// Reader reads the code of files, each once. It is not safe for concurrent use.
type Reader struct {
	facts    lang.Facts
	language func(name string) lang.Language
	read     map[string]*lang.Code
}

// NewReader returns a reader that finds a file's language with the given function.
func NewReader(facts lang.Facts, language func(name string) lang.Language) *Reader {
	return &Reader{facts, language, map[string]*lang.Code{}}
}

// Code returns a file's code. It is empty if the language is no [lang.CodeReader].
func (r *Reader) Code(f *fact.File) *lang.Code {
	if r.read[f.Path] == nil {
		if reader, ok := r.language(f.Language).(lang.CodeReader); ok {
			r.read[f.Path] = reader.ReadCode(f)
		} else {
			r.read[f.Path] = lang.NewCode()
		}
	}
	return r.read[f.Path]
}

// mostHops bounds the names and calls through which a value is followed.
const mostHops = 5

// Constants returns the texts that an expression is made from: literals, also
// through constants, local variables, lists and the arguments of calls. In a
// concatenation, a part that is not constant stands in braces: "{base}/items".
// A variable counts as what it was last given above its use, whatever branch that is in.
func (r *Reader) Constants(f *fact.File, expression fact.Span) []string {
	return r.constants(f, expression, mostHops)
}

func (r *Reader) constants(f *fact.File, e fact.Span, hops int) []string {
	code := r.Code(f)
	if text, ok := code.Texts[e]; ok {
		return []string{text}
	}
	if parts := code.Parts[e]; len(parts) == 1 && parts[0] != e {
		return r.constants(f, parts[0], hops)
	} else if len(parts) > 1 {
		return r.concatenation(f, parts, hops)
	}
	if hops == 0 || e.Empty() {
		return nil
	}
	if call := code.CallOf(e); call != nil {
		return r.ofCall(f, call, hops-1)
	}
	var texts []string
	for _, item := range code.Lists[e] {
		texts = append(texts, r.constants(f, item, hops-1)...)
	}
	if pathPattern.MatchString(f.Text(e)) {
		return r.ofName(f, e, hops-1)
	}
	return texts
}

var (
	pathPattern = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(?:(?:\.|::)[\pL_$][\pL\pN_$]*)*$`)
	sqlPattern  = regexp.MustCompile(`(?is)^[\s(]*(?:--[^\n]*\n\s*)*(?:select|insert|update|delete|with|create|alter|drop|replace|merge|pragma|begin|commit|rollback|truncate|vacuum|analyze|explain|call|set|show)\b`)
)

func (r *Reader) concatenation(f *fact.File, parts []fact.Span, hops int) []string {
	joined, isKnown := "", false
	for _, part := range parts {
		// The arguments of a call say little of the text that it returns.
		if texts := r.constants(f, part, hops); len(texts) == 1 && r.Code(f).CallOf(part) == nil {
			joined, isKnown = joined+texts[0], true
		} else {
			joined += "{" + f.Text(part) + "}"
		}
	}
	if !isKnown {
		return nil
	}
	return []string{joined}
}

// ofCall returns the constants of a call's chain of receivers, and then of its arguments.
func (r *Reader) ofCall(f *fact.File, call *lang.Call, hops int) []string {
	var texts []string
	if !pathPattern.MatchString(f.Text(call.Receiver)) {
		texts = r.constants(f, call.Receiver, hops+1)
	}
	args := call.Args
	if name := f.Text(call.Name); name == "Sprintf" || name == "format" {
		args = args[:min(len(args), 1)]
	} else if name == "expect" || name == "context" || name == "header" {
		args = nil
	}
	for _, arg := range args {
		texts = append(texts, r.constants(f, arg, hops)...)
	}
	return texts
}

// ofName follows a name to the local variable or the constant that it means.
func (r *Reader) ofName(f *fact.File, name fact.Span, hops int) []string {
	from, to := f.SitesIn(name)
	if from == to || f.Sites[to-1].End != name.End {
		return r.ofLocal(f, name, hops)
	}
	for _, t := range r.facts.Meaning(f, &f.Sites[to-1]).Targets {
		sym := r.facts.Symbol(t.ID)
		if sym.File == nil {
			// Of a dependency's constant, such as http.MethodPost, the name says enough.
			if method, ok := strings.CutPrefix(sym.Name, "Method"); ok {
				return []string{strings.ToUpper(method)}
			}
			continue
		}
		for _, b := range r.Code(sym.File).Bindings {
			if b.Name == sym.NameSpan {
				return r.constants(sym.File, b.Value, hops)
			}
		}
	}
	return nil
}

func (r *Reader) ofLocal(f *fact.File, name fact.Span, hops int) []string {
	function, suffix := lang.DeclOf(f, f.Owner(name.Start)).Span, ""
	for _, b := range slices.Backward(r.Code(f).Bindings) {
		if b.Value.End > name.Start || !function.Covers(b.Name) || f.Text(b.Name) != f.Text(name) {
			continue
		}
		if b.Appends {
			suffix = " …"
			continue
		}
		texts := r.constants(f, b.Value, hops)
		if len(texts) == 1 {
			texts[0] += suffix
		}
		return texts
	}
	return nil
}

// Detail returns what a call's constant arguments say of its effect: the SQL, the
// URL, the path or the command line. It is empty if none is constant.
func (r *Reader) Detail(kind Kind, use lang.Use) string {
	call := r.Code(use.File).CallAt(use.Site)
	if call == nil {
		return ""
	}
	texts := r.ofCall(use.File, call, mostHops)
	switch i := slices.IndexFunc(texts, IsSQL); {
	case kind == DB && i >= 0:
		texts = texts[i : i+1]
	case kind == HTTP:
		texts = slices.DeleteFunc(texts, func(text string) bool { return !requestPattern.MatchString(text) })
	case kind == File && len(call.Args) > 0:
		texts = r.Constants(use.File, call.Args[0]) // the rest is content or options
	}
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

// requestPattern matches a method, or what may be a URL or its path.
var requestPattern = regexp.MustCompile(`^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$|^(?:https?:|/|[$%{].*/)`)

// IsSQL reports whether a text starts as a statement of SQL does.
func IsSQL(text string) bool { return sqlPattern.MatchString(text) }
