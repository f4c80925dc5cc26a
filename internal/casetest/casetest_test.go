package casetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
)

// eachLanguage runs a test on a subfolder of each language's cases.
func eachLanguage(t *testing.T, subfolder string, run func(*testing.T, string)) {
	languages, err := os.ReadDir(testkit.Testdata("cases"))
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range languages {
		dir := testkit.Testdata("cases", language.Name(), subfolder)
		if archives, _ := filepath.Glob(filepath.Join(dir, "*.txtar")); len(archives) > 0 {
			t.Run(language.Name(), func(t *testing.T) { run(t, dir) })
		}
	}
}

func TestCases(t *testing.T) { eachLanguage(t, ".", Run) }

func TestEdits(t *testing.T) { eachLanguage(t, "edits", RunEdits) }
