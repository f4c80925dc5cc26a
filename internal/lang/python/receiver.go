package python

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/tags"
)

// After `mailer = mailer or Smtp()`, pyright defines `mailer.send` as Smtp's alone,
// and does not say that it knows only one of the receiver's types. Its hover does.

const whyPartlyTyped = "pyright knows only some of the types of a receiver here; annotate it"

// isPartlyTyped reports whether the receiver of a member that pyright found may also be of a type that it does not know.
func (l *layout) isPartlyTyped(ctx context.Context, session lang.Session, f *fact.File, s *fact.Site, m fact.Meaning) (bool, error) {
	isMember := func(t fact.Target) bool { return len(t.ID.Segments()) > 1 }
	if !s.Is(fact.Member) || s.Is(extract.Self|extract.Keyword) || m.Exact || !slices.ContainsFunc(m.Targets, isMember) {
		return false, nil
	}
	hover := func(offset int) (string, error) {
		return lang.Hover(ctx, session.Client(), filepath.Join(l.root, f.Path), lang.Position(f, offset))
	}
	receiver := receiverName(f.Source, s.Start)
	if receiver.Empty() {
		// The result of a call has no name to ask about. A method's own type is then a union, as a field's may be anyway.
		label, err := hover(s.Start)
		return strings.Contains(label, "(method)") && hasUnknown(label), err
	}
	label, err := hover(receiver.Start)
	return hasUnknown(label) || strings.Contains(label, "(parameter)") && isTypedByDefault(f, receiver), err
}

// receiverName returns the identifier before the dot that precedes an offset, if there is one.
func receiverName(source string, member int) fact.Span {
	const space = " \t\r\n\\"
	before := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(source[:member], space), "."), space)
	const longestName = 200
	var last fact.Span
	for last = range tags.Words(before, fact.NewSpan(max(len(before)-longestName, 0), len(before))) {
	}
	if last.End != len(before) {
		return fact.Span{}
	}
	return last
}

// hasUnknown reports whether a label such as "(variable) x: Store | Unknown" gives
// a union of which an alternative could be anything.
func hasUnknown(label string) bool {
	label, _, _ = strings.Cut(strings.TrimPrefix(label, "```python\n"), "\n```")
	label, _, _ = strings.Cut(label, "\n\n") // the documentation follows
	var outermost strings.Builder
	depth := 0
	for _, c := range label {
		switch {
		case c == '(' || c == '[':
			depth++
		case c == ')' || c == ']':
			depth--
		case depth == 0:
			outermost.WriteRune(c)
		}
	}
	_, union, _ := strings.Cut(outermost.String(), ": ")
	alternatives := strings.Split(union, " | ")
	return len(alternatives) > 1 && (slices.Contains(alternatives, "Unknown") || slices.Contains(alternatives, "Any"))
}

// isTypedByDefault reports whether a parameter has a default and no annotation. Pyright
// gives it the default's type, although callers may pass anything.
func isTypedByDefault(f *fact.File, name fact.Span) bool {
	for i := f.Around(name.Start); i != fact.TopLevel; i = f.Decls[i].Parent {
		if d := &f.Decls[i]; d.Kind.IsCode() && d.Body > d.NameSpan.End {
			for _, m := range defaulted().FindAllStringSubmatch(f.Source[d.NameSpan.End:d.Body], -1) {
				if m[1] == f.Text(name) && m[2] != "None" {
					return true
				}
			}
		}
	}
	return false
}

var defaulted = tags.Pattern(`(?m)(?:^|[(,])\s*(\w+)\s*=\s*(\w*)`)
