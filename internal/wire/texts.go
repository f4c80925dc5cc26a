package wire

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// text returns the first text that an operand may be.
func (a *analysis) text(o operand) template { return append(a.texts(o), nil)[0] }

// texts returns the texts that an operand may be or, for a list, may hold.
func (a *analysis) texts(o operand) []template {
	var texts []template
	for _, v := range a.eval(o).options() {
		switch {
		case v.kind == text:
			texts = append(texts, v.parts)
		case v.kind == list && !a.listing[v.source]:
			a.listing[v.source] = true
			for _, item := range (operand{v.source, v.env}).operands() {
				texts = append(texts, a.texts(item)...)
			}
			delete(a.listing, v.source)
		case v.kind == object && v.of != nil && v.of.module == "net/url" && v.of.name == "URL":
			texts = append(texts, a.literalURL(v)...)
		case v.kind == foreign && methodOf(v.name) != "" && strings.Contains(strings.ToLower(v.name+v.owner()), "method"):
			texts = append(texts, template{{text: methodOf(v.name)}})
		default:
			texts = append(texts, template{{text: holeName(o.Expr), isHole: true, needs: v.needs}})
		}
	}
	return texts
}

// concat joins texts. A separator is put only where neither side has it.
func (a *analysis) concat(operands []operand, separator string) *value {
	columns := make([][]template, len(operands))
	for i, o := range operands {
		columns[i] = a.texts(o)
	}
	return product(columns, separator)
}

func product(columns [][]template, separator string) *value {
	rows := []template{nil}
	for _, column := range columns {
		var longer []template
		for _, row := range rows {
			for _, t := range column {
				between := template{}
				if separator != "" && row.String() != "" && t.String() != "" && !strings.HasSuffix(row.String(), separator) && !strings.HasPrefix(t.String(), separator) {
					between = template{{text: separator}}
				}
				if separator == "/" && strings.HasSuffix(row.String(), "/") {
					longer = append(longer, joinPaths(row, t))
					continue
				}
				longer = append(longer, slices.Concat(row, between, t))
			}
		}
		rows = longer[:min(len(longer), mostOptions)]
	}
	values := make([]*value, len(rows))
	for i, row := range rows {
		values[i] = textOf(slices.DeleteFunc(row, func(p part) bool { return p.text == "" })...)
	}
	return oneOf(values)
}

var verbPattern = regexp.MustCompile(`%[-+# 0-9.]*[a-zA-Z]`)

// format fills in a format of the printf family.
func (a *analysis) format(args []operand) *value {
	if len(args) == 0 {
		return nothing
	}
	var columns [][]template
	format := a.eval(args[0]).best()
	for i, between := range verbPattern.Split(format.parts.String(), -1) {
		if i > 0 && i < len(args) {
			columns = append(columns, a.texts(args[i]))
		}
		columns = append(columns, []template{{{text: between}}})
	}
	if format.kind != text || !format.parts.isConstant() {
		return &value{needs: cmp.Or(format.needs, format.parts.need())}
	}
	return product(columns, "")
}
