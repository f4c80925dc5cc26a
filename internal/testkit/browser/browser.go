// Package browser lets tests use the viewer as people do, with the mouse and keys of a headless Chromium.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds each wait. It is long enough for a language server to start on a busy machine.
const patience = 3 * time.Minute

// Tab is a page whose methods fail the test on an error.
type Tab struct {
	t   testing.TB
	ctx context.Context
}

// Open starts Chromium until the test ends. Anything that the page throws, or that its security
// policy has to refuse, fails the test. Without Chromium the test is skipped, except in CI.
func Open(t testing.TB) *Tab {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program(t)), chromedp.DisableGPU, chromedp.WindowSize(1440, 1000), chromedp.StartTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it doesn't start with one
	})
	ctx, endBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for m, err := range messages {
			// The browser also logs each answer that has the status of an error.
			if err == nil && (m.IsException() || m.Type == chromedp.ConsoleError && m.Source != "network") {
				t.Errorf("the page reports %s", m)
			}
		}
	})
	t.Cleanup(func() {
		endTab()
		endBrowser()
		listening.Wait()
	})
	return &Tab{t, ctx}
}

func program(t testing.TB) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("chromium is not on PATH")
	}
	t.Skip("chromium is not on PATH")
	return ""
}

// For returns the same page for a subtest.
func (tab *Tab) For(t testing.TB) *Tab { return &Tab{t, tab.ctx} }

func (tab *Tab) do(action chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	if err := chromedp.Do(tab.ctx, action); err != nil {
		tab.t.Fatal(err)
	}
}

// Visit loads an address afresh, even if only its fragment differs from the present one.
func (tab *Tab) Visit(address string) {
	tab.t.Helper()
	tab.do(chromedp.Navigate("about:blank"))
	tab.do(chromedp.Navigate(address))
}

// Press sends keys to whatever has the focus.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	for _, key := range keys {
		// A real key's text comes with its keydown, which the page may cancel. chromedp sends it apart.
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			tab.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
				_, err := cdp.Call(ctx, t, input.DispatchKeyEvent, *event)
				return err
			}))
		}
	}
}

// Click waits until the first element with a selector and a text can be hit, and clicks on it.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	var at [2]float64
	tab.wait(fmt.Sprintf("%s with %q to click on", selector, text), &at, `{
		const e = `+find(selector, text)+`;
		e?.scrollIntoView({block: "nearest", inline: "nearest"});
		const r = e?.getBoundingClientRect(), at = r && [r.x + r.width / 2, r.y + r.height / 2];
		e && e.contains(document.elementFromPoint(...at)) && at }`)
	tab.do(chromedp.MouseClickXY(at[0], at[1]))
}

// Sees waits for an element with a selector whose text contains another.
func (tab *Tab) Sees(selector, text string) {
	tab.t.Helper()
	tab.wait(fmt.Sprintf("%s with %q", selector, text), new(bool), "!!"+find(selector, text))
}

// Lacks waits until [Tab.Sees] would find nothing.
func (tab *Tab) Lacks(selector, text string) {
	tab.t.Helper()
	tab.wait(fmt.Sprintf("no %s with %q", selector, text), new(bool), "!"+find(selector, text))
}

// Eval returns the value of a JavaScript expression as text.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		tab.t.Fatal(err)
	}
	return value
}

func find(selector, text string) string {
	quoted, _ := json.Marshal([]string{selector, text}) // strings can't fail
	return fmt.Sprintf("(([s, text]) => [...document.querySelectorAll(s)].find(e => e.textContent.includes(text)))(%s)", quoted)
}

// wait runs a script, whenever the view is at rest, until its value is neither false nor undefined.
func (tab *Tab) wait(wanted string, value any, script string) {
	tab.t.Helper()
	script = `if (document.querySelector("#view[aria-busy=false]")) ` + script
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		// An error means that the page is loading, or that the value is undefined.
		if got, err := chromedp.Run(tab.ctx, chromedp.Evaluate[any](script)); err == nil && got != nil && got != false {
			text, _ := json.Marshal(got) // it came as JSON
			if err := json.Unmarshal(text, value); err != nil {
				tab.t.Fatal(err)
			}
			return
		}
	}
	tab.t.Fatalf("waited in vain for %s at %s, which shows:\n%s", wanted, tab.Eval("location.hash"), tab.Eval("document.body.innerText.slice(0, 3000)"))
}
