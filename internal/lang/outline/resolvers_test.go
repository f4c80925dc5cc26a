package outline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"

	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

// expect checks an answer's sites, each as "path:line kind", and that one of its
// gaps has some words. No words mean that it is complete.
func expect(t *testing.T, w *testkit.Workspace, op, symbol, sites, gap string) {
	t.Helper()
	var answer tool.Sites
	w.JSON(op, tool.Args{"symbol": symbol}, &answer)
	var got []string
	for _, s := range answer.Sites {
		got = append(got, fmt.Sprintf("%s:%d %s", s.Path, s.Line, s.Kind))
	}
	if strings.Join(got, ", ") != sites || answer.Complete != (gap == "") || !strings.Contains(fmt.Sprint(answer.Gaps), gap) {
		t.Errorf("%s %s: sites %q with gaps %v, want %q with %q", op, symbol, got, answer.Gaps, sites, gap)
	}
}

func expectLevel(t *testing.T, w *testkit.Workspace, language string, want lang.Level) {
	t.Helper()
	var status tool.Status
	if w.JSON("status", nil, &status); status.Levels[language] != want {
		t.Errorf("the levels are %v, want %s for %s", status.Levels, want, language)
	}
}

const luaProject = `
-- cart.lua --
local cart = {}

function cart.total(lines)
  return #lines
end

return cart
-- bill.lua --
local bill = {}

function bill.total()
  return 0
end

return bill
-- main.lua --
local cart = require("cart")
local bill = require("bill")

print(cart.total({}))
print(bill.total())
`

func TestTheUsersOwnServerResolves(t *testing.T) {
	testkit.NeedsServers(t)
	home, root := testkit.Home(t), testkit.Project(t, luaProject)
	t.Setenv("SEXTANT_HOME", home)
	tools := toolchain.Manager{Dir: filepath.Join(home, "tools")}
	server, err := tools.Ensure(t.Context(), toolchain.Tool{Name: "lua-language-server", Version: "3.17.1", Conda: []string{"lua-language-server=3.17.1"}})
	assert.NoError(t, err)
	testkit.Write(t, home, "sextant.toml", fmt.Sprintf("[languages.lua]\nserver = [%q]\nserver_options = '{\"Lua\": {\"diagnostics\": {\"enable\": false}}}'\n", server.Path))

	w := testkit.Open(t, root)
	expect(t, w, "refs", "cart.total", "main.lua:4 direct", "")
	expect(t, w, "callers", "bill.total", "main.lua:5 direct", "these are references")
	expectLevel(t, w, "lua", lang.Served)

	testkit.Write(t, root, "main.lua", "local cart = require(\"bill\")\n\ncart.total()\n")
	expect(t, w, "refs", "cart.total", "", "")
	expect(t, w, "refs", "bill.total", "main.lua:3 direct", "")
}

func TestARepositoryCannotNameAServer(t *testing.T) {
	t.Setenv("SEXTANT_HOME", t.TempDir())
	root := testkit.Project(t, luaProject+"-- sextant.toml --\n[languages.lua]\nserver = [\"touch\", \"ran\"]\n")
	w := testkit.Open(t, root)
	expect(t, w, "callers", "cart.total", "main.lua:4 name, main.lua:5 name", "by name only")
	expectLevel(t, w, "lua", lang.Text)
	if status := w.Text("status", nil); !strings.Contains(status, "languages.lua.server is ignored") {
		t.Errorf("status does not say that the setting is ignored:\n%s", status)
	}
	if _, err := os.Stat(filepath.Join(root, "ran")); err == nil {
		t.Error("the repository's program ran")
	}
}

func TestAServerThatIsMissingIsAGap(t *testing.T) {
	home := t.TempDir()
	t.Setenv("SEXTANT_HOME", home)
	testkit.Write(t, home, "sextant.toml", "[languages.lua]\nserver = [\"no-such-lua-server\"]\n")
	expect(t, testkit.Open(t, testkit.Project(t, luaProject)), "refs", "cart.total", "main.lua:4 name, main.lua:5 name", "no-such-lua-server, which cannot be run")
}

