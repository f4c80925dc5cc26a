package all_test

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

// Manifests and scripts of other languages are common where their sources are not.
const onlyGo = `
-- go.mod --
module a
-- a.go --
package a
-- bin/release --
#!/bin/sh
-- pyproject.toml --
-- docs/requirements.txt --
mkdocs
-- pom.xml --
<project><dependencies><dependency></dependency></dependencies></project>
-- build.gradle --
-- compile_commands.json --
[{"directory": ".", "file": "gone.c", "command": "cc gone.c"}]
-- package.json --
{}
-- Cargo.toml --
`

// Only a language that was surveyed has a layout, and only a layout can name a program to install or run.
func TestUnusedLanguagesAreNotSurveyed(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, onlyGo))
	w.Text("status", nil)
	surveys, counters := w.Engine().Surveys(), w.Engine().Counters()
	if len(surveys) != 1 || surveys[0].Language != "go" || counters.Extracted != 1 || counters.ServerStarts != 0 {
		t.Errorf("surveyed %+v with %+v, want Go and its one file", surveys, counters)
	}
}

// One pattern or query that is compiled at the start takes more than this allows.
func TestFurtherLanguagesDoNoWorkAtTheStart(t *testing.T) {
	const mostBytes = 12 << 10
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	cmd.Env = append(cmd.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	starts := regexp.MustCompile(`init \S+/internal/lang/((?:all|cpp|java|outline|python|tags)(?:/\S+)?) .* (\d+) bytes`).FindAllSubmatch(trace, -1)
	if err != nil || len(starts) == 0 {
		t.Fatalf("%v, and no trace of the languages in:\n%s", err, trace)
	}
	for _, start := range starts {
		limit := mostBytes / 4
		if string(start[1]) == "all" { // it holds the list itself
			limit = mostBytes
		}
		if bytes, _ := strconv.Atoi(string(start[2])); bytes > limit {
			t.Errorf("%s allocates %d bytes at the start, want at most %d", start[1], bytes, limit)
		}
	}
}
