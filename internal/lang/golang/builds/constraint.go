package builds

import (
	"go/build/constraint"
	"path"
	"slices"
	"strings"
)

// Constraint is the condition under which a file is compiled. Its zero value
// always holds.
type Constraint struct{ expr constraint.Expr }

// Never is the constraint of a file that no build includes.
var Never = Tag(ignore)

// ignore is by convention never set. Setting it would break the standard
// library, whose folders hold programs behind it.
const ignore = "ignore"

// Tag returns the constraint that a tag is set.
func Tag(name string) Constraint { return Constraint{&constraint.TagExpr{Tag: name}} }

// OfFile returns the constraint given by a file's name and by the line comments
// that precede its package clause.
func OfFile(file string, comments []string) Constraint {
	var modern, legacy Constraint
	for _, line := range comments {
		expr, err := constraint.Parse(line)
		switch {
		case err != nil:
		case constraint.IsGoBuild(line):
			modern = Constraint{expr}
		default:
			legacy = legacy.And(Constraint{expr})
		}
	}
	if modern.expr == nil {
		modern = legacy
	}
	return modern.And(ofName(path.Base(file)))
}

func ofName(name string) Constraint {
	if strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".") {
		return Never.And(Tag(name))
	}
	name, _, _ = strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(name, "_test"), "_")[1:]
	var c Constraint
	if n := len(words); n > 0 && slices.Contains(architectures, words[n-1]) {
		c, words = Tag(words[n-1]), words[:n-1]
	}
	if n := len(words); n > 0 && slices.Contains(systems, words[n-1]) {
		c = Tag(words[n-1]).And(c)
	}
	return c
}

// And returns the constraint that both hold.
func (c Constraint) And(other Constraint) Constraint {
	switch {
	case c.expr == nil:
		return other
	case other.expr == nil:
		return c
	}
	return Constraint{&constraint.AndExpr{X: c.expr, Y: other.expr}}
}

// Not returns the constraint that c does not hold.
func (c Constraint) Not() Constraint {
	if c.expr == nil {
		return Never
	}
	return Constraint{&constraint.NotExpr{X: c.expr}}
}

// String returns the constraint as it would follow "//go:build".
func (c Constraint) String() string {
	if c.expr == nil {
		return ""
	}
	return c.expr.String()
}

// Ignored reports whether the constraint holds only with the tag "ignore".
func (c Constraint) Ignored() bool { return requires(c.expr, ignore) }

func requires(expr constraint.Expr, tag string) bool {
	switch e := expr.(type) {
	case *constraint.TagExpr:
		return e.Tag == tag
	case *constraint.AndExpr:
		return requires(e.X, tag) || requires(e.Y, tag)
	case *constraint.OrExpr:
		return requires(e.X, tag) && requires(e.Y, tag)
	}
	return false
}

// tags returns, sorted, the tags that the constraint mentions.
func (c Constraint) tags() []string {
	var tags []string
	if c.expr != nil {
		c.expr.Eval(func(tag string) bool { // Eval visits every tag
			tags = append(tags, tag)
			return false
		})
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
