package phrase

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsTheWordsBack(t *testing.T) {
	words := []string{"./a/b.go", "--tags=x,y", "", "two words", "it's", `"$HOME"`, "`true`", "a;b", "*", "~", "=x", "#", "a\nb", `\`, "é"}
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\0' `+Shell(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("the shell read %q (%v), want %q", out, err, want)
	}
	if got := Shell(words[:2]...); got != "./a/b.go --tags=x,y" {
		t.Errorf("plain words became %s", got)
	}
}
