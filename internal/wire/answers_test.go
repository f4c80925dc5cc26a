package wire_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

// says fails the test unless an answer holds each of some texts.
func says(t *testing.T, w *testkit.Workspace, op string, args tool.Args, wanted ...string) {
	t.Helper()
	text := w.Text(op, args)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s %v lacks %q:\n%s", op, args, want, text)
		}
	}
}

const twins = `-- go.mod --
module example.com/shop

go 1.22
-- services/billing/main.go --
package main

import "net/http"

func bill(http.ResponseWriter, *http.Request) {}

func main() { http.HandleFunc("GET /status", bill) }
-- services/stock/main.go --
package main

import "net/http"

func stock(_ http.ResponseWriter, r *http.Request) { (&Queries{}).Count((&Queries{}).GetName()) }

func main() { http.HandleFunc("GET /status", auth(stock)) }

func auth(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { http.Get("http://auth/session"); next(w, r) }
}
-- services/stock/queries.go --
// Code generated in the shape of sqlc. DO NOT EDIT.

package main

import "database/sql"

type Queries struct{ db *sql.DB }

func (q *Queries) GetName() string { return "" }

func (q *Queries) Count(name string) { q.db.Exec("SELECT count(*) FROM stock", name) }
-- services/front/main.go --
package main

import (
	"net/http"
	"os"
)

func main() {
	http.Get(os.Getenv("PEER") + "/status")
	http.Get(os.Getenv("STOCK_URL") + "/status")
	http.Get("http://billing/missing")
	http.Get("https://example.com/status")
	http.Get(os.Args[1])
}
`

// TestDoubtfulEnds holds that what is inferred says so, and how sure it is.
func TestDoubtfulEnds(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, twins)
	w := testkit.Open(t, root)
	says(t, w, "services", nil,
		"GET ${PEER}/status: main (services/front/main.go:9) → bill (services/billing/main.go:5); method and path fit, ambiguous",
		"→ stock (services/stock/main.go:5); method and path fit, and the base names the service\n",
		"4 unmatched ends", "nothing here serves it\n  GET http://billing/missing", "an outside host", "its URL is not constant")
	says(t, w, "services", tool.Args{"mermaid": true}, "flowchart", `-.->|"GET /status"|`)
	says(t, w, "flow", tool.Args{"from": "services/front/main.go:8"}, "ambiguous: one of several that fit", "unmatched: an outside host")
	says(t, w, "callers", tool.Args{"symbol": "bill"}, "no calls")
	if r := w.Try("flow", tool.Args{"from": "GET /status"}); r.Error == nil || len(r.Error.Candidates) != 2 {
		t.Fatalf("a route of two services gives %+v", r)
	}

	says(t, w, "flow", tool.Args{"from": "http://billing:8080/status"}, "[billing] bill")
	stock := tool.Args{"from": "GET /status", "in": "services/stock"}
	says(t, w, "flow", stock, "resolves to", "SELECT count(*) FROM stock", "in middleware auth", "⇢ GET http://auth/session")
	if text := w.Text("flow", stock); strings.Contains(text, "GetName") {
		t.Errorf("a generated getter is shown:\n%s", text)
	}

	// An edit to a route shows at once in every answer that names routes.
	testkit.Write(t, root, "services/billing/main.go", "package main\n\nimport \"net/http\"\n\nfunc bill(http.ResponseWriter, *http.Request) {}\n\nfunc main() { http.HandleFunc(\"GET /missing\", bill) }\n")
	says(t, w, "routes", nil, "GET /missing → bill")
	says(t, w, "search", tool.Args{"query": "/missing"}, "route GET /missing → bill")
	says(t, w, "map", nil, "GET /missing")
	says(t, w, "services", nil, "3 unmatched ends")
	says(t, w, "impact", tool.Args{"symbol": "bill"}, "GET /missing → bill", "from [front] main")
}

// TestLargeFlowKeepsItsLinks holds that the budget drops lesser calls, and not the way to another service.
func TestLargeFlowKeepsItsLinks(t *testing.T) {
	testkit.NeedsServers(t)
	var calls, functions strings.Builder
	for i := range 300 {
		fmt.Fprintf(&calls, "\tvalidateField%d()\n", i)
		fmt.Fprintf(&functions, "func validateField%d() { db.Exec(\"UPDATE fields SET checked = true WHERE id = %d\") }\n", i, i)
	}
	w := testkit.Open(t, testkit.Project(t, `-- go.mod --
module example.com/big

go 1.22
-- main.go --
package main

import (
	"database/sql"
	"net/http"
)

var db *sql.DB

func main()  { http.HandleFunc("POST /big", big) }
func audit() { http.Get("http://audit/events") }
func big(http.ResponseWriter, *http.Request) {
`+calls.String()+"\taudit()\n}\n"+functions.String()))
	text := w.Text("flow", tool.Args{"from": "POST /big"})
	if tool.Tokens(text) > 4000 || !strings.Contains(text, "http://audit/events") || !strings.Contains(text, "not shown") || !strings.Contains(text, "validateField0") {
		t.Errorf("%d tokens:\n%s", tool.Tokens(text), text)
	}
}
