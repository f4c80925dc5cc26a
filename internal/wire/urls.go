package wire

import (
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang/expr"
)

// parsedURL returns the texts of a URL as values of a library's type, so that its methods are known.
func parsedURL(urls *value, lib *library) *value {
	var values []*value
	for _, v := range urls.options() {
		values = append(values, v.with(func(v *value) { v.module, v.name = lib.Packages[0], "URL" }))
	}
	return oneOf(values)
}

// isShared reports whether so many places store a whole URL in one field that it must be that of a base
// type, as providers have. Any one use means only one of them.
func isShared(stored []*value) bool {
	const mostPlaces = 3
	places := 0
	for _, v := range stored {
		if strings.Contains(v.best().parts.String(), "://") {
			places++
		}
	}
	return places > mostPlaces
}

// extend returns a URL with the paths that one of its methods is given. A path that is
// assigned to a variable's URL counts as added to it.
func (a *analysis) extend(m *match) *value {
	if m.call.X.Op != expr.Member {
		return nothing
	}
	url := operand{m.call.X.X, m.call.env}
	columns := [][]template{a.texts(url)}
	for _, store := range slices.Backward(url.File.Stores["Path"]) {
		if url.Var != nil && store.Object.Var == url.Var && store.Value.End <= url.Start {
			columns = append(columns, a.texts(operand{store.Value, url.env}))
			break
		}
	}
	for _, o := range m.roles["value"] {
		columns = append(columns, slices.DeleteFunc(a.texts(o), func(t template) bool { return strings.HasPrefix(t.String(), "./") && len(a.texts(o)) > 1 }))
	}
	return parsedURL(product(columns, "/"), m.lib)
}

// literalURL returns the text of a literal of Go's url.URL.
func (a *analysis) literalURL(v *value) []template {
	field := func(key string) []template {
		if o, ok := a.property(v, key); ok {
			return a.texts(o)
		}
		return []template{nil}
	}
	host := product([][]template{field("Scheme"), {{{text: "://"}}}, field("Host")}, "")
	if _, ok := a.property(v, "Host"); !ok {
		host = textOf()
	}
	return product([][]template{host.texts(), field("Path")}, "/").texts()
}
