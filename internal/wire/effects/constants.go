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

var (
	pathPattern = regexp.MustCompile(`^[\pL_$][\pL\pN_$]*(?:(?:\.|::)[\pL_$][\pL\pN_$]*)*$`)
	sqlPattern  = regexp.MustCompile(`(?is)^[\s(]*(?:--[^\n]*\n\s*)*(?:select|insert|update|delete|with|create|alter|drop|replace|merge|pragma|begin|commit|rollback|truncate|vacuum|analyze|explain|call|set|show)\b`)
)

// The functions whose result follows from their arguments, by name.
var (
	// formatters return about their first argument.
	formatters = []string{"Sprintf", "format", "from", "Rebind", "sql"}
	// converters return their receiver in another type.
	converters = []string{"to_string", "to_owned", "as_str", "as_ref", "into", "clone", "trim"}
	// joiners put slashes between their arguments.
	joiners = []string{"filepath.Join", "path.Join", "url.JoinPath", "path.join", "path.resolve", "join", "Path::new"}
	// asides take texts that say nothing of the effect in whose chain they are.
	asides = []string{"expect", "context", "header", "bind", "env"}
)

// expression is a span of a file, and the hops that are left to follow it.
type expression struct {
	file *fact.File
	fact.Span
	hops int
}

func (e expression) at(span fact.Span) expression { return expression{e.file, span, e.hops} }

// Text returns the string that an expression is, as far as that is constant: a
// literal, also through constants, local variables and formatting. A part that is
// not constant stands in braces: "{base}/items". A variable counts as what it was
// last given above its use, whatever branch that is in.
func (r *Reader) Text(f *fact.File, span fact.Span) (string, bool) {
	return r.text(expression{f, span, mostHops})
}

func (r *Reader) text(e expression) (string, bool) {
	code := r.Code(e.file)
	if text, ok := code.Texts[e.Span]; ok {
		return text, true
	}
	if parts := code.Parts[e.Span]; len(parts) > 0 && !e.Empty() {
		return r.join(e, parts, "")
	}
	if call := code.CallOf(e.Span); call != nil {
		switch name := e.file.Text(call.Name); {
		case len(call.Args) > 0 && slices.Contains(formatters, name):
			return r.text(e.at(call.Args[0]))
		case slices.Contains(converters, name):
			return r.text(e.at(call.Receiver))
		case !call.Name.Empty() && slices.Contains(joiners, e.file.Source[call.Start:call.Name.End]):
			return r.join(e, call.Args, "/")
		}
	}
	value, suffix, ok := r.follow(e)
	if ok {
		text, ok := r.text(value)
		return text + suffix, ok
	}
	return suffix, suffix != ""
}

func (r *Reader) join(e expression, parts []fact.Span, separator string) (string, bool) {
	texts, isKnown := make([]string, len(parts)), false
	for i, part := range parts {
		text, ok := r.text(e.at(part))
		if texts[i], isKnown = text, isKnown || ok; !ok {
			texts[i] = "{" + e.file.Text(part) + "}"
		}
	}
	return strings.Join(texts, separator), isKnown
}

// follow returns the value of the constant or local variable that an expression
// names, and a mark for what is appended to it. For a dependency's constant it
// returns only the text, if its name gives that away.
func (r *Reader) follow(e expression) (value expression, suffix string, ok bool) {
	f := e.file
	if e.hops == 0 || !pathPattern.MatchString(f.Text(e.Span)) {
		return e, "", false
	}
	if from, to := f.SitesIn(e.Span); from < to && f.Sites[to-1].End == e.End {
		for _, t := range r.facts.Meaning(f, &f.Sites[to-1]).Targets {
			if method, ok := strings.CutPrefix(string(t.ID), "go net/http Method"); ok {
				return e, strings.ToUpper(method), false
			}
			if sym := r.facts.Symbol(t.ID); sym.File != nil {
				for _, b := range r.Code(sym.File).Bindings {
					if b.Name == sym.NameSpan {
						return expression{sym.File, b.Value, e.hops - 1}, "", true
					}
				}
			}
		}
	}
	function := lang.DeclOf(f, f.Owner(e.Start)).Span
	for _, b := range slices.Backward(r.Code(f).Bindings) {
		if b.Value.End > e.Start || !function.Covers(b.Name) || f.Text(b.Name) != f.Text(e.Span) {
			continue
		}
		if !b.Appends {
			return expression{f, b.Value, e.hops - 1}, suffix, true
		}
		suffix = " …"
	}
	return e, "", false
}

// constants returns the texts that went into an expression: through lists, and
// through the receivers and arguments of the calls that built it.
func (r *Reader) constants(e expression) []string {
	if text, ok := r.text(e); ok {
		return []string{text}
	}
	code := r.Code(e.file)
	inside := slices.Concat(code.Lists[e.Span], code.Parts[e.Span])
	if call := code.CallOf(e.Span); call != nil {
		return r.ofCall(e, call)
	} else if value, _, ok := r.follow(e); ok {
		return r.constants(value)
	}
	var texts []string
	for _, item := range inside {
		if !e.Empty() {
			texts = append(texts, r.constants(e.at(item))...)
		}
	}
	return texts
}

func (r *Reader) ofCall(e expression, call *lang.Call) []string {
	var texts []string
	// A receiver that is a variable was set up elsewhere: for all its calls, not this one.
	if !pathPattern.MatchString(e.file.Text(call.Receiver)) {
		texts = r.constants(e.at(call.Receiver))
	}
	for _, arg := range call.Args {
		if !slices.Contains(asides, e.file.Text(call.Name)) {
			texts = append(texts, r.constants(e.at(arg))...)
		}
	}
	return texts
}

// Detail returns what a call's constant arguments say of its effect: the SQL, the
// URL, the path or the command line. It is empty if none is constant.
func (r *Reader) Detail(kind Kind, use lang.Use) string {
	call := r.Code(use.File).CallAt(use.Site)
	if call == nil {
		return ""
	}
	texts := r.ofCall(expression{use.File, call.Span, mostHops}, call)
	switch i := slices.IndexFunc(texts, IsSQL); {
	case kind == DB && i >= 0:
		texts = texts[i : i+1]
	case kind == HTTP:
		texts = slices.DeleteFunc(texts, func(text string) bool { return !requestPattern.MatchString(text) })
		slices.SortStableFunc(texts, func(a, b string) int { return min(strings.Count(a, "/"), 1) - min(strings.Count(b, "/"), 1) })
	case kind == File:
		// What follows the path is content or options, and so is what an open file is given.
		if texts = nil; len(call.Args) > 0 && use.Name != "WriteString" {
			if path, ok := r.Text(use.File, call.Args[0]); ok {
				return path
			}
		}
	}
	return strings.Join(strings.Fields(strings.Join(texts, " ")), " ")
}

// requestPattern matches a method, or what may be a URL or its path.
var requestPattern = regexp.MustCompile(`^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$|^(?:https?:|/|[$%{].*/)`)

// IsSQL reports whether a text starts as a statement of SQL does.
func IsSQL(text string) bool { return sqlPattern.MatchString(text) }
