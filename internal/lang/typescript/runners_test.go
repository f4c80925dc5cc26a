package typescript

import (
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

func TestShorterCommandsStillRunEveryFile(t *testing.T) {
	const many = "top.test.ts src/a.test.ts src/x/a.test.ts src/x/b.test.ts src/x/c.test.ts src/y/a.test.ts src/y/b.test.ts -z/a.test.ts -z/b.test.ts"
	for _, c := range []struct {
		module, files string
		grain         lang.Grain
		want          string
	}{
		{"vitest", many, lang.ByFolder, "npx vitest run top.test.ts src/a.test.ts src/x/ src/y/ ./-z/"},
		{"vitest", many, lang.ByProject, "npx vitest run"},
		{"vitest", "src/a.test.ts src/b.test.ts", lang.ByProject, "npx vitest run src/a.test.ts src/b.test.ts"},
		{"@jest/globals", many, lang.ByProject, "npx jest"},
		{"mocha", many, lang.ByProject, "npm test"},
		{"node:test", many, lang.ByProject, "npm test"},
	} {
		var tests []lang.Symbol
		for path := range strings.FieldsSeq(c.files) {
			tests = append(tests, lang.DeclOf(&fact.File{Path: path, Imports: []fact.Import{{Module: c.module}}}, fact.TopLevel))
		}
		got := new(language).TestCommands(lang.Repository{}, tests, c.grain)
		if len(got) != 1 || strings.Join(got[0].Args, " ") != c.want {
			t.Errorf("%s at grain %d: got %v, want %s", c.module, c.grain, got, c.want)
		}
	}
}
