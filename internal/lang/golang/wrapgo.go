package golang

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// wrapGo writes scripts into a folder that cmd searches first for programs. The one
// named "go" finds the real go command in $SEXTANT_GO.
func (l *layout) wrapGo(cmd *exec.Cmd, dir string, scripts map[string]string) error {
	goPath, err := l.host.Tools.LookPath("go")
	if err != nil {
		return err
	}
	searchPath := ""
	for _, entry := range cmd.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			searchPath = value
		}
	}
	cmd.Env = append(cmd.Env, "SEXTANT_GO="+goPath, "PATH="+dir+string(filepath.ListSeparator)+searchPath)
	for name, text := range scripts {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	return err
}