func importIndex(t *testing.T, w *testkit.Workspace, ix *scip.Index) {
	t.Helper()
	data, err := proto.Marshal(ix)
	assert.NoError(t, err)
	file := filepath.Join(t.TempDir(), "index.scip")
	assert.NoError(t, os.WriteFile(file, data, 0o600))
	_, err = w.Engine().Index(t.Context(), ingest.IndexOptions{SCIP: []string{file}})
	assert.NoError(t, err)
}

// The index is a real one: scip-go's, of sources that are then given an unknown extension.
func TestAnIndexImportsForALanguageWithNoGrammar(t *testing.T) {
	testkit.NeedsServers(t)
	const sources = `
-- kinds.go --
package shop

type A struct{}
type B struct{}

func (A) Run() {}
func (B) Run() {}

func Make() A { return A{} }
-- use.go --
package shop

func Use() {
	Make().Run()
	B{}.Run()
}
`
	var ix scip.Index
	_, err := testkit.Open(t, testkit.Project(t, sources+"-- go.mod --\nmodule example.com/shop\n")).Engine().Index(t.Context(), ingest.IndexOptions{
		Via: lang.ViaSCIP, Keep: func(_, path string) error {
			data, err := os.ReadFile(path)
			if err != nil {
				return err
			}
			return proto.Unmarshal(data, &ix)
		},
	})
	assert.NoError(t, err)
	for _, doc := range ix.Documents {
		doc.RelativePath += "x"
	}
	root := testkit.Project(t, strings.ReplaceAll(sources, ".go --", ".gox --")+"-- sextant.toml --\n[languages.gox]\nextensions = [\".gox\"]\n")
	w := testkit.Open(t, root)
	expect(t, w, "refs", "Make", "use.gox:4 name", "by name only")

	importIndex(t, w, &ix)
	expectLevel(t, w, "gox", lang.Imported)
	expect(t, w, "refs", "Make", "use.gox:4 direct", "")
	expect(t, w, "callers", "A.Run", "use.gox:4 direct", "these are references")
	expect(t, w, "callers", "B.Run", "use.gox:5 direct", "these are references")

	testkit.Write(t, root, "kinds.gox", "package shop\n\nfunc Make() {}\n")
	expect(t, w, "refs", "Make", "use.gox:4 name", "no imported index speaks")
}

func TestAnIndexMakesAnOutlineExact(t *testing.T) {
	w := testkit.Open(t, testkit.Project(t, `
-- Cart.kt --
class Cart { fun total() = 0 }
class Bill { fun total() = 0 }
fun pay(c: Cart) = c.total()
`))
	occurrence := func(symbol string, role scip.SymbolRole, at ...int32) *scip.Occurrence {
		return &scip.Occurrence{Symbol: "semanticdb maven . . " + symbol, SymbolRoles: int32(role), Range: at} //nolint:staticcheck // indexers still write this form
	}
	ix := &scip.Index{Metadata: &scip.Metadata{}, Documents: []*scip.Document{{RelativePath: "Cart.kt", Occurrences: []*scip.Occurrence{
		occurrence("Cart#total().", scip.SymbolRole_Definition, 0, 17, 22),
		occurrence("Bill#total().", scip.SymbolRole_Definition, 1, 17, 22),
		occurrence("Cart#total().", 0, 2, 21, 26),
	}}}}
	expect(t, w, "callers", "Bill.total", "Cart.kt:3 name", "by name only")
	importIndex(t, w, ix)
	expect(t, w, "callers", "Cart.total", "Cart.kt:3 direct", "")
	expect(t, w, "callers", "Bill.total", "", "")
}

func TestARepositoryPaysNothingForLanguagesThatItLacks(t *testing.T) {
	home := t.TempDir()
	t.Setenv("SEXTANT_HOME", home)
	w := testkit.Open(t, testkit.Project(t, luaProject+`
-- tests/data/Sample.java --
class Sample { void run() { run(); } }
-- tests/data/sample.c --
int main(void) { return main(); }
`))
	w.Text("index", nil)
	w.Text("setup", nil)
	if installed, _ := os.ReadDir(filepath.Join(home, "tools")); len(installed) > 0 || w.Engine().Counters().ServerStarts > 0 {
		t.Errorf("installed %v, and started %d servers", installed, w.Engine().Counters().ServerStarts)
	}
	expectLevel(t, w, "java", lang.Outline)
	expectLevel(t, w, "cpp", lang.Outline)
}
