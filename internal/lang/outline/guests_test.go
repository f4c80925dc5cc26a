package outline_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

func TestAFileIsAGapOnlyIfItCouldHoldACaller(t *testing.T) {
	root := testkit.Project(t, `
-- Cart.kt --
class Cart { fun version() {} }
-- build.gradle.kts --
version("1")
-- release.rb --
puts "done"
`)
	w := testkit.Open(t, root)
	gaps := func() (paths []string) {
		for _, op := range []string{"status", "export calls"} {
			var answer tool.Envelope
			w.JSON(op, nil, &answer)
			for _, gap := range answer.Gaps {
				paths = append(paths, gap.Path)
			}
		}
		return paths
	}
	if got := gaps(); len(got) > 0 {
		t.Errorf("gaps in %v, which use nothing of the repository's", got)
	}
	testkit.Write(t, root, "release.rb", "def tag; end\ntag\n")
	if got := gaps(); len(got) != 2 || got[0] != "release.rb" || got[1] != "release.rb" {
		t.Errorf("gaps in %v, want release.rb in both answers", got)
	}
}

func TestAScriptHasTheLanguageOfItsFirstLine(t *testing.T) {
	root := testkit.Project(t, "-- tax.rb --\ndef rate; end\n-- bin/report --\n#!/usr/bin/env -S ruby3.3 -w\nrate\n")
	w := testkit.Open(t, root)
	expect(t, w, "callers", "rate", "bin/report:2 name", "by name only")
	testkit.Write(t, root, "bin/report", "#!/bin/sh\nrate\n")
	expect(t, w, "callers", "rate", "", "by name only")
	testkit.Write(t, root, "bin/report", "#!/usr/bin/ruby\n\nrate\n")
	expect(t, w, "callers", "rate", "bin/report:3 name", "by name only")
	if err := os.Remove(filepath.Join(root, "bin/report")); err != nil {
		t.Fatal(err)
	}
	expect(t, w, "callers", "rate", "", "by name only")
}
