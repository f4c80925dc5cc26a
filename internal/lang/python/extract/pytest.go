package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/syntax"
)

// Conftests returns the paths at which pytest looks for a file's fixtures, nearest first.
func Conftests(file string) []string {
	var paths []string
	for file != "." {
		file = path.Dir(file)
		paths = append(paths, path.Join(file, "conftest.py"))
	}
	return paths
}

// isTestCase takes the methods of any class in test code, since a class that is collected may inherit them.
func (x *extractor) isTestCase(d *fact.Decl, holder *scope) bool {
	return strings.HasPrefix(d.Name, "test") && !holder.local && (IsTestFile(x.f.Path) || x.f.Test && holder.kind == classScope)
}

// fixture reads the arguments of pytest's decorator.
func (x *extractor) fixture(d *decoration, function string, arguments syntax.Node) {
	d.Fixture = function
	for _, argument := range arguments.Operands() {
		switch value := argument.Field("value"); argument.Field("name").Text() {
		case "autouse":
			d.Autouse = value.Text() != "False"
		case "name":
			if name := quotedName(value); name.Valid() {
				d.Fixture = name.Text()
				x.rename(fact.Rename{From: function, To: d.Fixture, Exported: true})
			}
		}
	}
}

// givenBy returns the text that names the arguments which a decorator gives a test.
func givenBy(arguments syntax.Node) string {
	text := arguments.FirstOperand().Text()
	for _, argument := range arguments.Operands() {
		text += " " + argument.Field("name").Text()
	}
	return text
}

// requests makes sites of the parameters by which a test or a fixture asks for fixtures.
func (x *extractor) requests(parameters []parameter, decorated *decoration) {
	given := strings.FieldsFunc(decorated.marks, func(r rune) bool { return strings.ContainsRune(" \t\r\n,=()[]\"'", r) })
	for _, p := range parameters {
		if name := p.name.Text(); p.required && name != "request" && (!slices.Contains(given, name) || slices.Contains(given, "indirect")) {
			x.site(p.name, fact.RoleValue, Fixture)
		}
	}
}

func (x *extractor) fixtureNamed(argument syntax.Node) {
	x.site(quotedName(argument), fact.RoleValue, Fixture)
}
