package viewer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/testkit/browser"
	"github.com/sextant-nav/sextant/internal/viewer"
)

const markup = "<img src=x onerror=window.injected=1>"

// A visit is a browser at the page of testdata/shop.txtar, whose files are committed.
type visit struct {
	*browser.Tab
	t     *testing.T
	root  string
	local *viewer.Local
}

// TestPage shares one browser and one index. The steps that edit come last.
func TestPage(t *testing.T) {
	tab, root := browser.Open(t), shop(t)
	// 500 callers: in 5 folders of 4 files of 25.
	for i := range 20 {
		text := fmt.Sprintf("package p%d\n\nimport \"example.com/shop/store\"\n", i/4)
		for j := range 25 {
			text += fmt.Sprintf("\nfunc Caller%d() { store.Popular() }\n", 25*i+j)
		}
		testkit.Write(t, root, fmt.Sprintf("api/p%d/f%d.go", i/4, i), text)
	}
	testkit.Git(t, root, "init", "--quiet")
	commit(t, root)
	w := testkit.Open(t, root)
	w.Text("index", map[string]any{"via": "lsp"})
	local := serve(t, w)

	for _, step := range []struct {
		name string
		run  func(visit)
	}{
		{"search, expand and follow a link", searchExpandFollow},
		{"keys", useKeys},
		{"markup stays text", showMarkup},
		{"kinds of edges", tellEdgesApart},
		{"500 callers", groupCallers},
		{"names that mean none or several", askBadNames},
		{"packages", showCycle},
		{"services and a flow", followRequest},
		{"themes", switchTheme},
		{"an edit arrives", followEdit},
		{"impact", showImpact},
	} {
		t.Run(step.name, func(t *testing.T) { step.run(visit{tab.For(t), t, root, local}) })
	}
}

func commit(t *testing.T, root string) {
	t.Helper()
	testkit.Git(t, root, "add", ".")
	testkit.Git(t, root, "commit", "--quiet", "--message", "All")
}

func (v visit) replace(path, old, text string) {
	v.t.Helper()
	before, err := os.ReadFile(filepath.Join(v.root, path))
	if err != nil {
		v.t.Fatal(err)
	}
	testkit.Write(v.t, v.root, path, strings.Replace(string(before), old, text, 1))
}

func searchExpandFollow(v visit) {
	v.Visit(v.local.URL(""))
	v.Click("#search", "")
	v.Press("store ge")
	v.Click("#results[aria-busy=false] a", "Store.Get")
	v.Sees(".node.root", "Store.Get")
	v.Sees("#source .ranged", "func (s *Store) Get")
	v.Sees("#source .keyword", "func")
	v.Sees(".heading .pill", "complete")

	v.Lacks(".node", "Checkout")
	v.Click(".node", "Swap")
	v.Sees(".node", "Checkout")
	v.Sees("#source .marked", `s.Get("tea")`)

	address := v.Eval("location.href")
	if strings.Contains(address, "key=") {
		v.t.Errorf("the key is still in %s", address)
	}
	v.Visit(address)
	v.Sees(".node", "Checkout")
	v.Sees("#source .marked", `s.Get("tea")`)

	v.Click("#source a.use", "Reader")
	v.Sees(".node.root", "Reader")
	v.Sees("#source nav", "api/store/store.go")
	v.Sees(".node", "implementation")
	v.Eval("history.back()")
	v.Click(".node.picked", "Swap")
	v.Lacks(".node", "Checkout")
}

func useKeys(v visit) {
	v.Visit(v.local.URL(""))
	v.Sees("h1", "Overview")
	v.Press("/normalize" + kb.Enter)
	v.Sees(".node.root", "normalize")
	v.Press("g" + kb.ArrowLeft)
	v.Sees(".node:focus", "Store.Get")
	v.Press(kb.Enter)
	v.Sees(".node", "Daily")
	v.Sees(".node:focus", "Store.Get")
	v.Press("o")
	v.Sees(".node.root", "Store.Get")
	v.Press("s")
	v.Sees("#source a:focus", "Store")
	v.Press("2")
	v.Sees("h1", "Packages")
	v.Press("?")
	v.Sees("dialog[open]", "Zoom in")
}

func showMarkup(v visit) {
	check := func() {
		v.t.Helper()
		if got := v.Eval(`[window.injected, document.querySelectorAll("main :is(img, script, b), #results img").length]`); got != ",0" {
			v.t.Errorf("markup ran or became elements: %s", got)
		}
	}
	v.Visit(v.local.URL("Store.Get"))
	v.Sees("#source .comment", `<img src=x onerror="window.injected=1"></code><script>`)
	v.Sees("#source .string", `"<b>"`)
	check()
	v.Press("/widget")
	v.Sees("#results .about", "A <b>bold</b> widget")
	check()
	v.Click("#results[aria-busy=false] a", "Widget")
	v.Click("#source a.declaration", markup)
	v.Sees(".node.root", markup)
	v.Sees("#source nav", "<img src=x onerror=injected=1>.ts")
	check()
	v.Click(".node", "total")
	v.Press("2")
	v.Sees(".node.package", "onerror=injected=1>.ts")
	check()
	v.Visit(v.local.URL(markup + "?"))
	v.Sees(".notice", markup)
	check()
}

