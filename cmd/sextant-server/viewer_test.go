package main

import (
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/sextant-nav/sextant/internal/testkit/browser"
)

func TestViewerServesATokensHolder(t *testing.T) {
	tab := browser.Open(t)
	s := onOneMachine(t).start(t)
	acme, other := s.client("acme", "read,upload"), s.client("other", "read")
	acme.upload("acme/shop", "main", 1, shop("one"))
	acme.upload("acme/shop", "next", 2, shop("two"))
	signIn := func(token string) {
		t.Helper()
		tab.Click("input[type=password]", "")
		tab.Press(token + kb.Enter)
	}

	tab.Visit(s.url)
	signIn("wrong")
	tab.Sees(".refusal", "")
	signIn(acme.token)
	tab.Click(".notice a", "acme/shop")
	tab.Sees("#state", "as of "+hash(1)[:8])
	tab.Press("/Store.Get")
	tab.Click("#results[aria-busy=false] a", "Store.Get")
	tab.Click(".node", "Cart.Swap")
	tab.Sees("#source .marked", "c.Store.Get(id)")
	link := tab.Eval("location.href")
	tab.Click(".heading a", "Impact")
	tab.Sees(".section", "Direct users")
	tab.Click("#views a", "Packages")
	tab.Sees(".node", "api/cart")
	tab.Click("#views a", "Services")
	tab.Sees("h1", "Services")

	tab.Visit(s.url + "/#/?repo=acme/shop&path=web/z00.ts")
	tab.Sees("#source", "mark one")
	tab.Click("#account input", "")
	tab.Press("next" + kb.Enter)
	tab.Sees("#source", "mark two")

	// A link gives another organisation nothing.
	tab.Click("#account button", "Sign out")
	tab.Lacks("#source:not([hidden])", "")
	tab.Visit(link)
	signIn(other.token)
	tab.Sees(".notice", "No answer")
	tab.Lacks(".node", "")
}
