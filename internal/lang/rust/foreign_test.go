package rust_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

func TestAnOlderReleaseOfTheCrateIsAnotherCrate(t *testing.T) {
	testkit.NeedsServers(t)
	top := testkit.Project(t, `
-- shop/Cargo.toml --
[package]
name = "shop"
version = "2.0.0"
edition = "2021"

[dependencies]
old = { package = "shop", path = "../release" }
-- shop/src/lib.rs --
pub fn open() {}

pub fn now() { open() }
pub fn before() { old::open() }
-- release/Cargo.toml --
[package]
name = "shop"
version = "1.0.0"
edition = "2021"
-- release/src/lib.rs --
pub fn open() {}
`)
	answer := testkit.Open(t, filepath.Join(top, "shop")).Text("callers", tool.Args{"symbol": "open"})
	if !strings.Contains(answer, "1 call in 1 function, complete") || strings.Contains(answer, "before") {
		t.Error(answer)
	}
}
