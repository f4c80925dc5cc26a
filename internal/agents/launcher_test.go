package agents

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/phrase"
)

func TestCommandMeansTheSameWithAndWithoutAShell(t *testing.T) {
	for line, want := range map[string][]string{
		"  mise exec sextant@1.2 -- sextant": {"mise", "exec", "sextant@1.2", "--", "sextant"},
		`"/my tools/run" "it's" '$HOME;' ""`: {"/my tools/run", "it's", "$HOME;", ""},
	} {
		words, err := SplitCommand(line)
		if err != nil || !slices.Equal(words, want) {
			t.Errorf("%s gives %q, %v", line, words, err)
		}
		out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+phrase.Shell(want...)).Output()
		if err != nil || string(out) != strings.Join(want, "\n")+"\n" {
			t.Errorf("a shell reads %s as %q, %v", phrase.Shell(want...), out, err)
		}
	}
	for _, line := range []string{"", `""`, `"open`, "a\nb"} {
		if words, err := SplitCommand(line); err == nil {
			t.Errorf("%q gives %q", line, words)
		}
	}
}
