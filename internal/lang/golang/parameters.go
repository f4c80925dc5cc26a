package golang

import (
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
)

var _ lang.Positional = language{}

var variadic = regexp.MustCompile(`^\w*\.\.\.`)

// IsOptional is true of a variadic parameter.
func (language) IsOptional(parameters string) bool { return variadic.MatchString(parameters) }

// Unnamed also drops the names of the receiver and the results.
func (language) Unnamed(signature string) (rest string, names []string) {
	text := "package p; func " + strings.TrimPrefix(signature, "func ") // an interface's method has no keyword
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
	if err != nil || len(file.Decls) != 1 {
		return signature, nil
	}
	fn := file.Decls[0].(*ast.FuncDecl)
	textOf := func(n ast.Node) string { return text[n.Pos()-file.FileStart : n.End()-file.FileStart] }
	if rest = fn.Name.Name; fn.Type.TypeParams != nil {
		rest += textOf(fn.Type.TypeParams)
	}
	for _, list := range []*ast.FieldList{fn.Recv, fn.Type.Params, fn.Type.Results} {
		if rest += "|"; list == nil {
			continue
		}
		for _, field := range list.List {
			rest += strings.Repeat(textOf(field.Type)+";", max(len(field.Names), 1))
			for _, name := range field.Names {
				if list == fn.Type.Params {
					names = append(names, name.Name)
				}
			}
		}
	}
	return rest, names
}
