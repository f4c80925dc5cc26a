package wire_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

func outline(w *testkit.Workspace, from string) []string {
	var flow tool.Flow
	w.JSON("flow", tool.Args{"from": from}, &flow)
	var lines []string
	for _, s := range flow.Steps {
		lines = append(lines, fmt.Sprint(s.Depth, " ", s.Edge, " ", s.Symbol.Name))
	}
	return lines
}

// TestChain follows one request through four services in three languages, with the real compilers.
func TestChain(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Copy(t, testkit.Testdata("login"))
	w := testkit.Open(t, root)
	// These two come first, since they must not need a compiler.
	says(t, w, "search", tool.Args{"query": "POST /login"}, "route POST /login → server.login")
	says(t, w, "map", nil, "POST /users/{id}/verify")

	want := []string{
		"0 route server.login", "1 call server.findUser", "1 call verifier.check", "2 http verify",
		"3 call announce", "4 message notify", "5 call sendMail",
	}
	for _, from := range []string{"POST /login", "https://shop.example/login?next=1", "server.login"} {
		if diff := cmp.Diff(want, outline(w, from)); diff != "" {
			t.Errorf("flow %s (-want +got):\n%s", from, diff)
		}
	}
	says(t, w, "flow", tool.Args{"from": "POST /login"}, "from [web] signIn", "middleware: logged", "SELECT id FROM users", "nats user.verified")
	says(t, w, "flow", tool.Args{"from": "signIn", "mermaid": true}, "flowchart", `-.->|"nats user.verified"|`)
	says(t, w, "services", nil, "web ⇢ login by http", "login ⇢ verifier by http", "verifier ⇢ mailer by nats", "0 unmatched ends")
	says(t, w, "impact", tool.Args{"symbol": "server.findUser"}, "POST /login → server.login", "from [web] signIn")
	if r := w.Try("flow", tool.Args{"from": "POST /logon"}); r.Error == nil || !strings.HasPrefix(r.Error.Candidates[0], "POST /login") {
		t.Errorf("an unknown route gives %+v", r)
	}

	source, err := os.ReadFile(filepath.Join(root, "mailer/main.go"))
	if err != nil {
		t.Fatal(err)
	}
	testkit.Write(t, root, "mailer/main.go", strings.Replace(string(source), "user.*", "order.*", 1))
	says(t, w, "flow", tool.Args{"from": "POST /login"}, "unmatched: nothing here consumes it")
}
