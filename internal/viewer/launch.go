package viewer

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// Launch has the user's browser open an address, and returns a function that removes its traces.
//
// Other users can read a program's arguments, and the address holds the key. So the browser is given
// a file that only this user can read, and that leads to the address.
func Launch(address string) (remove func(), err error) {
	opener := "open"
	if runtime.GOOS != "darwin" {
		if opener = "xdg-open"; cmp.Or(os.Getenv("BROWSER"), os.Getenv("DISPLAY"), os.Getenv("WAYLAND_DISPLAY")) == "" {
			return nil, errors.New("there is no display")
		}
	}
	file, err := os.CreateTemp("", "sextant-viz-*.html")
	if err != nil {
		return nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) } // the key in it ends with the server
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%[1]s"><a href="%[1]s">Sextant</a>`, html.EscapeString(address))
	command := exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), (&url.URL{Scheme: "file", Path: file.Name()}).String())
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C must not end the browser
	if err = errors.Join(err, file.Close()); err == nil {
		err = command.Start()
	}
	if err != nil {
		remove()
		return nil, err
	}
	go func() { _ = command.Wait() }() // some openers last as long as the browser
	return remove, nil
}
