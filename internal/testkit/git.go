package testkit

import (
	"os/exec"
	"strings"
	"testing"
)

// Git runs git in a folder, as an author who signs nothing, and returns what it printed.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	options := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "git", append(options, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %v: %v\n%s%s", args, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
