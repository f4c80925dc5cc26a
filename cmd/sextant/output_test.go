package main

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

func TestColourOnlyOnATerminal(t *testing.T) {
	pty, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminal:", err)
	}
	defer func() { _ = pty.Close() }()
	file, err := os.Create(t.TempDir() + "/answer")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()

	const plain, coloured = "first\nrest\n", "\x1b[1mfirst\x1b[0m\nrest\n"
	for _, test := range []struct {
		out                  *os.File
		term, noColour, want string
	}{
		{pty, "xterm", "", coloured}, {pty, "xterm", "1", plain}, {pty, "dumb", "", plain}, {file, "xterm", "", plain},
	} {
		t.Setenv("TERM", test.term)
		t.Setenv("NO_COLOR", test.noColour)
		if got := newTerminal(test.out).headline(plain); got != test.want {
			t.Errorf("%s, TERM=%s, NO_COLOR=%s: got %q", test.out.Name(), test.term, test.noColour, got)
		}
	}
}

func TestProgressBar(t *testing.T) {
	for _, test := range []struct {
		name  string
		width int
		takes time.Duration
		want  string
	}{
		{"off a terminal", 0, barDelay, "sextant: installing\n"},
		{"a quick answer", 80, barDelay / 2, "sextant: installing\n"},
		{"a slow one", 80, barDelay, eraseLine + "resolving [======                  ] 1/4 0s" + eraseLine + "sextant: installing\n"},
		{"a narrow terminal", 8, barDelay, eraseLine + "resolvi" + eraseLine + "sextant: installing\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			bar := newProgressBar(terminal{Writer: &out, width: test.width})
			bar.update(tool.Progress{Stage: "resolving", Done: 1, Total: 4})
			time.Sleep(test.takes + time.Millisecond)
			bar.update(tool.Progress{Notice: "installing"})
			bar.clear()
			time.Sleep(time.Minute)
			if out.String() != test.want {
				t.Errorf("%s: got %q, want %q", test.name, &out, test.want)
			}
		})
	}
}
