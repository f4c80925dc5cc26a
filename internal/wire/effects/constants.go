package effects

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// Reader reads the code of files, each once. It is not safe for concurrent use.
type Reader struct {
	facts    lang.Facts
	language func(name string) lang.Language
	read     map[string]*expr.File
	files    map[*expr.File]*fact.File
}

// NewReader returns a reader that finds a file's language with the given function.
func NewReader(facts lang.Facts, language func(name string) lang.Language) *Reader {
	return &Reader{facts, language, map[string]*expr.File{}, map[*expr.File]*fact.File{}}
}

// Code returns a file's expressions. It has none if the language is no [expr.Reader].
func (r *Reader) Code(f *fact.File) *expr.File {
	if r.read[f.Path] == nil {
		if reader, ok := r.language(f.Language).(expr.Reader); ok {
			r.read[f.Path] = reader.ReadExprs(f)
		} else {
			r.read[f.Path] = &expr.File{}
		}
		r.files[r.read[f.Path]] = f
	}
	return r.read[f.Path]
}

// mostHops bounds the names and calls through which a value is followed.
const mostHops = 5

var sqlPattern = regexp.MustCompile(`(?is)^[\s(]*(?:--[^\n]*\n\s*)*(?:select|insert|update|delete|with|create|alter|drop|replace|merge|pragma|begin|commit|rollback|truncate|vacuum|analyze|explain|call|set|show)\b`)

// The functions whose result follows from their arguments, by name.
var (
	// formatters return about their first argument.
	formatters = []string{"Sprintf", "format", "from", "Rebind", "sql"}
	// joiners put slashes between their arguments.
	joiners = []string{"filepath.Join", "path.Join", "url.JoinPath", "path.join", "path.resolve", "join", "Path::new"}
	// asides take texts that say nothing of the effect in whose chain they are.
	asides = []string{"expect", "context", "header", "bind", "env"}
)

// text returns the string that an expression is, as far as that is constant: a
// literal, also through constants, local variables and formatting. A part that is
// not constant stands in braces: "{base}/items". A variable counts as what it was
// last given above its use, whatever branch that is in.
func (r *Reader) text(e *expr.Expr, hops int) (string, bool) {
	switch e.Op {
	case expr.Text:
		return strings.ReplaceAll(e.Text, "\\\n", ""), true
	case expr.Concat:
		return r.join(e.Args, "", hops)
	case expr.Call:
		switch {
		case len(e.Args) > 0 && slices.Contains(formatters, e.X.Text):
			return r.text(e.Args[0], hops)
		case e.X.Text == "trim" && e.X.Op == expr.Member:
			return r.text(e.X.X, hops)
		case slices.Contains(joiners, e.X.Source()):
			return r.join(e.Args, "/", hops)
		}
	}
	value, suffix := r.follow(e)
	if value != nil && hops > 0 {
		text, ok := r.text(value, hops-1)
		return text + suffix, ok
	}
	return suffix, suffix != ""
}

func (r *Reader) join(parts []*expr.Expr, separator string, hops int) (string, bool) {
	texts, isKnown := make([]string, len(parts)), false
	for i, part := range parts {
		text, ok := r.text(part, hops)
		if texts[i], isKnown = text, isKnown || ok; ok {
			continue
		}
		if texts[i] = "{" + part.Source() + "}"; strings.HasSuffix(part.File.Source[:part.Start], "${") {
			texts[i] = "$" + texts[i]
		}
	}
	return strings.Join(texts, separator), isKnown
}

// follow returns the value of the constant or variable that an expression names, or
// nil, and a mark for what is appended to it. For a dependency's constant it returns
// only the text, if its name gives that away.
func (r *Reader) follow(e *expr.Expr) (value *expr.Expr, suffix string) {
	if e.Op == expr.Name && e.Var != nil && e.Imported() == nil {
		return lastWrite(e.Var, e)
	}
	if e.Op != expr.Name && e.Op != expr.Member {
		return nil, ""
	}
	for _, store := range slices.Backward(e.File.Stores[e.Text]) {
		if e.Op == expr.Member && store.Value.In == e.In && store.Value.End <= e.Start && store.Object.Source() == e.X.Source() {
			return store.Value, ""
		}
	}
	f := r.files[e.File]
	from, to := f.SitesIn(fact.NewSpan(e.At, max(e.At, e.End)))
	if from == to {
		return nil, ""
	}
	for _, t := range r.facts.Meaning(f, &f.Sites[from]).Targets {
		if method, ok := strings.CutPrefix(string(t.ID), "go net/http Method"); ok {
			return nil, strings.ToUpper(method)
		}
		if sym := r.facts.Symbol(t.ID); sym.File != nil {
			if v := r.Code(sym.File).Declared[sym.NameSpan.Start]; v != nil {
				return lastWrite(v, nil)
			}
		}
	}
	return nil, ""
}

// lastWrite returns what a variable was last given in the function of a use and
// above it, or else where it is declared. A parameter's default does not count.
func lastWrite(v *expr.Var, use *expr.Expr) (value *expr.Expr, suffix string) {
	for _, w := range slices.Backward(v.Writes) {
		switch {
		case w.From == 0 && v.Param != expr.NoParam:
		case w.From > 0 && (use == nil || w.From > use.Start || w.Value.In != use.In && w.Value.In != v.In):
		case w.Value.Op == expr.Concat && len(w.Value.Args) > 0 && w.Value.Args[0].Var == v:
			suffix = " …"
		default:
			return w.Value, suffix
		}
	}
	return nil, ""
}

// constants returns the texts that went into an expression: through lists, and
// through the receivers and arguments of the calls that built it.
func (r *Reader) constants(e *expr.Expr, hops int) []string {
	if text, ok := r.text(e, hops); ok {
		return []string{text}
	}
	var texts []string
	switch e.Op {
	case expr.Call:
		return r.ofCall(e, hops)
	case expr.List, expr.Object, expr.Concat:
		for _, item := range e.Args {
			texts = append(texts, r.constants(item, hops)...)
		}
	default:
		if value, _ := r.follow(e); value != nil && hops > 0 {
			return r.constants(value, hops-1)
		}
	}
	return texts
}

func (r *Reader) ofCall(call *expr.Expr, hops int) []string {
	var texts []string
	// A receiver that is a variable was set up elsewhere: for all its calls, not this one.
	if callee := call.X; callee.Op == expr.Member && callee.X.Op != expr.Name && callee.X.Op != expr.Member {
		texts = r.constants(callee.X, hops)
	}
	for _, arg := range call.Args {
		if !slices.Contains(asides, call.X.Text) {
			texts = append(texts, r.constants(arg, hops)...)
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
	texts := r.ofCall(call, mostHops)
	switch i := slices.IndexFunc(texts, IsSQL); {
	case kind == DB && i >= 0:
		texts = texts[i : i+1]
	case kind == HTTP:
		texts = slices.DeleteFunc(texts, func(text string) bool { return !requestPattern.MatchString(text) })
		slices.SortStableFunc(texts, func(a, b string) int { return min(strings.Count(a, "/"), 1) - min(strings.Count(b, "/"), 1) })
	case kind == File:
		// What follows the path is content or options, and so is what an open file is given.
		if texts = nil; len(call.Args) > 0 && use.Name != "WriteString" {
			if path, ok := r.text(call.Args[0], mostHops); ok {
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