func tellEdgesApart(v visit) {
	looks := map[string]string{}
	for kind, symbol := range map[string]string{"direct": "Store.Get", "interface": "Store.Get", "inferred": "Till.ring"} {
		v.Visit(v.local.URL(symbol))
		v.Sees(".plane .arrow."+kind, "")
		// The dash, so that the difference needs no sight of colour.
		looks[v.Eval(`getComputedStyle(document.querySelector(".plane .`+kind+` .shaft")).strokeDasharray`)] = kind
	}
	if len(looks) != 3 {
		v.t.Errorf("the dashes of three kinds are %v", looks)
	}
	v.Visit(v.local.URL("Till.ring"))
	v.Sees(".facts", "0 callers and 1 by name only")
	v.Sees(".heading .pill", "incomplete")
	v.Sees(".gaps", "web/pay.ts")
}

func groupCallers(v visit) {
	isFew := func(most int) {
		v.t.Helper()
		if n, _ := strconv.Atoi(v.Eval(`document.querySelectorAll(".node").length`)); n > most {
			v.t.Errorf("%d nodes are drawn, want at most %d", n, most)
		}
	}
	v.Visit(v.local.URL("Popular"))
	v.Sees(".facts", "500 callers")
	isFew(6)
	v.Click(".node.group", "api/p0/100 callers in 4 files")
	v.Click(".node.group", "f0.go25 callers")
	v.Sees(".node.more", "13 more")
	isFew(23)
	v.Press("g0")
	v.Click(".node.more", "13 more")
	v.Sees(".node", "Caller24")
	overlaps := v.Eval(`[...document.querySelectorAll(".node")].map(e => e.getBoundingClientRect()).filter((a, i, all) =>
		all.some((b, j) => i < j && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length`)
	if overlaps != "0" {
		v.t.Errorf("%s nodes overlap others", overlaps)
	}
}

func askBadNames(v visit) {
	v.Visit(v.local.URL("Get"))
	v.Click(".notice a", "Reader.Get")
	v.Sees(".node.root", "Reader.Get")
	v.Eval(`location.hash = "#/nowhere"`)
	v.Sees(".notice", `no view "nowhere"`)
	v.Eval(`location.hash = "#/?key=stale"`)
	v.Sees(".notice", "open the address that sextant viz printed")
}

func showCycle(v visit) {
	v.Visit(v.local.URL(""))
	v.Click("#views a", "Packages")
	v.Sees(".facts", "1 cycle")
	v.Sees(".node.cyclic", "web/pay.ts")
	v.Sees(".plane .arrow.cycle", "")
	v.Click(".node", "api/cart")
	v.Sees("aside .section", "Imports1api/store")
	v.Click("aside .row", "cycle")
	v.Lacks(".node", "api/cart")
	v.Click("aside .row", `from "./pay"`)
	v.Sees("#source .marked", `import { pay } from "./pay"`)
}

func followRequest(v visit) {
	v.Visit(v.local.URL(""))
	v.Click("#views a", "Services")
	v.Sees(".node.service", "web")
	v.Sees(".plane .arrow.inferred", "POST /checkout")
	v.Click("aside .row", "POST /checkout")
	v.Sees("h1", "Flow ofPOST /checkout")
	v.Sees(".flow .row", "pay")
	v.Click(".flow .inferred .direct .row", "Checkout")
	v.Sees("#source .marked", "func Checkout()")
}

func switchTheme(v visit) {
	const colour = `getComputedStyle(document.documentElement).backgroundColor`
	v.Visit(v.local.URL(""))
	v.Sees("h1", "Overview")
	before := v.Eval(colour)
	v.Click("#theme", "")
	v.Sees(`html:not([data-theme=""])`, "")
	v.Visit(v.local.URL(""))
	v.Sees("h1", "Overview")
	if after := v.Eval(colour); after == before {
		v.t.Errorf("after switching and loading again, the background is still %s", after)
	}
}

func followEdit(v visit) {
	v.Visit(v.local.URL("Store.Get"))
	v.Click(".node", "Swap")
	v.Sees("#state", "following edits")
	v.replace("api/cart/cart.go", "func Swap", "// Refund is new.\nfunc Refund(s *store.Store) { Swap(s) }\n\nfunc Swap")
	v.Sees(".node", "Refund")
	v.Sees("#source .comment", "Refund is new.")
	v.Sees("#source .marked", `s.Get("tea")`)
	v.Sees(".node:focus", "Swap")
}

func showImpact(v visit) {
	commit(v.t, v.root)
	v.Visit(v.local.URL(""))
	v.Click("#views a", "Changes")
	v.Sees(".notice", "No changes")
	v.replace("api/store/store.go", `"<b>" + id`, `id + id`)
	v.Sees(".section", "Changed1fnormalizebody")
	v.Sees(".section", "Direct users1mStore.Get")
	v.Sees(".section", "POST/checkout")
	v.Sees("#source .ranged", "id + id")
	commit(v.t, v.root)
	v.Sees(".notice", "No changes")
}
